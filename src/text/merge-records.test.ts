import { expect, test } from 'vitest';
import { mergeRecordsByEditCount, mergeRecordsWithAncestor, toCanonicalJson } from './merge-records.ts';

test('canonical JSON sorts keys at every depth and preserves array order', () => {
  expect(toCanonicalJson({ b: [2, { d: 1, c: 1 }], a: null })).toBe('{"a":null,"b":[2,{"c":1,"d":1}]}');
});

test('a three-way merge applies one-sided changes and reports two-sided ones', () => {
  const ancestor = { title: 'old', notes: 'old', owner: 'old', removed: 'old', tags: ['a', 'b'], updated: 1 };
  const ours = { title: 'ours', notes: 'old', owner: 'ours', tags: ['b', 'c'], updated: 3 };
  const theirs = { ...ancestor, notes: 'theirs', owner: 'theirs', tags: ['a', 'b', 'd'], updated: 2 };
  expect(mergeRecordsWithAncestor(ancestor, ours, theirs, { updated: Math.max })).toStrictEqual({
    merged: { title: 'ours', notes: 'theirs', owner: 'theirs', tags: ['b', 'c', 'd'], updated: 3 },
    conflicts: ['owner'],
  });
});

test('a merge by edit count has the same result in either order', () => {
  const first = { title: 'a', notes: 'a', after: ['x'], edits: { title: 2, notes: 1 } };
  const second = { title: 'b', notes: 'b', after: ['y'], edits: { title: 1, notes: 1 } };
  const expected = {
    merged: { title: 'a', notes: 'b', after: ['y', 'x'], edits: { title: 2, notes: 1 } },
    ties: [{ field: 'notes', dropped: 'a', editCount: 1 }],
  };
  expect(mergeRecordsByEditCount(first, second, new Set(['after']))).toEqual(expected);
  expect(mergeRecordsByEditCount(second, first, new Set(['after']))).toEqual(expected);
});
