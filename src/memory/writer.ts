import { CtxosError } from '../platform/index.ts';
import { truncateText } from '../text/index.ts';
import { getPersonName, isPerson } from '../workspace/index.ts';
import {
  type Attestation,
  MAX_MEMORY_TEXT_LENGTH,
  type Memory,
  type MemoryScope,
  type StoredMemory,
} from './memory.ts';
import { applyReviewRule } from './policy.ts';
import { PolicyDeniedError } from './policy-denied-error.ts';
import type { MemoryReader } from './reader.ts';
import { type RedactedMemory, redactMemory } from './redact-memory.ts';
import type { MemoryCodec } from './store.ts';

export interface PutOptions {
  /** Overwrites a memory that has the same id. */
  readonly replace?: boolean;
  /** Writes a memory with a new id even if its text duplicates another's, as an exact copy of a store requires. */
  readonly keepRepeats?: boolean;
  /** Computes the result without writing. The paths in `written` are then empty. */
  readonly dryRun?: boolean;
}

export interface PutResult {
  readonly written: StoredMemory[];
  /** For the reason `repeat`, `as` is the id of the stored duplicate. */
  readonly skipped: { id: string; reason: 'exists' | 'repeat' | 'forgotten'; as?: string }[];
  /** The ids of the written memories in which secrets were redacted. */
  readonly redacted: string[];
}

/** The interface of `MemoryService`. */
export interface WritableMemory extends MemoryReader {
  /**
   * Runs `callback` under the memory lock, and records the changed ids in the audit log as `event`. With `bulkScope`,
   * writes to that store share one transaction and one flush.
   */
  write<T>(event: string, callback: (writer: MemoryWriter) => T, bulkScope?: MemoryScope): Promise<T>;
  /** Stores complete memories, preserving their ids, timestamps and unknown keys. */
  put(memories: readonly Memory[], options?: PutOptions): Promise<PutResult>;
  /** Deletes the files of `ids` without leaving tombstones. Returns the ids that existed. */
  remove(ids: readonly string[]): Promise<string[]>;
}

export const createMemoryNotFoundError = (id: string, messageSuffix = '') =>
  new CtxosError('not_found', `There is no memory ${truncateText(id, 60)}${messageSuffix}. memory.list shows the ids.`);

/** Normalizes line endings, strips NUL characters and redacts secrets. `secrets` is the number of redactions. */
export function sanitizeMemory<M extends Memory>(memory: M): RedactedMemory<M> {
  const text = memory.text.replace(/\r\n?/g, '\n').replaceAll('\0', '').trim();
  if (text.length > MAX_MEMORY_TEXT_LENGTH) {
    throw new CtxosError(
      'too_large',
      `A memory's text is limited to ${MAX_MEMORY_TEXT_LENGTH} characters. Store longer text with artifact.add.`,
    );
  }
  return redactMemory({ ...memory, text });
}

/** Performs all changes to memory files. `MemoryService.write` provides an instance while it holds the lock. */
export class MemoryWriter {
  readonly changedIds = new Set<string>();
  readonly memoryService: WritableMemory;
  private readonly codec: MemoryCodec;
  private cachedPersonName: string | undefined;

  constructor(memoryService: WritableMemory, codec: MemoryCodec) {
    this.memoryService = memoryService;
    this.codec = codec;
  }

  /** The name of the person who makes this call, or whose agent does. */
  get personName(): string {
    this.cachedPersonName ??= getPersonName(this.memoryService.access.base);
    return this.cachedPersonName;
  }

  /** Returns the caller's actor name and the time. If `asPerson` is false, a person is recorded as `process:<via>`. */
  createAttestation(asPerson = true): Attestation {
    const { caller } = this.memoryService.access;
    const processActor = isPerson(caller)
      ? `process:${caller.via}`
      : `${caller.client.replaceAll(':', '-')}/${caller.via}`;
    return {
      by: asPerson && isPerson(caller) ? `human:${this.personName}` : processActor,
      at: new Date().toISOString(),
    };
  }

  /** Returns the memory as stored, without policy or redaction applied, if the caller may read it. Base updates on this. */
  findStored(id: string): StoredMemory | undefined {
    const stored = this.memoryService.stores.map((store) => store.catalog.getById(id)).find(Boolean);
    return stored && this.memoryService.isAllowed('read', stored) ? stored : undefined;
  }

  requireStored(id: string, messageSuffix?: string): StoredMemory {
    const stored = this.findStored(id);
    if (!stored) throw createMemoryNotFoundError(id, messageSuffix);
    return stored;
  }

  assertWriteAccess(memory: Memory): void {
    if (this.memoryService.isAllowed('write', memory)) return;
    const { client } = this.memoryService.access.caller;
    const description = `${memory.sensitivity} ${memory.type} memory in ${memory.scope} scope`;
    throw new PolicyDeniedError(
      'policy_denied',
      `The policy does not allow ${client} to write ${description}. policy.show has the rules.`,
    );
  }

  /** Throws if the memory's bundle terms forbid changing its content. */
  assertUpdateAllowed(memory: Memory): void {
    if (memory.terms?.update !== false) return;
    const message = `The terms of the bundle that ${memory.id} came from forbid updates. Delete the memory, or save a new fact.`;
    throw new PolicyDeniedError('terms_forbid', message, [memory.id]);
  }

  save(input: Memory, fromRepository = false): StoredMemory {
    this.assertWriteAccess(input);
    return this.saveUnchecked(input, fromRepository);
  }

  /** Saves without an access check, for maintenance such as updating the anchors of a moved file. */
  saveUnchecked(input: Memory, fromRepository: boolean): StoredMemory {
    const store = this.memoryService.getStore(input.scope);
    const memory = applyReviewRule(store.policy, { ...input, owner: input.owner || store.policy.ownership });
    store.ensureDirectory();
    if (!this.memoryService.stores.includes(store)) this.memoryService.discoverStores();
    const stored = store.write(memory, fromRepository, this.codec);
    this.changedIds.add(stored.id);
    return stored;
  }

  update(memory: StoredMemory, changes: Partial<Memory>): StoredMemory {
    this.assertWriteAccess(memory);
    return this.save({ ...memory, ...changes }, memory.fromRepository);
  }

  /** Marks the predecessors of `successor` as superseded, if it is active. */
  markSuperseded(successor: StoredMemory): void {
    if (successor.status !== 'active') return;
    for (const id of successor.supersedes) {
      const predecessor = this.findStored(id);
      const isLive = predecessor?.status === 'active' || predecessor?.status === 'pending';
      // Repository text must not supersede a personal memory.
      if (
        !predecessor ||
        !isLive ||
        id === successor.id ||
        (successor.fromRepository && predecessor.scope === 'personal')
      )
        continue;
      this.update(predecessor, { status: 'superseded', supersededBy: successor.id, provisional: undefined });
    }
  }

  remove(id: string): boolean {
    const memory = this.findStored(id);
    if (!memory) return false;
    this.assertWriteAccess(memory);
    this.memoryService.getStore(memory.scope).remove(memory.path);
    this.changedIds.add(id);
    return true;
  }
}
