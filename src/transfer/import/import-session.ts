import {
  applyPolicy,
  deleteRewoundTurns,
  hashNormalizedText,
  indexArchive,
  listExistingArchives,
  MAX_MEMORY_TEXT_LENGTH,
  type Memory,
  type MemoryScope,
  type MemoryService,
  openArchive,
  refreshDerivedState,
  updateBlobVisibility,
  writeBlob,
} from '../../memory/index.ts';
import { computeSha256, generateId, toCtxosError } from '../../platform/index.ts';
import { redactSecrets } from '../../text/index.ts';
import { isOutsideProjects, type OperationContext } from '../../workspace/index.ts';
import {
  formatChatSource,
  type ImportedNote,
  type ImportedRewind,
  type ImportedTurn,
  type ImportItem,
} from '../importers/importer.ts';
import { type ImportRecord, importLedger } from '../ledger.ts';
import { runWithLimitedHeapGrowth } from './heap-growth.ts';
import { ImportSummary } from './import-summary.ts';
import { convertConceptToMemory, convertNoteToMemory } from './memory-conversion.ts';
import { NoteReconciler } from './note-reconciler.ts';
import { extractProposals } from './proposals.ts';

const MAX_BATCH_TURNS = 2000;
const MAX_BATCH_CHARACTERS = 4_000_000;
const MAX_BATCH_MEMORIES = 500;
/** The limit on proposals for one import, so that the review queue stays manageable. */
const MAX_PROPOSALS = 500;

export interface ImportSessionOptions {
  readonly scope: MemoryScope;
  readonly dryRun: boolean;
  /** The import's id. Default: a new one. */
  readonly id?: string;
  /** If true, turns are stored but no memory is proposed from them. */
  readonly skipProposals?: boolean;
  /** Selects the notes to mark `re-verify`. */
  isStale?(note: ImportedNote): boolean;
}

/** One running import: it redacts the importers' items, stores them in batches, and maintains the undo record. */
export class ImportSession {
  readonly summary = new ImportSummary();
  readonly reconciler = new NoteReconciler();
  private addedTurnCount = 0;
  readonly record: Omit<ImportRecord, 'version'>;
  private pendingTurns: ImportedTurn[] = [];
  private pendingCharacterCount = 0;
  private pendingMemories: Memory[] = [];
  private readonly seenTextKeys = new Set<string>();
  private readonly proposedTextKeys = new Set<string>();
  private readonly offRecordConversations = new Set<string>();
  readonly context: OperationContext;
  readonly memoryService: MemoryService;
  readonly options: ImportSessionOptions;

  constructor(context: OperationContext, memoryService: MemoryService, path: string, options: ImportSessionOptions) {
    this.context = context;
    this.memoryService = memoryService;
    this.options = options;
    const emptyRecord = { formats: [], turns: 0, memories: {}, files: {}, offRecord: [], isFinished: false };
    this.record = {
      id: options.id ?? generateId('i', 6),
      at: new Date().toISOString(),
      path,
      scope: options.scope,
      ...emptyRecord,
    };
  }

  redactText(text: string): string {
    const result = redactSecrets(text);
    this.summary.redacted += result.count;
    return result.text;
  }

  /** Called before each write, so that an import that is killed can still be undone. */
  saveRecord(): void {
    const { formats } = this.summary;
    Object.assign(this.record, {
      formats: Object.keys(formats),
      turns: this.addedTurnCount,
      offRecord: [...this.offRecordConversations].map(computeSha256),
    });
    if (!this.options.dryRun) importLedger.save(this.context.base, this.record);
  }

  /** `isAuthoritative` is true if the item's file states all its notes. */
  async addItem(item: ImportItem, isAuthoritative = false): Promise<void> {
    if (item.kind === 'skipped') this.summary.recordSkip(item);
    else if (item.kind === 'turn') this.addTurn(item);
    else if (item.kind === 'rewind') this.applyRewind(item);
    else if (item.kind === 'note') this.addNote(item, isAuthoritative);
    else {
      try {
        this.addMemory(
          convertConceptToMemory(this.redactText(item.markdown), item.source, this.options.scope),
          item.source,
        );
      } catch (error) {
        this.summary.failures.push(redactSecrets(toCtxosError(error).message).text);
      }
    }
    if (this.pendingMemories.length >= MAX_BATCH_MEMORIES) await this.storeMemories(this.pendingMemories.splice(0));
  }

  private addNote(note: ImportedNote, isAuthoritative = false): void {
    const memory = convertNoteToMemory({ ...note, text: this.redactText(note.text) }, this.options.scope);
    if (isAuthoritative)
      this.reconciler.addNote(hashNormalizedText(memory.text), note.isExported ? undefined : note.source);
    this.addMemory(this.options.isStale?.(note) ? { ...memory, staleAfter: memory.updated } : memory, note.source);
  }

  private addMemory(memory: Memory, location: string): void {
    const key = hashNormalizedText(memory.text);
    if (memory.text.length > MAX_MEMORY_TEXT_LENGTH)
      this.summary.recordSkip({ what: `note over ${MAX_MEMORY_TEXT_LENGTH} characters`, where: location });
    else if (this.seenTextKeys.has(key)) this.summary.memories.known++;
    else this.pendingMemories.push(memory);
    this.seenTextKeys.add(key);
  }

  private addTurn(turn: ImportedTurn): void {
    const [conversation = '', id = '', speaker = '', title] = [
      turn.conversation,
      turn.id,
      turn.speaker,
      turn.title,
    ].map((field) => field && redactSecrets(field).text);
    this.summary.conversations.add(conversation);
    if (turn.isOffRecord) this.offRecordConversations.add(conversation);
    this.pendingTurns.push({ ...turn, conversation, id, speaker, title, text: this.redactText(turn.text) });
    this.pendingCharacterCount += turn.text.length;
    if (this.pendingTurns.length >= MAX_BATCH_TURNS || this.pendingCharacterCount >= MAX_BATCH_CHARACTERS)
      this.flushTurns();
  }

  private applyRewind({ conversation, ids }: ImportedRewind): void {
    if (this.options.dryRun) return;
    for (const archive of listExistingArchives(this.context.base)) deleteRewoundTurns(archive, conversation, ids);
  }

  flushTurns(): void {
    if (this.pendingTurns.length === 0) return;
    this.saveRecord();
    const archive = openArchive(this.context.base, this.options.scope);
    const { added, known, forgotten } = this.options.dryRun
      ? archive.classifyTurns(this.pendingTurns)
      : archive.add(this.record.id, this.pendingTurns);
    const { turns } = this.summary;
    turns.added += added.length;
    this.addedTurnCount += added.length;
    turns.known += known;
    turns.forgotten += forgotten;
    [this.pendingTurns, this.pendingCharacterCount] = [[], 0];
    const proposals = added.flatMap((turn) =>
      this.options.skipProposals || this.offRecordConversations.has(turn.conversation)
        ? []
        : extractProposals(turn, formatChatSource(turn)),
    );
    for (const proposal of proposals) {
      if (this.proposedTextKeys.size < MAX_PROPOSALS) this.proposedTextKeys.add(hashNormalizedText(proposal.text));
      if (this.proposedTextKeys.has(hashNormalizedText(proposal.text))) this.addNote(proposal);
      else this.summary.recordSkip({ what: `proposal beyond the first ${MAX_PROPOSALS} (its turn was kept)` });
    }
  }

  /** Writes complete memories. `blobs` maps the SHA-256 hash of each artifact to its bytes. */
  async storeMemories(memories: readonly Memory[], blobs?: ReadonlyMap<string, Buffer>): Promise<void> {
    if (memories.length === 0) return;
    const { memoryService, record, summary } = this;
    const { dryRun } = this.options;
    const newMemories = memories.filter(({ id }) => !memoryService.get(id));
    for (const { id, text } of newMemories) record.memories[id] = hashNormalizedText(text);
    this.saveRecord();
    // Memories from a store may have equal text but different types, anchors or history.
    const { written, skipped, redacted } = await memoryService.put(memories, {
      dryRun,
      keepRepeats: blobs !== undefined,
    });
    for (const { id } of newMemories) delete record.memories[id];
    summary.redacted += redacted.length;
    for (const { reason } of skipped) summary.memories[reason === 'forgotten' ? 'forgotten' : 'known']++;
    for (const memory of written) {
      record.memories[memory.id] = hashNormalizedText(memory.text);
      summary.memories.added++;
      const { status } = applyPolicy(memoryService.getStore(memory.scope).policy, memory);
      if (status === 'pending') summary.pending++;
      if (status === 'expired') summary.expired++;
    }
    const linkedMemories = dryRun ? [] : written.filter(({ file, supersedes }) => file || supersedes.length > 0);
    if (linkedMemories.length === 0) return;
    await memoryService.write('write', (writer) => {
      for (const memory of linkedMemories) {
        const bytes = memory.file && blobs?.get(memory.file.sha256);
        if (memory.file && bytes) writeBlob(memoryService, memory.file, bytes);
        updateBlobVisibility(memoryService, memory);
        writer.markSuperseded(memory);
      }
    });
  }

  private async reconcileNotes(): Promise<void> {
    const { memoryService, record, summary } = this;
    // A file that failed partway would seem to have lost its remaining notes.
    if (summary.failures.length > 0) return;
    const memoryChanges = this.reconciler.listChanges(memoryService, record);
    for (const { memory, changes } of memoryChanges.filter(({ memory, changes }) => changes.status !== memory.status)) {
      if (changes.status === 'superseded') {
        record.previousStatuses ??= {};
        record.previousStatuses[memory.id] = memory.status;
        summary.retired++;
      } else {
        record.restoredIds = [...(record.restoredIds ?? []), memory.id];
        summary.restored++;
      }
    }
    if (memoryChanges.length === 0 || this.options.dryRun) return;
    this.saveRecord();
    await memoryService.write('write', (writer) => {
      for (const { memory, changes } of memoryChanges) {
        const storedMemory = writer.findStored(memory.id);
        const { sources } = changes;
        if (storedMemory) writer.update(storedMemory, changes.status === memory.status ? { sources } : changes);
      }
    });
  }

  /** Writes the buffered turns and memories. */
  async flush(): Promise<void> {
    this.flushTurns();
    await this.storeMemories(this.pendingMemories.splice(0));
  }

  async finish(): Promise<void> {
    await this.flush();
    await this.reconcileNotes();
    if (this.options.dryRun) return;
    this.record.isFinished = true;
    if (!this.summary.hasChanges) return importLedger.remove(this.context.base, this.record);
    this.saveRecord();
    if (isOutsideProjects(this.context.base) && this.options.scope === 'base') return;
    await this.memoryService.recordAudit('import', [this.record.id]);
    if (this.addedTurnCount > 0)
      runWithLimitedHeapGrowth(() =>
        indexArchive(openArchive(this.context.base, this.options.scope), this.context.progress),
      );
    await refreshDerivedState(this.context, this.memoryService);
  }
}
