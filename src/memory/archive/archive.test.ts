import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../../../test/support/project.ts';
import { formatTurnCitation, listExistingArchives, openArchive, previewArchiveAdd } from './archive.ts';
import { eraseTurns, findTurns } from './erase.ts';

const createTurn = (conversation, id, text, overrides = {}) => ({
  conversation,
  id: String(id),
  speaker: 'user',
  text,
  ...overrides,
});
const createBase = () => createProject({}, { git: false }).base;
const readStoredBytes = (base) =>
  readdirSync(base.sharedDir)
    .map((name) => readFileSync(join(base.sharedDir, name), 'latin1'))
    .join('');

test('a second import adds only new turns, and stores a changed turn as another version', () => {
  const archive = openArchive(createBase(), 'base');
  archive.add('i1', [createTurn('trip', 1, 'to Oslo'), createTurn('trip', 2, 'by train')]);
  const updatedTurns = [
    createTurn('trip', 1, 'to Oslo'),
    createTurn('trip', 2, 'by ferry'),
    createTurn('trip', 3, 'in May'),
  ];
  const { added, known } = archive.add('i2', updatedTurns);
  expect([added.map(formatTurnCitation), known]).toEqual([['trip/2~2', 'trip/3'], 1]);
  expect(archive.add('i3', updatedTurns)).toEqual({ added: [], known: 3, forgotten: 0 });
  expect(archive.getTurn('trip/2').text).toBe('by train');
});

test('a dry run counts like an import and creates nothing', () => {
  const base = createBase();
  expect(previewArchiveAdd(base, 'base', [createTurn('a', 1, 'x'), createTurn('a', 1, 'x')])).toMatchObject({
    added: [{}],
    known: 1,
  });
  expect(existsSync(base.sharedDir)).toBe(false);
});

test('undo removes every byte of one import, and allows re-import', () => {
  const base = createBase();
  const archive = openArchive(base, 'base');
  archive.add('i1', [createTurn('kept', 1, 'stays here')]);
  const turns = [createTurn('zanzibar', 1, 'quokka plans', { title: 'Wombat' })];
  archive.add('i2', turns);
  expect(archive.undoImport('i2')).toBe(1);
  expect(readStoredBytes(base)).not.toMatch(/zanzibar|quokka|Wombat/);
  expect(archive.listConversations()).toEqual([{ name: 'kept', title: undefined, turns: 1 }]);
  expect(archive.add('i3', turns).added).toHaveLength(1);
});

test('a forgotten topic is erased from disk and blocked from re-import, even under another id', () => {
  const base = createBase();
  const archive = openArchive(base, 'base');
  const createTurnText = (n) =>
    n % 50 === 0 ? `number ${n}: my visit to the Harbour\nClinic went well` : `filler ${n}`;
  const turns = Array.from({ length: 1500 }, (_, n) => createTurn(`chat-${n % 7}`, n, createTurnText(n)));
  archive.add('i1', turns);
  expect(findTurns(base, { topic: 'harbour clinic' })).toHaveLength(30);
  expect(eraseTurns(base, { topic: 'harbour clinic' })).toBe(30);
  expect(readStoredBytes(base)).not.toMatch(/harbour/i);
  expect(archive.add('i2', [...turns, createTurn('copy', 1, createTurnText(50))])).toEqual({
    added: [],
    known: 1470,
    forgotten: 31,
  });
  expect(() => eraseTurns(base, { topic: ' ' })).toThrow(/empty/);
});

test('a forgotten conversation also blocks its later turns', () => {
  const base = createBase();
  const archive = openArchive(base, 'base');
  archive.add('i1', [createTurn('a/b', 'c/d', 'one'), createTurn('a/b', 2, 'two'), createTurn('other', 1, 'three')]);
  expect(eraseTurns(base, { turn: 'a/b/c/d' })).toBe(1);
  expect(eraseTurns(base, { conversation: 'a/b' })).toBe(1);
  expect(archive.add('i2', [createTurn('a/b', 3, 'later')]).forgotten).toBe(1);
  expect(archive.countTurns()).toBe(1);
});

test('another base sees only the personal archive', () => {
  const [firstBase, secondBase] = [createBase(), createBase()];
  openArchive(firstBase, 'base').add('i1', [createTurn('work', 1, 'x')]);
  openArchive(firstBase, 'personal').add('i2', [createTurn('life', 1, 'y')]);
  expect(listExistingArchives(secondBase).flatMap((archive) => archive.listConversations())).toMatchObject([
    { name: 'life' },
  ]);
});
