import { rmSync } from 'node:fs';
import {
  eraseTurns,
  formatTurnCitation,
  type Memory,
  type MemoryBackup,
  type MemoryService,
  type MemoryWriter,
  markForgotten,
  openMemoryService,
  refreshDerivedState,
  removeUnusedBlob,
  type StoredTurn,
} from '../memory/index.ts';
import { CtxosError, deleteDatabase, toCtxosError } from '../platform/index.ts';
import {
  createErasure,
  type ErasureMatch,
  getBackupPath,
  type OperationContext,
  stopSharedServers,
} from '../workspace/index.ts';
import { createErasurePlan, type ErasurePlan, type ForgetSelection, readAllMemoryBackups } from './plan.ts';
import { isCachePath, scanManagedFiles, toDatabasePath } from './verify.ts';

export interface StoreMatch extends ErasureMatch {
  /** The name of the `Erasable` that reported it. */
  readonly store: string;
}

/** Runs each store's eraser on each base. An error is returned in `failures`, so that the other stores are still erased. */
export async function runErasables(
  context: OperationContext,
  { erasables, bases, erasure }: Pick<ErasurePlan, 'erasables' | 'bases' | 'erasure'>,
  dryRun: boolean,
): Promise<{ matches: StoreMatch[]; failures: string[] }> {
  const matches: StoreMatch[] = [];
  const failures = new Set<string>();
  for (const { name: store, erase } of erasables) {
    // Work trees share a store, and bases share the home, so a file can be reported more than once.
    const reportedPaths = new Set<string>();
    for (const base of bases) {
      try {
        const newMatches = (await erase({ ...context, base }, { ...erasure, dryRun })).filter(
          ({ path }) => !reportedPaths.has(path),
        );
        for (const match of newMatches) {
          reportedPaths.add(match.path);
          matches.push({ ...match, store });
        }
      } catch (error) {
        failures.add(`${store}: ${toCtxosError(error).message}`);
      }
    }
  }
  return { matches, failures: [...failures] };
}

/** Deletes the files of `memories`, their artifact blobs, and `backups`. */
function removeMemoryFiles(writer: MemoryWriter, memories: readonly Memory[], backups: readonly MemoryBackup[]): void {
  const { memoryService } = writer;
  for (const { kind, path } of backups) rmSync(getBackupPath(memoryService.access.base, kind, path), { force: true });
  for (const { id, scope, file } of memories) {
    const store = memoryService.stores.find((candidate) => candidate.scope === scope);
    const stored = store?.catalog.getById(id);
    if (stored) store?.remove(stored.path);
    if (file) removeUnusedBlob(memoryService, file);
    writer.changedIds.add(id);
  }
}

/** Deletes `memories` with their backups and index entries. It does not search for quotations of their text. */
export async function eraseMemoryObjects(
  context: OperationContext,
  memoryService: MemoryService,
  memories: readonly Memory[],
): Promise<void> {
  const ids = memories.map(({ id }) => id);
  const backups = (await readAllMemoryBackups(context.base)).filter(({ memory }) => ids.includes(memory.id));
  await memoryService.write('expire', (writer) => removeMemoryFiles(writer, memories, backups));
  const erasables = await context.services.loadErasables();
  await runErasables(context, { erasables, bases: [context.base], erasure: createErasure(ids, [], false) }, false);
}

/** Erases everything in `plan`, and returns a message for each store that failed. */
export async function executeErasurePlan(
  context: OperationContext,
  memoryService: MemoryService,
  plan: ErasurePlan,
  { id, text, conversation }: ForgetSelection,
): Promise<string[]> {
  const { base } = context;
  const { memories, backups, turns } = plan;
  // A server could write erased text back to a cache. Personal memories are in the server of every base.
  await stopSharedServers();
  // A memory that was only expired or deleted may be remembered again.
  if (id || text || conversation) for (const memory of memories) markForgotten(base, memory);
  if (conversation !== undefined) eraseTurns(base, { conversation });
  if (text !== undefined) eraseTurns(base, { topic: text });
  for (const turn of turns) eraseTurns(base, { turn: formatTurnCitation(turn) });
  await memoryService.write('forget', (writer) => removeMemoryFiles(writer, memories, backups));
  if (turns.length > 0) await memoryService.recordAudit('forget', turns.map(formatTurnCitation));
  await refreshDerivedState(context, memoryService);
  const { failures } = await runErasables(context, plan, false);
  // Caches are rebuilt on demand, so a matching one is deleted whole.
  for (const path of scanManagedFiles(plan, []).matchingPaths.filter(isCachePath)) deleteDatabase(toDatabasePath(path));
  // One may have started during the erasure.
  await stopSharedServers();
  return failures;
}

/** Erases this base's copies of the memories `ids`, which a teammate forgot. Personal data is not modified. */
export async function forgetSharedMemories(context: OperationContext, ids: readonly string[]): Promise<void> {
  const memoryService = await openMemoryService(context);
  const erasables = await context.services.loadErasables();
  const plan = await createErasurePlan(memoryService, erasables, { id: ids }, { isFromHub: true });
  if (plan.memories.length === 0) return;
  const [failure] = await executeErasurePlan(context, memoryService, plan, { id: ids });
  if (failure) throw new CtxosError('not_erased', `Cannot erase a memory that a teammate forgot. ${failure}`);
}

/** Erases the memories `ids`, which the user forgot on another machine, as `forget` did there. */
export async function forgetOwnMemories(context: OperationContext, ids: readonly string[]): Promise<void> {
  const memoryService = await openMemoryService(context);
  const id = ids.filter((memoryId) => memoryService.stores.some(({ catalog }) => catalog.getById(memoryId)));
  if (id.length === 0) return;
  const plan = await createErasurePlan(memoryService, await context.services.loadErasables(), { id });
  const [failure] = await executeErasurePlan(context, memoryService, plan, { id });
  if (failure)
    throw new CtxosError('not_erased', `Cannot erase a memory that was forgotten on another machine. ${failure}`);
}

/** Erases `turns`, which the user forgot on another machine, and their quotations. */
export async function forgetOwnTurns(context: OperationContext, turns: readonly StoredTurn[]): Promise<void> {
  if (turns.length === 0) return;
  const [memoryService, id] = [await openMemoryService(context), turns.map(formatTurnCitation)];
  const plan = await createErasurePlan(memoryService, await context.services.loadErasables(), { id });
  const [failure] = await executeErasurePlan(context, memoryService, plan, { id });
  if (failure)
    throw new CtxosError('not_erased', `Cannot erase a chat that was forgotten on another machine. ${failure}`);
}
