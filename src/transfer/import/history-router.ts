import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute } from 'node:path';
import { openMemoryService } from '../../memory/index.ts';
import { ignoreErrors } from '../../platform/index.ts';
import {
  type Base,
  findBase,
  findBaseAt,
  findDisablingDirectory,
  isOutsideProjects,
  isProject,
  registerBase,
} from '../../workspace/index.ts';
import type { ImportItem } from '../importers/importer.ts';
import { ImportSession } from './import-session.ts';

export const MISSING_DIRECTORY_REASON = 'chat whose directory does not exist; import its file, or add --scope personal';
export const NO_PROJECT_REASON = 'file that belongs to no project; add --scope personal';

/** Returns the base of `cwd`. A deleted directory, such as a work tree, belongs to the project around it. */
function findChatBase(cwd: string): Base | undefined {
  if (!isAbsolute(cwd)) return undefined;
  let directory = cwd;
  while (!existsSync(directory) && directory !== dirname(directory)) directory = dirname(directory);
  const base = ignoreErrors(() => findBase(directory));
  return base && (directory === cwd || isProject(base)) ? (findBaseAt(base.mainRoot) ?? base) : undefined;
}

/** Sends each item of an editor's history to the import session of the base where its chat took place. */
export class HistoryRouter {
  /** The working directories that do not exist on this machine. */
  private readonly missingDirectories = new Set<string>();
  /** Maps each working directory to its session, or to the reason why its chats are skipped. */
  private readonly targets = new Map<string, ImportSession | string>();
  private readonly sessionsByRoot = new Map<string, ImportSession>();
  private readonly skippedChats = new Set<string>();
  private currentSession: ImportSession | undefined;
  private readonly ownSession: ImportSession;

  constructor(ownSession: ImportSession) {
    this.ownSession = ownSession;
  }

  private async openSession(base: Base): Promise<ImportSession> {
    const { context, options, record } = this.ownSession;
    if (base.mainRoot === context.base.mainRoot) return this.ownSession;
    const existingSession = this.sessionsByRoot.get(base.root);
    if (existingSession) return existingSession;
    const baseContext = { ...context, base };
    // A proposal would create a store, which would turn a directory such as /tmp into the base of all those below it.
    const session = new ImportSession(baseContext, await openMemoryService(baseContext), record.path, {
      ...options,
      id: record.id,
      skipProposals: !isProject(base),
    });
    this.sessionsByRoot.set(base.root, session);
    this.ownSession.record.otherBases = [...this.sessionsByRoot.keys()];
    this.ownSession.saveRecord();
    return session;
  }

  private async resolveTarget(cwd: string): Promise<ImportSession | string> {
    const { base: ownBase } = this.ownSession.context;
    const base = cwd === '' ? ownBase : findChatBase(cwd);
    if (!base) {
      // The same project, checked out at another path or on another machine.
      if (!isOutsideProjects(ownBase) && cwd.split(/[\\/]/).at(-1) === basename(ownBase.root)) return this.ownSession;
      this.missingDirectories.add(cwd);
      return MISSING_DIRECTORY_REASON;
    }
    if (isOutsideProjects(base)) return NO_PROJECT_REASON;
    return findDisablingDirectory(base) ? 'chat in a directory where ctxos is off' : this.openSession(base);
  }

  /** Returns the session for `item` of the file `label`, or undefined if the item is skipped. */
  async selectSession(item: ImportItem, label: string): Promise<ImportSession | undefined> {
    if (item.kind === 'skipped') return this.ownSession;
    const cwd = (item.kind !== 'concept' && item.cwd) || '';
    const target = this.targets.get(cwd) ?? (await this.resolveTarget(cwd));
    this.targets.set(cwd, target);
    if (typeof target === 'string') {
      const location = cwd ? `${label} in ${cwd}` : label;
      if (!this.skippedChats.has(location))
        this.ownSession.summary.recordSkip({ what: target, where: location, isFile: true });
      this.skippedChats.add(location);
      return undefined;
    }
    if (target !== this.currentSession) this.currentSession?.flushTurns();
    this.currentSession = target;
    return target;
  }

  /** Returns true if the history is that of one project, which has moved or was on another machine. */
  get hasOnlyMissingProject(): boolean {
    return this.missingDirectories.size === 1 && this.targets.size - Number(this.targets.has('')) === 1;
  }

  /** Finishes the other bases' sessions, and adds their counts to the summary of the own session. */
  async finish(): Promise<void> {
    const { summary, options } = this.ownSession;
    const addBase = ({ context, summary: { conversations, turns, memories } }: ImportSession) =>
      summary.bases.push({
        root: context.base.root,
        conversations: conversations.size,
        turns: turns.added,
        memories: memories.added,
      });
    await this.ownSession.flush();
    if (this.sessionsByRoot.size > 0 && summary.totalRead > 0) addBase(this.ownSession);
    for (const session of this.sessionsByRoot.values()) {
      await session.finish();
      if (!options.dryRun) registerBase(session.context.base);
      addBase(session);
      summary.merge(session.summary);
    }
  }
}
