import { expect, test } from 'vitest';
import { removeCliHints, removeLogHints, toAppErrorMessage } from './messages.ts';

test.each([
  [
    '2 memories: 2 new\n2 await review: ctxos memory review\nUndo: ctxos import undo i_1',
    '2 memories: 2 new\n2 await review',
  ],
  ['Left out: 1 sensitive (--sensitivity)', 'Left out: 1 sensitive'],
  ['A bundle is limited to 256 MB. Export a part with --type.', 'A bundle is limited to 256 MB.'],
  ['Its data remains; --purge deletes it.', 'Its data remains.'],
  ['There is no conflict x_1. sync.conflicts lists them.', 'There is no conflict x_1.'],
  ['There is no import i_1 here. `ctxos import list` shows them.', 'There is no import i_1 here.'],
  ['The title is taken. Use another title, or add to it with task.add.', 'The title is taken. Use another title.'],
  ['title is required. Use plan.add {title, goal?}.', 'title is required.'],
  ['Set up.\nTo import your earlier chats: ctxos install --import-history', 'Set up.'],
  ['Task "Add --force to task.edit" is blocked.', 'Task "Add --force to task.edit" is blocked.'],
  ['ctxos is on in /code/shop.', 'ctxos is on in /code/shop.'],
  ['Cannot read src/task.edit.ts.', 'Cannot read src/task.edit.ts.'],
])('removeCliHints(%j)', (text, expected) => {
  expect(removeCliHints(text)).toBe(expected);
});

test.each([
  [
    'switched_off',
    'ctxos is off in /a. Use other tools; the user can run `ctxos on`.',
    'ctxos is off in /a. Turn it on in Bases.',
  ],
  [
    'bad_input',
    '--text must have at least 3 bytes. Pass a longer text.',
    'text must have at least 3 bytes. Enter a longer text.',
  ],
  [
    'unproven',
    'Cannot close the task: npm test -- --run failed. Each must pass with verify {checkpoint}.',
    'Cannot close the task: npm test -- --run failed. Ask your agent to run the checkpoints.',
  ],
])('toAppErrorMessage(%s)', (code, message, expected) => {
  expect(toAppErrorMessage(code, message)).toBe(expected);
});

test('the extract of a log keeps its text, without the instruction to call inspect', () => {
  expect(removeLogHints('run --all\n… 9 lines cut; inspect log:r12:3-\nOutput cut; inspect log:r12')).toBe(
    'run --all\n… 9 lines cut\nOutput cut',
  );
});
