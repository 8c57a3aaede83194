import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileSignatureTest, computeSignature } from './trigram-filter.ts';

const mayMatch = (pattern, text) => compileSignatureTest(pattern)(computeSignature(text));

test('a text that matches is never ruled out', async () => {
  const atoms = ['abc', 'ab', 'B', 'ks', '\\.', '.', '\\w', '[ab]', '(abc|ks)', '(?:cab)', '(?!abc)', '(?i:ABC)', 'é'];
  const term = fc.tuple(fc.constantFrom(...atoms), fc.constantFrom('', '', '', '?', '*', '+', '{0,2}', '|'));
  const pattern = fc.array(term, { minLength: 1, maxLength: 4 }).map((terms) => terms.flat().join(''));
  const text = fc.array(fc.constantFrom('abc', 'ab', 'a', 'B', 'ks', 'Kſ', '.', 'É', 'é'), { maxLength: 8 });
  let matchCount = 0;
  const property = fc.property(pattern, fc.constantFrom('', 'i', 'iu'), text, (source, flags, parts) => {
    fc.pre(!/\(\?!abc\)[?*+{]/.test(source));
    const [expression, subject] = [new RegExp(source, flags), parts.join('')];
    if (!expression.test(subject)) return true;
    matchCount++;
    return mayMatch(expression, subject);
  });
  await fc.assert(property, { seed: 1, numRuns: 4000 });
  expect(matchCount).toBeGreaterThan(1000);
});

test.each([/retryCount/, /retry\w+\(/, /\b(retryCount|backOff)\b/, /(?:attempt)+s/i])(
  '%s rules out a text without its literals',
  (pattern) => {
    expect(mayMatch(pattern, 'const total = items.length;')).toBe(false);
  },
);
