import { toCtxosError } from '../platform/index.ts';
import { MarkdownDocument } from '../text/index.ts';
import {
  type Base,
  createOriginResolver,
  findDisablingDirectory,
  hasStore,
  isProject,
  listSharedServers,
  type SharedServer,
} from '../workspace/index.ts';
import { type ActiveTask, listActiveTasks } from './active-task.ts';
import { CORE_FILES, type CoreFile } from './core-file-templates.ts';
import type { StateFreshness } from './freshness.ts';
import { parseJournalEntries } from './journal.ts';
import { readPersona } from './persona.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';
import { parseState } from './state.ts';

interface DisabledBaseStatus {
  readonly isEnabled: false;
  readonly root: string;
  /** The directory, `root` or an ancestor, in which the user ran `ctxos off`. */
  readonly disabledDirectory: string;
}

export interface EnabledBaseStatus {
  readonly isEnabled: true;
  readonly root: string;
  /** Null if the base has no store. */
  readonly storeDirectory: string | null;
  readonly isProject: boolean;
  readonly hasState: boolean;
  readonly isStateUnreadable: boolean;
  readonly freshness: StateFreshness;
  readonly hasPersona: boolean;
  readonly journalEntryCount: number;
  readonly untrustedFiles: CoreFile[];
  /** The error message of each core file that could not be read. */
  readonly problems: string[];
  readonly newestTask: ActiveTask | undefined;
  readonly servers: readonly SharedServer[];
}

export type BaseStatus = DisabledBaseStatus | EnabledBaseStatus;

/** Summarizes the core files and the newest task of `base`. An unreadable file is reported in `problems`. */
export async function getBaseStatus(base: Base): Promise<BaseStatus> {
  const disabledDirectory = findDisablingDirectory(base);
  if (disabledDirectory) return { isEnabled: false, root: base.root, disabledDirectory };
  const errorMessages = new Map<CoreFile, string>();
  const readFileOrEmpty = (name: CoreFile) => {
    try {
      return readStoreMarkdown(base, name) ?? new MarkdownDocument('');
    } catch (error) {
      errorMessages.set(name, toCtxosError(error).message);
      return new MarkdownDocument('');
    }
  };
  const { freshness, exists } = parseState(readFileOrEmpty('STATE.md'));
  const getOrigin = await createOriginResolver(base);
  return {
    isEnabled: true,
    root: base.root,
    storeDirectory: hasStore(base) ? base.storeDir : null,
    isProject: isProject(base),
    hasState: exists,
    isStateUnreadable: errorMessages.has('STATE.md'),
    freshness,
    hasPersona: readPersona(readFileOrEmpty('README.md')).fullText !== '',
    journalEntryCount: parseJournalEntries(readFileOrEmpty('JOURNAL.md')).length,
    untrustedFiles: CORE_FILES.filter((name) => readFileOrEmpty(name).lines.length > 0 && getOrigin(name) !== 'own'),
    problems: [...new Set(errorMessages.values())],
    newestTask: listActiveTasks(base)[0],
    servers: listSharedServers().filter(({ root }) => root === base.root),
  };
}
