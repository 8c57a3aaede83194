// Renders the persona, the state, the hand-written memory, the journal and the related bases as blocks of the brief.
import { toCtxosError } from '../platform/index.ts';
import { formatCount, type MarkdownDocument } from '../text/index.ts';
import { type Base, createOriginResolver } from '../workspace/index.ts';
import type { ActiveTask } from './active-task.ts';
import { BLACKBOARD_FILE, findPlannedStep } from './blackboard.ts';
import type { BriefBlock, BriefItem } from './brief-blocks.ts';
import { toSanitizedLine } from './escape-markdown.ts';
import { splitDisplayLines, toLineItems } from './fit-blocks.ts';
import { listRecentJournalEntries } from './journal.ts';
import { getHandWrittenNotes } from './memory-file.ts';
import { formatRelatedBases } from './mesh.ts';
import { readPersona } from './persona.ts';
import { splitProseItems } from './prose-items.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';
import { parseState, STATE_KEYS, type StateKey } from './state.ts';

const JOURNAL_HEAD_BYTES = 16 * 1024;
const MAX_READ_BYTES = 2 ** 20;

const STATE_BLOCKS: Record<StateKey, [label: string, weight: number]> = {
  focus: ['Focus:', 3],
  next: ['Next steps:', 3],
  threads: ['Threads:', 1.5],
  questions: ['Questions:', 1],
  environment: ['Environment:', 1],
};

/** Reads the core files into blocks. A file that cannot be read adds a line to `notices`. Without `isAllowed`, all are empty. */
export async function readCoreFileBlocks(
  base: Base,
  task: ActiveTask | undefined,
  notices: string[],
  isAllowed: boolean,
) {
  const pendingOrigins = createOriginResolver(base);
  const tryReadFile = (name: string, headBytes: number): MarkdownDocument | undefined => {
    try {
      return isAllowed ? readStoreMarkdown(base, name, headBytes) : undefined;
    } catch (error) {
      notices.push(`${name} was skipped: ${toCtxosError(error).message}`);
      return undefined;
    }
  };
  const [readme, stateFile] = [tryReadFile('README.md', MAX_READ_BYTES), tryReadFile('STATE.md', MAX_READ_BYTES)];
  const [memory, journal] = [tryReadFile('MEMORY.md', MAX_READ_BYTES), tryReadFile('JOURNAL.md', JOURNAL_HEAD_BYTES)];
  // Tasks are stored in the home directory, so a store copied from another machine has its task only in blackboard.md.
  const blackboard = task || base.root !== base.mainRoot ? undefined : tryReadFile(BLACKBOARD_FILE, 1024);
  const [persona, state] = [readme && readPersona(readme), stateFile && parseState(stateFile)];
  const entries = (journal ? listRecentJournalEntries(journal, 3) : []).map(
    (entry) => `- ${toSanitizedLine(splitDisplayLines(entry).join(' '), 320)}`,
  );
  const getOrigin = await pendingOrigins;
  const createBlock = (file: string, label: string, weight: number, items: readonly BriefItem[]): BriefBlock => {
    const origin = items.length > 0 ? getOrigin(file) : 'own';
    if (origin === 'own') return { label, weight, items };
    return {
      label,
      weight,
      items: items.map((item) => ({ ...item, line: `> ${item.line}` })),
      untrustedOrigin: origin,
    };
  };
  const createStateBlock = (key: StateKey): BriefBlock => ({
    ...createBlock(state?.sectionPaths[key] ?? 'STATE.md', ...STATE_BLOCKS[key], toLineItems(state?.sections[key])),
    section: { key, text: state?.sections[key] ?? '' },
  });
  const personaBlock: BriefBlock = {
    ...createBlock('README.md', 'Persona:', 5, splitProseItems(persona?.fullText ?? '')),
    section: { key: 'persona', text: persona?.section ?? '' },
  };
  const notesBlock: BriefBlock = {
    ...createBlock('MEMORY.md', 'MEMORY.md:', 6, splitProseItems(memory ? getHandWrittenNotes(memory) : '', 0.5)),
    describeOmission: (count) => `${formatCount(count, 'line')} of MEMORY.md`,
  };
  return {
    state,
    plannedStep:
      task && state && getOrigin(state.sectionPaths.next) === 'own' ? findPlannedStep(task, stateFile) : undefined,
    personaBlock,
    blackboardBlock: createBlock(BLACKBOARD_FILE, 'Blackboard:', 3, toLineItems(blackboard?.getText())),
    stateBlocks: [
      ...STATE_KEYS.map(createStateBlock),
      createBlock('STATE.md', 'Also in STATE.md:', state?.sections.focus ? 0.7 : 4, toLineItems(state?.other)),
      ...(state?.listTeammates() ?? [])
        .slice(0, 3)
        .map(({ name, path, focus, next, freshness }) =>
          createBlock(
            path,
            'Teammate:',
            1,
            toLineItems(toSanitizedLine(`${name} (${freshness.reason}): ${focus || next}`, 200)),
          ),
        ),
    ],
    trailingBlocks: [
      notesBlock,
      createBlock('JOURNAL.md', 'Journal:', 2, toLineItems(entries.join('\n'))),
      {
        label: 'Related bases (read-only; pass root):',
        weight: 1.5,
        items: isAllowed ? toLineItems(formatRelatedBases(base, getOrigin).join('\n')) : [],
        describeOmission: () => 'related bases',
      },
    ],
  };
}
