import { existsSync } from 'node:fs';
import { ignoreErrors } from '../platform/index.ts';
import { redactSecrets, truncateText } from '../text/index.ts';
import {
  type AuditActor,
  getEffectiveCaller,
  getRestoreNotice,
  isPerson,
  type LockHolder,
  recordAuditEvent,
  STORE_NAME,
} from '../workspace/index.ts';
import { isConflictSettled } from './conflicts.ts';
import { ARTIFACTS_DIRECTORY, isLocalPath, OBJECTS_DIRECTORY } from './layout.ts';
import { isReviewed, type Memory, type MemoryScope, type MemoryStatus, type StoredMemory } from './memory.ts';
import {
  applyPolicy,
  isAccessAllowed,
  isShareable,
  isUsable,
  type MemoryClassification,
  type MemoryPolicy,
} from './policy.ts';
import { PolicyDeniedError, recordPolicyDenial } from './policy-denied-error.ts';
import { redactMemory } from './redact-memory.ts';
import type { MemoryStore } from './store.ts';

/** The subset of `OperationContext` that memory access needs. */
export interface MemoryAccessContext extends AuditActor, LockHolder {
  readonly writable: boolean;
  readonly longLived: boolean;
}

export interface MemoryFilter {
  readonly type?: string | undefined;
  readonly scope?: MemoryScope | undefined;
  readonly status?: MemoryStatus | undefined;
}

/** The part of a store that reading needs. A hook provides it without synchronizing the catalog. */
export type ReadableStore = Pick<MemoryStore, 'scope' | 'directory' | 'policy' | 'catalog'>;

const MAX_WARNINGS = 3;
const MAX_CONFLICT_LABELS = 2;

/** Reads a base's store and the personal store, filtered by the policy for one caller. */
export class MemoryReader<Store extends ReadableStore = MemoryStore> {
  /** The stores that exist, personal first. */
  stores: Store[] = [];
  readonly access: MemoryAccessContext;
  /** The memories that `indexConflictsAmong` has checked. */
  private readonly comparedIds = new Set<string>();
  /** The stores whose recent memories this reader has checked for conflicts. */
  private readonly indexedScopes = new Set<MemoryScope>();
  private readonly storesByScope: Readonly<Record<MemoryScope, Store>>;

  constructor(access: MemoryAccessContext, storesByScope: Readonly<Record<MemoryScope, Store>>) {
    this.access = { ...access, caller: getEffectiveCaller(access.caller) };
    this.storesByScope = storesByScope;
  }

  get policy(): MemoryPolicy {
    return this.storesByScope.base.policy;
  }

  getStore(scope: MemoryScope): Store {
    return this.storesByScope[scope];
  }

  /** Returns one redacted message for each memory file that could not be read. */
  listFileErrors(): string[] {
    return this.stores.flatMap(({ catalog, scope, directory }) =>
      catalog
        .listFileErrors()
        .map(({ problem }) =>
          truncateText(redactSecrets(`${scope === 'base' ? STORE_NAME : directory}/${problem}`).text, 300),
        ),
    );
  }

  get warnings(): string[] {
    const problems = this.listFileErrors();
    const omittedCount = problems.length - MAX_WARNINGS;
    return [
      ...problems.slice(0, MAX_WARNINGS).map((problem) => `Skipped: ${problem}`),
      ...(omittedCount > 0 ? [`${omittedCount} more were skipped; memory.check lists them.`] : []),
      ...(this.access.writable ? [getRestoreNotice(this.access.base) ?? []].flat() : []),
    ];
  }

  /** Requires both the base's policy and that of the memory's store, so a base can only restrict personal memory. */
  isAllowed(action: 'read' | 'write', memory: MemoryClassification): boolean {
    const { caller } = this.access;
    return (
      isAccessAllowed(this.policy, caller, action, memory) &&
      isAccessAllowed(this.getStore(memory.scope).policy, caller, action, memory)
    );
  }

  /** Applies the policy and redacts secrets from manual edits. Returns undefined if the caller may not read `stored`. */
  toCallerView(stored: StoredMemory | undefined): StoredMemory | undefined {
    if (!stored || !this.isAllowed('read', stored)) return undefined;
    return redactMemory(applyPolicy(this.getStore(stored.scope).policy, stored)).memory;
  }

  get(id: string): StoredMemory | undefined {
    return this.toCallerView(this.stores.map((store) => store.catalog.getById(id)).find(Boolean));
  }

  list({ type, scope, status }: MemoryFilter = {}): StoredMemory[] {
    return this.stores
      .filter((store) => !scope || store.scope === scope)
      .flatMap((store) => store.catalog.listAll())
      .flatMap((stored) =>
        !type || stored.type.toLowerCase() === type.toLowerCase() ? (this.toCallerView(stored) ?? []) : [],
      )
      .filter((memory) => (status ? memory.status === status : memory.status !== 'deleted'));
  }

  /** Returns whether `memory`, a result of `toCallerView`, may be presented to a model as current knowledge. */
  isCurrent(memory: StoredMemory): boolean {
    const { catalog, policy } = this.getStore(memory.scope);
    // A shared memory stays active until its successor is approved, but a provisional successor hides it locally.
    const hasUsableSuccessor = () =>
      catalog
        .findSuccessors(memory.id)
        .some((successor) => successor.status === 'pending' && isUsable(applyPolicy(policy, successor)));
    return memory.text !== '' && isUsable(memory) && !hasUsableSuccessor();
  }

  /** Like `get`, but only for a current memory. */
  retrieve(id: string): StoredMemory | undefined {
    const memory = this.get(id);
    return memory && this.isCurrent(memory) ? memory : undefined;
  }

  isShareable(memory: Memory): boolean {
    return isShareable(this.policy, memory);
  }

  /** Returns whether the caller may read the text by id. A model may not read unapproved, rejected or expired text. */
  canShowText(memory: StoredMemory): boolean {
    const isHistorical = memory.status === 'superseded' || memory.status === 'deleted';
    const wasInUse = this.getStore(memory.scope).policy.ownership !== 'enterprise' || isReviewed(memory);
    return isPerson(this.access.caller) || isUsable(memory) || (isHistorical && wasInUse);
  }

  async assertCanShowText(memory: StoredMemory): Promise<void> {
    if (this.canShowText(memory)) return;
    const message = `${memory.id} is ${memory.status}, so only a person can read it: \`ctxos memory get ${memory.id}\`.`;
    await this.throwDenial(new PolicyDeniedError('withheld', message, [memory.id]));
  }

  /**
   * Compares the unchecked ones among the results of one search with the other results. That replaces a search of the
   * store for each of them, because a conflicting memory matches about the same queries.
   */
  indexConflictsAmong(memories: readonly StoredMemory[]): void {
    for (const memory of memories) {
      const { catalog } = this.getStore(memory.scope);
      if (!catalog.conflicts.isQueuedForConflicts(memory.id)) continue;
      catalog.conflicts.addConflicts(
        memory,
        memories.filter(({ id, scope }) => scope === memory.scope && !this.comparedIds.has(id)),
      );
      this.comparedIds.add(memory.id);
    }
  }

  /** Lists the current memories that may contradict `memory`, newest first. Empty unless `memory` is usable. */
  listConflicts(memory: StoredMemory): StoredMemory[] {
    if (!isUsable(memory)) return [];
    const { catalog } = this.getStore(memory.scope);
    if (!this.indexedScopes.has(memory.scope)) catalog.conflicts.indexRecentConflicts();
    this.indexedScopes.add(memory.scope);
    if (!this.comparedIds.has(memory.id) && catalog.conflicts.isQueuedForConflicts(memory.id))
      catalog.conflicts.indexConflicts(memory);
    const conflicts = catalog.conflicts
      .findConflicts(memory.id)
      .flatMap((other) => (isConflictSettled(memory, other) ? [] : (this.retrieve(other.id) ?? [])));
    return conflicts.length > 0 && this.isCurrent(memory) ? conflicts : [];
  }

  /** Returns labels such as `may conflict with newer m_x`. */
  getConflictLabels(memory: StoredMemory): string[] {
    const isNewer = (other: StoredMemory) => Date.parse(other.updated) > Date.parse(memory.updated);
    return this.listConflicts(memory)
      .slice(0, MAX_CONFLICT_LABELS)
      .map((other) => `may conflict with ${isNewer(other) ? 'newer' : 'older'} ${other.id}`);
  }

  /** Counts one use of each of `ids`, which raises its rank in the brief. Browsing in the app is not a use. */
  recordUses(ids: readonly string[]): void {
    if (ids.length === 0 || !this.access.writable || this.access.caller.via === 'app') return;
    for (const { catalog } of this.stores) ignoreErrors(() => catalog.ranks.incrementUseCounts(ids));
  }

  getLabels(memory: StoredMemory): string[] {
    const statusLabel = memory.status === 'active' ? !isReviewed(memory) && 'unreviewed' : memory.status;
    const isStale = memory.staleAfter !== undefined && !(Date.parse(memory.staleAfter) > Date.now());
    return [
      memory.pinned === true && 'pinned',
      memory.scope === 'personal' && 'personal',
      memory.fromRepository && 'repository text',
      memory.sensitivity === 'sensitive' && 'sensitive',
      statusLabel,
      isStale && 're-verify',
    ].filter((label) => label !== false);
  }

  /** Returns whether the caller may read the whole file at `path`, relative to the base's store. */
  canReadFile(path: string): boolean {
    const [directory] = path.toLowerCase().split('/');
    if (directory === OBJECTS_DIRECTORY) {
      const stored = this.getStore('base').catalog.getByPath(path);
      const memory = this.toCallerView(stored);
      if (stored) return memory !== undefined && this.isCurrent(memory);
      // An invalid file has no classification, so it is readable, for repair, only if the policy restricts nothing.
      return this.policy.access.length === 0 && this.policy.ownership !== 'enterprise';
    }
    const records =
      directory === ARTIFACTS_DIRECTORY
        ? this.getStore('base').catalog.findByBlobHash(path.match(/[0-9a-f]{64}/)?.[0] ?? '')
        : [];
    if (records.length > 0) return records.some(({ id }) => this.retrieve(id));
    const sensitivity = isLocalPath(path) ? 'sensitive' : 'internal';
    return this.isAllowed('read', {
      type: directory === ARTIFACTS_DIRECTORY ? 'artifact' : 'domain',
      scope: 'base',
      sensitivity,
    });
  }

  async recordAudit(event: string, ids: readonly string[], code?: string): Promise<void> {
    if (ids.length > 0 || event !== 'read') await recordAuditEvent(this.access, event, ids, code);
  }

  /** Records `error` in the audit log, then throws it. */
  async throwDenial(error: PolicyDeniedError): Promise<never> {
    await recordPolicyDenial(this.access, error.code, error.ids);
    throw error;
  }

  /** Updates `stores`, since a store may have been created after this reader was. */
  discoverStores(): void {
    this.stores = [this.storesByScope.personal, this.storesByScope.base].filter(({ directory }) =>
      existsSync(directory),
    );
  }
}
