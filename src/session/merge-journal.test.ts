import { expect, test } from 'vitest';
import { mergeJournal } from './merge-journal.ts';

const formatJournal = (...entries) =>
  `# Journal\n\n${entries.map((entry) => `## 2030-01-02\n\n${entry}\n`).join('\n')}`;
const merge = (...versions) => mergeJournal(...versions.map((entries) => formatJournal(...entries)), { isList: true });

test('entries with equal headings, in a different order on each side, appear once', () => {
  expect(merge(['a'], ['d', 'b', 'c', 'a'], ['c', 'e', 'b', 'a'])).toEqual({
    body: formatJournal('d', 'c', 'e', 'b', 'a'),
    conflicts: [],
  });
});

test('a removal on either side is kept', () => {
  expect(merge(['b', 'a'], ['c', 'b'], ['a']).body).toBe(formatJournal('c'));
});

test("two members' additions to one entry are merged into it", () => {
  expect(merge(['- a'], ['- a\n- b'], ['- a\n- c']).body).toBe(formatJournal('- a\n- b\n- c'));
});
