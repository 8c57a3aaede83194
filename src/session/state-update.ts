import { sep } from 'node:path';
import { CtxosError, followLinks, ignoreErrorsAsync } from '../platform/index.ts';
import { type MarkdownDocument, redactSecrets } from '../text/index.ts';
import { getPersonName, type OperationContext } from '../workspace/index.ts';
import { updateBlackboard } from './blackboard.ts';
import { assertCoreFileAccess, createMissingCoreFiles, openCoreFile, withCoreFilesLock } from './core-files.ts';
import { fitBlocks, toLineItems } from './fit-blocks.ts';
import { addJournalEntry } from './journal.ts';
import { regenerateMesh } from './mesh-writer.ts';
import { readPersona, writePersona } from './persona.ts';
import { getReadStatus, recordReadVersions, type SectionKey } from './read-versions.ts';
import { backUpReplacedText } from './replaced-text-backup.ts';
import {
  PERSONAL_STATE_KEYS,
  parseStateFile,
  removeStateMarkers,
  STATE_KEYS,
  type StateKey,
  writeStateMarker,
  writeStateSection,
} from './state.ts';
import { getPersonalStatePath } from './state-document.ts';
import { hasPersonalState, migratePersonalState, openPersonalState } from './state-migration.ts';
import type { StateUpdateInput } from './state-update-schema.ts';

interface SectionReplacement {
  key: SectionKey;
  before: string;
  after: string;
}

interface StateUpdatePlan {
  /** In write order. The file with the offload marker is last, so that the marker advances only after the others are written. */
  files: [path: string, MarkdownDocument][];
  replacements: SectionReplacement[];
}

/** Returns the new text of each section that `input` writes. Empty text counts as absent: only `clear` empties one. */
function getSectionTexts({ state, persona, clear = [] }: StateUpdateInput): Partial<Record<SectionKey, string>> {
  const writtenEntries = Object.entries({ ...state, persona }).filter(([, text]) => text?.trim());
  return Object.fromEntries([...clear.map((key) => [key, '']), ...writtenEntries]);
}

function planStateUpdate(input: StateUpdateInput, { base, caller }: OperationContext): StateUpdatePlan {
  const { journal, offload } = input;
  const { persona, ...state } = getSectionTexts(input);
  const { files, replacements }: StateUpdatePlan = { files: [], replacements: [] };
  const now = Date.now();
  if (persona !== undefined) {
    const before = openCoreFile(base, 'README.md');
    const after = writePersona(before, redactSecrets(persona).text);
    replacements.push({ key: 'persona', before: readPersona(before).section, after: readPersona(after).section });
    files.push(['README.md', after]);
  }
  if (journal?.trim()) {
    files.push([
      'JOURNAL.md',
      addJournalEntry(
        openCoreFile(base, 'JOURNAL.md'),
        redactSecrets(journal).text,
        { client: caller.client, person: getPersonName(base) },
        now,
      ),
    ]);
  }
  const keys = STATE_KEYS.filter((key) => state[key] !== undefined);
  if (keys.length === 0 && !offload) return { files, replacements };
  const writeSections = (before: MarkdownDocument, fileKeys: readonly StateKey[]) => {
    const after = fileKeys.reduce(
      (document, key) => writeStateSection(document, key, redactSecrets(state[key] ?? '').text),
      removeStateMarkers(before, true),
    );
    const [sectionsBefore, sectionsAfter] = [parseStateFile(before).sections, parseStateFile(after).sections];
    replacements.push(...fileKeys.map((key) => ({ key, before: sectionsBefore[key], after: sectionsAfter[key] })));
    return after;
  };
  const writeMarkers = (document: MarkdownDocument) => {
    const updated = writeStateMarker(document, 'updated', now);
    return offload ? writeStateMarker(updated, 'offload', now) : updated;
  };
  const shared = openCoreFile(base, 'STATE.md');
  if (hasPersonalState(base)) {
    const ownPath = getPersonalStatePath(getPersonName(base));
    const ownKeys = keys.filter((key) => PERSONAL_STATE_KEYS.includes(key));
    const own = writeSections(openPersonalState(base, ownPath), ownKeys);
    const sharedAfter = writeSections(shared, keys.slice(ownKeys.length));
    if (sharedAfter.raw !== shared.raw) files.push(['STATE.md', sharedAfter]);
    files.push([ownPath, writeMarkers(own)]);
  } else files.push(['STATE.md', writeMarkers(writeSections(shared, keys))]);
  return { files, replacements };
}

function assertNoConflicts({ replacements }: StateUpdatePlan, { base, caller }: OperationContext): void {
  const conflicts = replacements.filter(
    ({ key, before, after }) =>
      before !== '' && before !== after && getReadStatus(base, caller, key, before) === 'outdated',
  );
  if (conflicts.length === 0) return;
  const blocks = conflicts.map(({ key, before }) => ({
    key,
    before,
    label: `${key}:`,
    items: toLineItems(before),
    weight: 1,
  }));
  const fittedBlocks = fitBlocks(blocks, 1500);
  recordReadVersions(
    base,
    caller,
    fittedBlocks.map(({ block, whole }) => ({ key: block.key, text: block.before, whole })),
  );
  const truncationNotice = fittedBlocks.every(({ whole }) => whole)
    ? []
    : ['Truncated at …: use ops state.show {section}.'];
  const cause = 'Not saved: these sections changed after you read them. Merge them with your text and retry.';
  throw new CtxosError(
    'state_conflict',
    [cause, ...fittedBlocks.flatMap(({ lines }) => lines), ...truncationNotice].join('\n'),
  );
}

async function assertUpdateAllowed({ persona, state, journal }: StateUpdateInput, context: OperationContext) {
  await assertCoreFileAccess(context, persona ? 'README.md' : journal && !state ? 'JOURNAL.md' : 'STATE.md', 'write');
}

/** Throws if `input` cannot be written. Call it before writing facts, so that a rejected call has no effect. */
export async function validateStateUpdate(input: StateUpdateInput, context: OperationContext): Promise<void> {
  const hasSections = Object.keys(getSectionTexts(input)).length > 0;
  if (input.offload && !hasSections && !input.journal?.trim() && !input.facts?.length) {
    throw new CtxosError(
      'empty_offload',
      '`offload` requires `state`, `journal`, `persona` or `facts`. Pass the current state.',
    );
  }
  await assertUpdateAllowed(input, context);
  assertNoConflicts(planStateUpdate(input, context), context);
}

/** Writes the persona, the journal entry and the state of a `remember` call, and returns the lines of its reply. */
export async function writeStateUpdate(input: StateUpdateInput, context: OperationContext): Promise<string[]> {
  const { base, caller } = context;
  if (Object.keys(getSectionTexts(input)).length === 0 && !input.journal?.trim() && !input.offload) return [];
  await assertUpdateAllowed(input, context);
  const isInSubdirectory = followLinks(context.cwd).startsWith(base.root + sep);
  await migratePersonalState(base);
  const lines = await withCoreFilesLock(base, (save) => {
    const { files, replacements } = planStateUpdate(input, context);
    if (files.length === 0) return [];
    assertNoConflicts({ files, replacements }, context);
    const backupNotes = replacements.flatMap(({ key, before, after }) => {
      if (after.includes(before)) return [];
      const path = backUpReplacedText(base, key, before);
      return getReadStatus(base, caller, key, before) === 'current'
        ? []
        : `To get back the previous ${key}, which you had not read in full, use ops state.restore {section: "${key}"}. It is backed up in ${path}`;
    });
    for (const [name, document] of files) save(name, document);
    createMissingCoreFiles(base, save);
    recordReadVersions(
      base,
      caller,
      replacements.map(({ key, after }) => ({ key, text: after, whole: true })),
    );
    const savedNames = [...replacements.map(({ key }) => key), ...(input.journal?.trim() ? ['journal'] : [])];
    return [
      [
        savedNames.length > 0 &&
          `Saved ${savedNames.join(', ')}${isInSubdirectory ? ` in the base ${base.root}` : ''}.`,
        input.offload && 'Offloaded.',
      ]
        .filter(Boolean)
        .join(' '),
      ...backupNotes,
      ...(isInSubdirectory && !base.gitTop && savedNames.includes('persona')
        ? [`To give ${context.cwd} a base of its own, the user runs \`ctxos init\` there.`]
        : []),
    ];
  });
  await ignoreErrorsAsync(() => updateBlackboard(base));
  await ignoreErrorsAsync(() => regenerateMesh(base));
  return lines;
}
