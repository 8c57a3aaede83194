import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeNormalizedText } from '../../text/text-file.ts';
import { spliceBytes } from './splice.ts';

const TOKENS = ['a', 'b ', '\n', '\r\n', '\t'].map((text) => Buffer.from(text));
const VALID_UTF8 = ['é', '支', '😀'].map((text) => Buffer.from(text));
const INVALID_UTF8 = [[0xe9, 0x20], [0xf0, 0x9f, 0x20], [0xff]].map((bytes) => Buffer.from(bytes));
const createBytesArbitrary = (tokens) =>
  fc.array(fc.constantFrom(...tokens), { maxLength: 8 }).map((parts) => Buffer.concat(parts));

test.each([
  ['UTF-8', [...TOKENS, ...VALID_UTF8], ['x', '\n', 'é', '😁']],
  ['invalid UTF-8', [...TOKENS, ...VALID_UTF8, ...INVALID_UTF8], ['x', '\n', 'a']],
])('a splice in %s produces the expected text and preserves the surrounding bytes', async (_, tokens, units) => {
  const inserted = fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  await fc.assert(
    fc.property(
      fc.boolean(),
      createBytesArbitrary(tokens),
      createBytesArbitrary(tokens),
      createBytesArbitrary(tokens),
      inserted,
      (hasBom, start, middle, tail, text) => {
        const head = Buffer.concat([Buffer.from(hasBom ? '\ufeff' : ''), start]);
        const startOffset = decodeNormalizedText(head).length;
        const result = spliceBytes('a', Buffer.concat([head, middle, tail]), [
          { start: startOffset, end: startOffset + decodeNormalizedText(middle).length, text },
        ]);
        expect(decodeNormalizedText(result)).toBe(decodeNormalizedText(head) + text + decodeNormalizedText(tail));
        expect([result.subarray(0, head.length), result.subarray(result.length - tail.length)]).toEqual([head, tail]);
      },
    ),
    { seed: 7, numRuns: 3000 },
  );
});
