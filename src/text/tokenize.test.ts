import { expect, test } from 'vitest';
import { getWordTerms, iterateWords, splitWord, tokenizeText } from './tokenize.ts';

test.each([
  ['HTTPServer2', ['http', 'server', '2']],
  ['__get_foo_bar__', ['get', 'foo', 'bar']],
  ['userIDsFor', ['user', 'ids', 'for']],
  ['MAX_RETRIES', ['max', 'retries']],
  ['größeÄndern', ['große', 'andern']],
  ['получитьИмя', ['получить', 'имя']],
  ['x'.repeat(129), []],
])('splits %s', (word, parts) => {
  expect(splitWord(word)).toEqual(parts);
});

test('spellings and inflections of a name share their terms', () => {
  expect(getWordTerms('getFooBars')).toEqual(['get', 'foo', 'bar', 'getfoobar']);
  expect(getWordTerms('get_foo_bar')).toEqual(getWordTerms('getFooBars'));
  expect(getWordTerms('FileName')).toContain(getWordTerms('filename')[0]);
  expect(tokenizeText('caf\u00e9')).toEqual(tokenizeText('cafe\u0301'));
});

test('text without spaces becomes pairs, and leaves the identifiers in it whole', () => {
  expect(tokenizeText('支付失败后调用retryPay重试。')).toEqual([
    ...['支付', '付失', '失败', '败后', '后调', '调用'],
    ...['retri', 'pai', 'retrypai', '重试'],
  ]);
  expect(tokenizeText('サーバーを')).toEqual(expect.arrayContaining(tokenizeText('ｻｰﾊﾞｰ')));
});

test('words come with their positions', () => {
  const found = [...iterateWords('a.b_c(é) 失败')].map((word) => [word[0], word.index]);
  expect(found).toEqual([
    ['a', 0],
    ['b_c', 2],
    ['é', 6],
    ['失败', 9],
  ]);
});
