import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CtxosError, listDirectory, runGitSync, tryLock } from '../../platform/index.ts';
import { formatList } from '../../text/index.ts';
import { type Base, type LockHolder, type Move, withNamedLock } from '../../workspace/index.ts';
import { resolveProjectPath } from '../targets/project-path.ts';
import { ChangeJournal, type ChangeRecord, formatChangeId, TEMPORARY_CHANGE } from './change-journal.ts';
import { type FileChange, toFileChanges } from './file-change.ts';
import { type FileTransition, hasSameContent, invertTransitions, lstatIfExists } from './file-entry.ts';
import { invertMoves, listChangeMoves } from './moves.ts';
import { getPendingTransactionDirectory, listPendingTransactions } from './pending-transactions.ts';
import { replayTransitions } from './replay.ts';
import { StagedChanges } from './staged-changes.ts';
import { writeWithDistinctTimes } from './write-times.ts';
import { assertWritable, requiresInPlaceWrite } from './write-transitions.ts';

/** What a transaction wrote: the content of its `FilesChanged` event. */
export interface WriteResult {
  readonly changes: readonly FileChange[];
  readonly moves: readonly Move[];
}

/** What recovery did with one abandoned change. */
export interface RecoveryResult {
  /** A line for the next reply. */
  readonly notice?: string;
  /** Undefined if the change was left as it is. */
  readonly written?: WriteResult;
}

const TEMPORARY_FILE_NAME = /^\.ctxos-\d+-\w+\.tmp$/;
const getMarkerPath = (base: Base, number: number) => join(getPendingTransactionDirectory(base), String(number));

/** Returns the commit at HEAD, or an empty string if there is none. */
const readHeadCommit = ({ gitTop }: Base) =>
  (gitTop && runGitSync(gitTop, ['rev-parse', '--quiet', '--verify', 'HEAD'])?.trim()) ?? '';

const HEAD_MOVED_REASON = 'HEAD has moved since, so the edits may be committed. change.undo reverts them.';

/** Writes to a base's working tree atomically. Obtain one through `withTransactionManager`. */
export class TransactionManager {
  readonly journal: ChangeJournal;
  /** The time after which no written file is dated in the future, in epoch milliseconds. */
  readyAtMs = 0;
  private readonly base: Base;
  /** The numbers of the markers that this instance has locked. */
  private readonly heldMarkers = new Set<number>();

  constructor(base: Base) {
    this.base = base;
    this.journal = new ChangeJournal(base);
  }

  /**
   * Locks the marker file of change `number`, and returns the release function, or undefined if another owner holds
   * it. The operating system releases the lock if the process dies, which is how recovery detects an abandoned change.
   */
  private acquireMarkerLock(number: number): (() => void) | undefined {
    const release = tryLock(getMarkerPath(this.base, number));
    if (!release) return undefined;
    this.heldMarkers.add(number);
    return () => {
      release();
      this.heldMarkers.delete(number);
      const state = new ChangeJournal(this.base).listRecords().find((record) => record.number === number)?.state;
      if (state !== 'writing' && state !== 'pending') rmSync(getMarkerPath(this.base, number), { force: true });
    };
  }

  private assertNoPendingFiles(transitions: readonly FileTransition[], excludedNumber: number | null): void {
    for (const { number, state } of this.journal.listRecords()) {
      if (state !== 'pending' || number === excludedNumber) continue;
      const lockedPath = this.journal
        .listPaths(number)
        .find((path) => transitions.some((transition) => transition.path === path));
      if (lockedPath) {
        throw new CtxosError(
          'revert_pending',
          `${lockedPath} is locked by ${formatChangeId({ number })}, which is reverted if its verify command fails. Wait for that command.`,
        );
      }
    }
  }

  private writeFiles(transitions: readonly FileTransition[]): void {
    this.readyAtMs = Math.max(this.readyAtMs, writeWithDistinctTimes(this.base.root, this.journal, transitions));
  }

  private hasHeadMoved({ head, undoes }: ChangeRecord): boolean {
    // The edits that a temporary change took out exist only in the journal, so they are restored whatever HEAD is.
    return undoes !== TEMPORARY_CHANGE && head !== null && head !== readHeadCommit(this.base);
  }

  private writeTransaction(
    staged: StagedChanges,
    agent: string,
    undoes: number | null,
    onWritten: (number: number) => void,
  ) {
    const transitions = staged.listTransitions();
    if (undoes === null) this.assertNoPendingFiles(transitions, null);
    assertWritable(this.base.root, transitions);
    let number = this.journal.nextNumber;
    // A rolled-back undo has no record, but recovery still holds its marker.
    while (this.heldMarkers.has(number)) number++;
    const release = this.acquireMarkerLock(number);
    if (!release) throw new CtxosError('busy', 'Another change is being written. Try again.');
    try {
      const { moves, renames } = staged;
      this.journal.beginChange({ number, agent, undoes, moves, renames, head: readHeadCommit(this.base) }, transitions);
      this.writeFiles(transitions);
      onWritten(number);
      return { number, release };
    } catch (error) {
      // If the rollback also fails, the marker remains and the next call recovers the change.
      try {
        this.rollBack(number);
      } finally {
        release();
      }
      throw error;
    }
  }

  applyChange(staged: StagedChanges, agent: string): number {
    const { number, release } = this.writeTransaction(staged, agent, null, (changeNumber) =>
      this.journal.finishWrite(changeNumber, 'applied'),
    );
    release();
    return number;
  }

  /** Applies a change in the `pending` state, which blocks other edits to its files. Recovery reverts it if it is abandoned. */
  applyPendingChange(staged: StagedChanges, agent: string): { number: number; release: () => void } {
    return this.writeTransaction(staged, agent, null, (changeNumber) =>
      this.journal.finishWrite(changeNumber, 'pending'),
    );
  }

  /** Like `applyPendingChange`, for a change that is not listed and is always reverted. */
  applyTemporaryChange(staged: StagedChanges, agent: string, ownPendingNumber: number | undefined) {
    this.assertNoPendingFiles(staged.listTransitions(), ownPendingNumber ?? null);
    return this.writeTransaction(staged, agent, TEMPORARY_CHANGE, (number) =>
      this.journal.finishWrite(number, 'pending'),
    );
  }

  /** Stages `transitions` and returns the conflicting paths, including any that now resolve through a symbolic link. */
  private replayContained(staged: StagedChanges, transitions: readonly FileTransition[]): string[] {
    const isRedirectedBySymlink = ({ path }: FileTransition) =>
      lstatIfExists(join(this.base.root, dirname(path))) !== undefined &&
      resolveProjectPath(this.base, path, { keepLastLink: true }).path !== path;
    const redirected = transitions.filter(isRedirectedBySymlink);
    return [
      ...redirected.map(({ path }) => path),
      ...replayTransitions(
        staged,
        transitions.filter((transition) => !redirected.includes(transition)),
      ),
    ];
  }

  /** Stages the `transitions` of `record`, or throws if that would overwrite later modifications. */
  private stageTransitions(staged: StagedChanges, record: ChangeRecord, transitions: readonly FileTransition[]): void {
    const id = formatChangeId(record);
    if (transitions.length === 0) throw new CtxosError('no_change', `${id} was erased by forget.`);
    const conflictPaths = this.replayContained(staged, transitions);
    if (conflictPaths.length > 0) {
      throw new CtxosError(
        'conflict',
        `Later edits to ${formatList(conflictPaths, 5)} conflict with ${id}. See change.diff and edit manually.`,
      );
    }
  }

  /** Stages `record` again, with its symbol renames and file moves. */
  stageReapply(staged: StagedChanges, record: ChangeRecord): void {
    this.stageTransitions(staged, record, this.journal.readTransitions(record.number));
    for (const rename of record.renames) staged.recordRename(rename);
    for (const [from, to] of record.moves) staged.recordMove(from, to);
  }

  /**
   * Reverts `record` atomically. The result's `moves` are the inverse of those that applying it published.
   * `rewrites` are later modifications to revert with it. A pending change is not reverted once HEAD has moved.
   */
  revertRecord(record: ChangeRecord, rewrites: readonly FileTransition[] = []): WriteResult {
    if (record.state === 'pending' && this.hasHeadMoved(record)) throw new CtxosError('conflict', HEAD_MOVED_REASON);
    const staged = new StagedChanges(this.base.root);
    const transitions = this.journal.readTransitions(record.number);
    for (const { path, before } of rewrites) staged.set(path, before);
    // The edits of a file that is already restored may be in a stash. The change then stays applied, to be undone again.
    const isRepeatable =
      record.state === 'applied' &&
      transitions.some(({ path, before }) => before?.kind === 'file' && hasSameContent(staged.get(path), before));
    this.stageTransitions(staged, record, invertTransitions(transitions));
    for (const [from, to] of record.moves) staged.moves.set(to, from);
    if (record.undoes !== TEMPORARY_CHANGE) this.assertNoPendingFiles(staged.listTransitions(), record.number);
    const isUnchanged = staged.listTransitions().length === 0;
    if (record.state === 'applied' && isUnchanged) return { changes: [], moves: [] };
    this.writeTransaction(staged, record.agent, record.number, (number) =>
      this.journal.finishUndo(number, record.number, isRepeatable ? 'applied' : 'reverted'),
    ).release();
    return {
      changes: toFileChanges(staged.listTransitions(), staged.moves),
      moves: invertMoves(listChangeMoves(toFileChanges(transitions, record.moves), record.renames)),
    };
  }

  /** Stores `transitions` as a reverted change, so that `reapply` can restore them. Returns its number. */
  recordRevertedChange(transitions: readonly FileTransition[], agent: string): number {
    const number = this.journal.nextNumber;
    const record = { number, agent, undoes: null, moves: new Map(), renames: [], head: null };
    this.journal.beginChange(record, transitions, 'reverted');
    this.journal.finishWrite(number, 'reverted');
    return number;
  }

  /** Reverts the completed part of an interrupted write. It is idempotent, so it needs no journal record. */
  private rollBack(number: number): { changes: FileChange[]; conflictPaths: string[] } {
    const staged = new StagedChanges(this.base.root);
    const transitions = this.journal.readTransitions(number).map((transition) => {
      const { path, before, after } = transition;
      const current = staged.get(path);
      const isTornWrite =
        current &&
        after &&
        requiresInPlaceWrite(join(this.base.root, path)) &&
        after.bytes.subarray(0, current.bytes.length).equals(current.bytes);
      // A path whose kind changes does not exist between its removal and its write.
      const isRemovedBeforeWrite =
        !current && before && after && (before.kind !== after.kind || before.kind === 'link');
      return isTornWrite || isRemovedBeforeWrite ? { path, before, after: current } : transition;
    });
    for (const directory of new Set(transitions.map(({ path }) => join(this.base.root, dirname(path))))) {
      for (const { name } of lstatIfExists(directory)?.isDirectory() ? listDirectory(directory) : [])
        if (TEMPORARY_FILE_NAME.test(name)) rmSync(join(directory, name), { force: true });
    }
    const conflictPaths = this.replayContained(staged, invertTransitions(transitions));
    this.writeFiles(staged.listTransitions());
    const isUndo = this.journal.listRecords().some((record) => record.number === number && record.undoes !== null);
    if (isUndo) this.journal.deleteRecord(number);
    else this.journal.finishWrite(number, 'reverted');
    return { changes: toFileChanges(staged.listTransitions(), staged.moves), conflictPaths };
  }

  private recoverTemporaryChange(record: ChangeRecord): RecoveryResult {
    const cause = 'ctxos exited during a baseline run';
    try {
      return { written: this.revertRecord(record), notice: `${cause}. The edits that it had taken out are restored.` };
    } catch (error) {
      if (!(error instanceof CtxosError)) throw error;
      this.journal.keepTemporaryChange(record.number);
      return { notice: `${cause}, and the edits that it had taken out are NOT restored: ${error.message}` };
    }
  }

  private recoverChange(record: ChangeRecord): RecoveryResult {
    const id = formatChangeId(record);
    const reapplyHint = `The edit {reapply:"${id}"} applies it again.`;
    if (record.state === 'writing' && this.hasHeadMoved(record)) {
      if (record.undoes !== null) this.journal.deleteRecord(record.number);
      else this.journal.setState(record.number, 'applied');
      const subject =
        record.undoes === null ? `Change ${id}` : `The undo of ${formatChangeId({ number: record.undoes })}`;
      return { notice: `${subject} was interrupted and NOT rolled back: ${HEAD_MOVED_REASON}` };
    }
    if (record.state === 'writing') {
      const { changes, conflictPaths } = this.rollBack(record.number);
      // An interrupted write has published no moves, so there are none to invert.
      const written = { changes, moves: [] };
      if (record.undoes !== null) return { written };
      const conflictNote =
        conflictPaths.length > 0 ? ` Not restored (modified later): ${formatList(conflictPaths, 5)}.` : '';
      return { written, notice: `Change ${id} was interrupted and rolled back.${conflictNote} ${reapplyHint}` };
    }
    if (record.state !== 'pending') return {};
    if (record.undoes === TEMPORARY_CHANGE) return this.recoverTemporaryChange(record);
    try {
      const written = this.revertRecord(record);
      return { written, notice: `${id} was reverted: ctxos exited before its verify command finished. ${reapplyHint}` };
    } catch (error) {
      if (!(error instanceof CtxosError)) throw error;
      this.journal.setState(record.number, 'applied');
      return { notice: `${id} is unverified and NOT reverted: ${error.message}` };
    }
  }

  /**
   * Recovers the changes of dead processes, newest first, and passes the results to `onRecovered`, even if a later
   * one throws. The markers remain until `onRecovered` resolves, so that concurrent calls wait for it.
   */
  async recoverAbandonedChanges(onRecovered: (results: readonly RecoveryResult[]) => Promise<void>): Promise<void> {
    using markerLocks = new DisposableStack();
    const results: RecoveryResult[] = [];
    try {
      for (const number of listPendingTransactions(this.base).sort((a, b) => b - a)) {
        const release = this.acquireMarkerLock(number);
        if (!release) continue;
        markerLocks.defer(release);
        const record = this.journal.listRecords().find((candidate) => candidate.number === number);
        if (record) results.push(this.recoverChange(record));
      }
    } finally {
      await onRecovered(results);
    }
  }
}

/** Runs `task` under the base's `changes` lock, which is held until no written file is dated in the future. */
export function withTransactionManager<T>(
  holder: LockHolder,
  task: (transactionManager: TransactionManager) => T | Promise<T>,
): Promise<T> {
  return withNamedLock(holder, 'changes', async () => {
    const transactionManager = new TransactionManager(holder.base);
    try {
      return await task(transactionManager);
    } finally {
      const remainingMs = transactionManager.readyAtMs - Date.now();
      if (remainingMs > 0) await sleep(remainingMs);
    }
  });
}
