import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeBytes } from './merge.ts';

test('a merge contains the lines of both sides, or fails when they changed the same line', async () => {
  const lineNumbers = fc.uniqueArray(fc.nat(19), { maxLength: 4 });
  const file = (marks) => Buffer.from(Array.from({ length: 20 }, (_, line) => `${marks(line)} ${line}\n`).join(''));
  await fc.assert(
    fc.property(lineNumbers, lineNumbers, (ours, theirs) => {
      const merged = mergeBytes(
        file(() => 'old'),
        file((line) => (ours.includes(line) ? 'ours' : 'old')),
        file((line) => (theirs.includes(line) ? 'theirs' : 'old')),
      );
      const both = file((line) => (ours.includes(line) ? 'ours' : theirs.includes(line) ? 'theirs' : 'old'));
      expect(merged).toEqual(ours.some((line) => theirs.includes(line)) ? undefined : both);
    }),
    { seed: 3, numRuns: 500 },
  );
});
