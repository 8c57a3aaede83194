import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readJsoncValue, removeJsoncValue, setJsoncValue } from './json.ts';

const KEY_PATH = ['servers', 'ctxos'];

test.each([
  ['', '{\n  "servers": {\n    "ctxos": 1\n  }\n}\n'],
  ['// only this', '// only this\n{\n  "servers": {\n    "ctxos": 1\n  }\n}\n'],
  ['{"a":1}', '{"a":1, "servers": {"ctxos":1}}'],
  ['{"servers":null}', '{"servers":{"ctxos":1}}'],
  ['{\r\n\t"servers": {}\r\n}', '{\r\n\t"servers": {\r\n\t\t"ctxos": 1\r\n\t}\r\n}'],
  ['{\n  "servers": {\n    "a": 2 // why\n  }\n}', '{\n  "servers": {\n    "a": 2, // why\n    "ctxos": 1\n  }\n}'],
  ['{\n  "servers": {\n    "a": 2,\n  },\n}', '{\n  "servers": {\n    "a": 2,\n    "ctxos": 1,\n  },\n}'],
  ['{"servers":{"a":1},"servers":{"b":1}}', '{"servers":{"a":1},"servers":{"b":1, "ctxos": 1}}'],
])('adds to %j with the existing formatting', (before, after) =>
  expect(setJsoncValue(before, KEY_PATH, 1)).toBe(after),
);

test('removal never moves text into a comment, and preserves a container that has a comment', () => {
  expect(removeJsoncValue('{"servers":{ // ours\n"ctxos":1, "a":2}}', KEY_PATH)).toBe('{"servers":{ // ours\n "a":2}}');
  expect(removeJsoncValue('{"servers":{ /* keep */ "ctxos":1}}', KEY_PATH)).toBe('{"servers":{ /* keep */}}');
  expect(removeJsoncValue('{"a":1,"servers":{"ctxos":1}}', KEY_PATH)).toBe('{"a":1}');
});

test.each([
  ['{\n"a": {', /not valid JSON .* line 2/],
  ['[]', /not contain a JSON object/],
  ['{"servers": []}', /servers that is not an object/],
])('rejects %j', (text, expectedError) => expect(() => setJsoncValue(text, KEY_PATH, 1)).toThrow(expectedError));

test('adding and then removing restores the same bytes for any formatting', async () => {
  const triviaArbitrary = fc.constantFrom('', ' ', '\n', '\n\n\t', ' /* }, */ ', ' // "a": {,\n  ');
  const memberArbitrary = fc.tuple(triviaArbitrary, triviaArbitrary, fc.jsonValue({ maxDepth: 1 }), triviaArbitrary);
  const layoutArbitrary = fc.tuple(
    fc.array(memberArbitrary, { minLength: 1, maxLength: 3 }),
    fc.boolean(),
    triviaArbitrary,
    fc.boolean(),
  );
  const assertRoundTrip = ([members, hasTrailingComma, trailingTrivia, isCrlf]) => {
    const memberTexts = members.map(([a, b, value, c], index) => `${a}"k${index}":${b}${JSON.stringify(value)}${c}`);
    const text = `{"servers":{${memberTexts.join(',')}${hasTrailingComma ? ',' : ''}${trailingTrivia}}}`.replaceAll(
      '\n',
      isCrlf ? '\r\n' : '\n',
    );
    const added = setJsoncValue(text, KEY_PATH, { args: ['$&'] });
    expect(readJsoncValue(added, ['servers'])).toEqual({
      ...readJsoncValue(text, ['servers']),
      ctxos: { args: ['$&'] },
    });
    expect(removeJsoncValue(added, KEY_PATH)).toBe(text);
  };
  await fc.assert(fc.property(layoutArbitrary, assertRoundTrip), { seed: 1, numRuns: 1500 });
});
