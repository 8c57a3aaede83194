import { isAbsolute, join } from 'node:path';
import { hashNormalizedText, type Memory, type MemoryService, type StoredMemory } from '../../memory/index.ts';
import { isWithin, toPosix } from '../../platform/index.ts';
import { type ImportRecord, importLedger } from '../ledger.ts';
import type { SourceEntry } from '../source/entry.ts';
import { IMPORT_AUTHOR } from './memory-conversion.ts';

interface MemoryChange {
  readonly memory: StoredMemory;
  readonly changes: Pick<Memory, 'status' | 'sources'>;
}

const getSourceLabel = (resource: string) => resource.replace(/:\d+$/, '');
const isLive = ({ status }: Memory) => status === 'active' || status === 'pending';
const isDocumentLabel = (label: string) => /(\.(mdc?|markdown|txt)|rules)$/i.test(label) && !label.startsWith('chat:');

/** Compares the notes of the Markdown files that an import read with the memories of their earlier imports. */
export class NoteReconciler {
  /** Maps the label of each file that was read to its end to its path. An included file has no path. */
  private readonly filePaths = new Map<string, string | undefined>();
  private readonly sourcesByTextKey = new Map<string, string[]>();
  /** True if every file of the source was read, so that a file that was not read no longer belongs to it. */
  isComplete = false;

  addFile({ label, fullPath }: SourceEntry): void {
    this.filePaths.set(label, fullPath);
  }

  addNote(textKey: string, source: string | undefined): void {
    const sources = this.sourcesByTextKey.getOrInsert(textKey, []);
    if (source === undefined) return;
    if (!sources.some((other) => getSourceLabel(other) === getSourceLabel(source))) sources.push(source);
    this.filePaths.getOrInsert(getSourceLabel(source), undefined);
  }

  /** Returns whether the import `record`, which stored a memory from `label`, read a file that this import covers. */
  private isCovered(label: string, record: ImportRecord | undefined, importPath: string, baseRoot: string): boolean {
    // The same import again also covers the files that were deleted, or are no longer included.
    if (record?.path === importPath && this.isComplete && !record.formats.includes('markdown'))
      return isDocumentLabel(label);
    const wasInBase = !record || isWithin(baseRoot, record.path) || isWithin(record.path, baseRoot);
    // Files inside and outside the base can have the same label.
    if (wasInBase) {
      const path = this.filePaths.get(label);
      return (
        this.filePaths.has(label) && (path ? path === toPosix(join(baseRoot, label)) : isWithin(baseRoot, importPath))
      );
    }
    const paths = [...this.filePaths.values()].filter((path) => path !== undefined);
    return paths.some((path) => isAbsolute(path) && isWithin(record.path, path) && path.endsWith(`/${label}`));
  }

  /**
   * Lists the memories to update. One is retired when no file states it any longer, and restored when a file does
   * again. A memory that was edited after its import is left alone.
   */
  listChanges(memoryService: MemoryService, { id, path, scope }: Omit<ImportRecord, 'version'>): MemoryChange[] {
    const { base } = memoryService.access;
    const records = importLedger.list(base).filter((record) => record.scope === scope);
    if (this.filePaths.size === 0 && !records.some((record) => record.id !== id && record.path === path)) return [];
    const recordsByMemoryId = new Map(
      records.flatMap((record) => Object.keys(record.memories).map((memoryId) => [memoryId, record])),
    );
    const retiredStatuses = new Map(records.flatMap((record) => Object.entries(record.previousStatuses ?? {})));
    return memoryService.list({ scope }).flatMap((memory): MemoryChange[] => {
      const [textKey, record] = [hashNormalizedText(memory.text), recordsByMemoryId.get(memory.id)];
      if (memory.author !== IMPORT_AUTHOR || (record ? record.memories[memory.id] !== textKey : scope === 'personal'))
        return [];
      const currentSources = this.sourcesByTextKey.get(textKey);
      if (currentSources?.length === 0) return [];
      const currentLabels = new Set(currentSources?.map(getSourceLabel));
      const otherSources = memory.sources.filter(({ resource }, index) => {
        const label = getSourceLabel(resource);
        // `record` describes only the first source. The others were added by later imports.
        const isCovered = index === 0 ? this.isCovered(label, record, path, base.root) : this.filePaths.has(label);
        return !currentLabels.has(label) && !isCovered;
      });
      if (!currentSources && otherSources.length === memory.sources.length) return [];
      const sources = [...otherSources, ...(currentSources ?? []).map((resource) => ({ resource }))];
      if (sources.length === 0)
        return isLive(memory) ? [{ memory, changes: { status: 'superseded', sources: memory.sources } }] : [];
      const previousStatus =
        memory.status === 'superseded' && !memory.supersededBy && currentSources && retiredStatuses.get(memory.id);
      if (previousStatus) return [{ memory, changes: { status: previousStatus, sources } }];
      const formatSources = (list: Memory['sources']) =>
        list
          .map(({ resource }) => resource)
          .sort()
          .join();
      const isChanged = isLive(memory) && formatSources(sources) !== formatSources(memory.sources);
      return isChanged ? [{ memory, changes: { status: memory.status, sources } }] : [];
    });
  }
}
