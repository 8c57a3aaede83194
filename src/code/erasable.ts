import { join } from 'node:path';
import { decodeText } from '../text/index.ts';
import {
  defineRetainedFiles,
  type Erasable,
  eraseColumns,
  eraseText,
  FieldEraser,
  listAbsolutePaths,
  toStructuralColumns,
} from '../workspace/index.ts';
import { ChangeJournal, hasChangeJournal } from './edit/change-journal.ts';
import { heldEditsErasable } from './edit/held-edits.ts';

/** A change whose file contents match is deleted, since undoing it with edited bytes would corrupt the file. */
const undoRecords: Erasable = {
  name: 'undo records',
  erase({ base }, erasure) {
    if (erasure.phrases.length === 0 || !hasChangeJournal(base)) return [];
    const path = join(base.stateDir, 'changes.db');
    const journal = new ChangeJournal(base);
    const fields = new FieldEraser(erasure);
    const changeNumbers = journal.listRecords().flatMap(({ number }) => {
      const matchingTexts = journal
        .readTransitions(number)
        .flatMap(({ before, after }) => [before, after])
        .flatMap((state) => (state?.bytes ? decodeText(state.bytes) : []))
        .filter(erasure.matches);
      for (const text of matchingTexts) fields.erase(text);
      return matchingTexts.length > 0 ? number : [];
    });
    if (!erasure.dryRun && changeNumbers.length > 0) journal.erase(changeNumbers);
    const columns = toStructuralColumns(
      ...['state', 'time', 'agent', 'moves', 'head', 'written'].map((column) => `changes.${column}`),
      ...['path', 'side', 'kind'].map((column) => `entries.${column}`),
    );
    return [...fields.toMatches(path), ...eraseColumns(path, erasure, columns)];
  },
};

/** The name of a slot can be the heading of a Markdown section, so it is free text. */
const slots: Erasable = {
  name: 'slots',
  erase: ({ base }, erasure) =>
    eraseColumns(join(base.stateDir, 'slots.db'), erasure, {
      'slots.name': eraseText,
      ...toStructuralColumns('slots.agent', 'slots.path'),
    }),
};

export const codeErasables: readonly Erasable[] = [
  undoRecords,
  heldEditsErasable,
  slots,
  defineRetainedFiles('change metadata', 'structure', ({ stateDir }) => [
    join(stateDir, 'anchor-moves.json'),
    ...listAbsolutePaths(join(stateDir, 'unsettled')),
  ]),
];
