import {
  createMemoryNotFoundError,
  type Ownership,
  openMemoryService,
  type StoredMemory,
  stripIdBrackets,
} from '../../memory/index.ts';
import { CtxosError } from '../../platform/index.ts';
import { type OperationContext, recordUsageEvent } from '../../workspace/index.ts';
import { NO_SHARING_REASON } from '../export/selection.ts';
import { type MigrateRequest, type MigrationDestination, resolveMigrationDestination } from './destinations.ts';
import { decideMigration, isLeavingOrganisation, type MigrationDecision, UNCHOSEN_REASON } from './rules.ts';

export interface MigrationPreview {
  readonly from: Ownership;
  readonly to: Ownership;
  readonly destination: string;
  /** The side effects that the user confirms. */
  readonly effect: string;
  readonly items: (MigrationDecision & Pick<StoredMemory, 'id' | 'type'>)[];
}

export interface MigrationResult extends MigrationPreview {
  readonly applied: boolean;
  /** The id of the import that undoes the migration, if there is one. */
  readonly undo?: string | undefined;
}

interface MigrationPrompts {
  /** Asks whether one memory may leave its organisation as `text`. Undefined if no person can be asked. */
  readonly chooseItem: ((item: Pick<StoredMemory, 'id' | 'type' | 'text'>) => Promise<boolean>) | undefined;
  confirm(preview: MigrationPreview): Promise<boolean>;
}

type MigrationItem = MigrationDecision & { readonly memory: StoredMemory };

function getBlockReason(memory: StoredMemory, destination: MigrationDestination): string | undefined {
  if (memory.terms?.share === false) return NO_SHARING_REASON;
  if (memory.status !== 'active') return memory.status === 'pending' ? 'waits for review' : `it is ${memory.status}`;
  return memory.file && !destination.supportsArtifacts ? 'an artifact needs a base or a bundle' : undefined;
}

/** A memory that leaves an organisation keeps only its text: its title, tags, sources and anchors may be internal. */
function toMigratedMemory({ memory, text }: MigrationItem, owner: string, to: Ownership): StoredMemory {
  const clearedMetadata = {
    title: undefined,
    tags: [],
    anchors: [],
    extra: {},
    sources: [{ resource: `migration from ${owner}` }],
  };
  return { ...memory, ...(isLeavingOrganisation(owner, to) && clearedMetadata), text, owner: to };
}

/** Decides the outcome of each memory and, if `confirm` returns true, writes those that are not withheld. */
export async function runMigrate(
  request: MigrateRequest,
  context: OperationContext,
  { chooseItem, confirm }: MigrationPrompts,
): Promise<MigrationResult> {
  const { to, scope } = request;
  const memoryService = await openMemoryService(context);
  const destination = await resolveMigrationDestination(request, context, memoryService);
  const { ownership, name } = memoryService.getStore(scope).policy;
  // A store that an organisation owns determines the owner of its memories, even if an older file names a lower one.
  const getOwner = (memory: StoredMemory) =>
    isLeavingOrganisation(memory.owner || ownership, ownership) ? memory.owner : ownership;
  const memories = memoryService.list({ scope });
  if (memories.length === 0) throw new CtxosError('nothing_to_migrate', `There is no memory in ${scope} scope here.`);
  const includedIds = new Set(request.include.map(stripIdBrackets));
  for (const id of includedIds)
    if (!memories.some((memory) => memory.id === id)) throw createMemoryNotFoundError(id, ' to include');

  const decideItem = (memory: StoredMemory, isIncluded: boolean): MigrationItem => {
    const candidate = {
      ...memory,
      owner: getOwner(memory),
      isSensitive: memory.sensitivity === 'sensitive',
      isAnchored: memory.anchors.length > 0,
      blockReason: getBlockReason(memory, destination),
      isIncluded,
    };
    return { memory, ...decideMigration(candidate, to, request.organisation ?? name) };
  };
  const migrationItems: MigrationItem[] = [];
  for (const memory of memories) {
    const item = decideItem(memory, includedIds.has(memory.id));
    const offeredItem = item.why === UNCHOSEN_REASON ? decideItem(memory, true) : undefined;
    const isChosen = offeredItem && (await chooseItem?.({ ...memory, text: offeredItem.text }));
    migrationItems.push(isChosen ? offeredItem : item);
  }
  const migratedItems = migrationItems.filter(({ outcome }) => outcome !== 'withheld');
  const withheldItems = migrationItems.filter(({ outcome }) => outcome === 'withheld');
  const items = migrationItems.map(({ memory: { id, type }, outcome, why, text }) => ({
    id,
    type,
    outcome,
    why,
    text,
  }));
  const preview = { from: ownership, to, destination: destination.name, effect: destination.effect, items };
  if (!(await confirm(preview))) return { ...preview, applied: false };

  const migratedMemories = migratedItems.map((migrationItem) =>
    toMigratedMemory(migrationItem, getOwner(migrationItem.memory), to),
  );
  const undoImportId = await destination.writeMemories(
    migratedMemories,
    withheldItems.map(({ memory }) => memory),
  );
  await memoryService.recordAudit(
    'migrate',
    migratedMemories.map(({ id }) => id),
    to,
  );
  recordUsageEvent(context.base, { kind: 'transfer', action: 'migrate', moved: migratedItems.length, failed: 0 });
  for (const reason of new Set(withheldItems.map(({ why }) => why))) {
    const ids = withheldItems.filter(({ why }) => why === reason).map(({ memory }) => memory.id);
    recordUsageEvent(context.base, { kind: 'transfer', action: 'migrate', moved: 0, failed: ids.length, reason, ids });
  }
  return { ...preview, applied: true, undo: undoImportId };
}
