import { posix } from 'node:path';
import { CtxosError, toCtxosError } from '../../platform/index.ts';
import { formatList } from '../../text/index.ts';
import { basicMemoryImporter } from '../importers/basic-memory.ts';
import { createSkippedItem, type Importer, type ImportFile, type ImportItem } from '../importers/importer.ts';
import { IMPORTERS } from '../importers/importer-registry.ts';
import { isMarkdownPath } from '../importers/notes.ts';
import { isReservedOkfPath } from '../importers/open-knowledge.ts';
import { isOpenCodeMessagePath, SQLITE_SIGNATURE } from '../importers/opencode.ts';
import { findRuleFileKind } from '../importers/rule-files.ts';
import { createNotUtf8Error, type ImportSource, readEntryHead, type SourceEntry } from '../source/entry.ts';
import { parseJsonHead } from '../source/json-head.ts';
import { findStoreDirectory, isCodeProject } from '../source/open-source.ts';

export interface PlannedFile {
  readonly entry: SourceEntry;
  readonly importer: Importer;
}

export interface ImportPlan {
  readonly files: PlannedFile[];
  /** An error message for each file that looks like context but cannot be read. */
  readonly unreadable: string[];
  readonly unrecognizedPaths: string[];
}

const DATA_FILE = /\.(jsonl?|ndjson|af|md|markdown|mdc|jsonl\.zst|db)$/i;
// These rule files belong to generated or sample projects.
const TEMPLATE_PATH = /\{\{|(^|\/)(_*fixtures_*|testdata|vendor|third[-_]party)\//;
const CREDENTIAL_FILE = /(^|\/)(\.?credentials|auth|oauth_creds)\.json$/;

function getUnreadableReason(entry: SourceEntry, head: string): string | undefined {
  if (head.startsWith(SQLITE_SIGNATURE) || /\.db$/i.test(entry.path)) return undefined;
  if (head.includes('\0') && (DATA_FILE.test(entry.path) || findRuleFileKind(entry)))
    return createNotUtf8Error().message;
  return undefined;
}

async function openImportFile(entry: SourceEntry): Promise<ImportFile> {
  const head = await readEntryHead(entry);
  return { ...entry, head, json: parseJsonHead(isMarkdownPath(entry.path) ? '' : head) };
}

/** Returns true for a file that is read as part of a store or another file, or that must never be read. */
const isExcluded = (entry: SourceEntry) =>
  findStoreDirectory(entry) !== undefined ||
  CREDENTIAL_FILE.test(entry.path) ||
  isOpenCodeMessagePath(entry.fullPath) ||
  /\.db-(wal|shm)$/.test(entry.path);

function selectCandidateImporters(entry: SourceEntry, source: ImportSource, isCode: boolean): readonly Importer[] {
  if (source.isSingleFile) return IMPORTERS;
  if (isExcluded(entry) || (isCode && TEMPLATE_PATH.test(entry.path))) return [];
  if (DATA_FILE.test(entry.path) && !(isCode && (entry.path.includes('/') || isMarkdownPath(entry.path))))
    return IMPORTERS;
  return IMPORTERS.filter(
    (importer) =>
      importer.isDetectedByPath && importer.canRead({ ...entry, head: '', json: parseJsonHead('') }, source),
  );
}

/**
 * Assigns an importer to each file. `format` forces that importer on unrecognised files of its file type. If
 * `isRepository` is true, Markdown with no marker of a memory format is documentation, and is not imported.
 */
export async function planImport(source: ImportSource, format?: string, isRepository = false): Promise<ImportPlan> {
  const plan: ImportPlan = { files: [], unreadable: [], unrecognizedPaths: [] };
  const forcedImporter = IMPORTERS.find(({ name }) => name === format);
  if (format && !forcedImporter) {
    throw new CtxosError('bad_input', `format is one of ${IMPORTERS.map(({ name }) => name).join(', ')}.`);
  }
  const isCode = isCodeProject(source.entries);
  const unrecognizedEntries: SourceEntry[] = [];
  for (const entry of source.entries) {
    const isForced =
      forcedImporter && (source.isSingleFile || (forcedImporter.name === 'markdown' && isMarkdownPath(entry.path)));
    const candidates = isForced ? [forcedImporter] : selectCandidateImporters(entry, source, isCode);
    if (candidates.length === 0) {
      if (!isCode && !isExcluded(entry) && !/(^|\/)\.[^/]*$/.test(entry.path)) plan.unrecognizedPaths.push(entry.path);
      continue;
    }
    const file = await openImportFile(entry).catch(
      (error) => void plan.unreadable.push(`${entry.label}: ${toCtxosError(error).message}`),
    );
    if (!file) continue;
    const unreadableReason = getUnreadableReason(entry, file.head);
    const canRead = (candidate: Importer) =>
      candidate.canRead(file, source) &&
      (!isRepository || candidate === forcedImporter || (candidate.hasDistinctiveMarker?.(file, source) ?? true));
    const importer = isForced ? forcedImporter : candidates.find(canRead);
    if (unreadableReason) plan.unreadable.push(`${entry.label}: ${unreadableReason}`);
    else if (importer && (!forcedImporter || importer === forcedImporter)) plan.files.push({ entry, importer });
    else unrecognizedEntries.push(entry);
  }
  // A Basic Memory note may have none of the format's distinctive syntax.
  const basicMemoryFiles = plan.files.filter(({ importer }) => importer === basicMemoryImporter);
  const basicMemoryDirectories = new Set(basicMemoryFiles.map(({ entry }) => posix.dirname(entry.path)));
  for (const entry of unrecognizedEntries) {
    if (isMarkdownPath(entry.path) && basicMemoryDirectories.has(posix.dirname(entry.path)))
      plan.files.push({ entry, importer: basicMemoryImporter });
    else if (/(^|\/)conversations(-\d+)?\.json$/.test(entry.path) && !forcedImporter && entry.size > 16) {
      plan.unreadable.push(`${entry.label}: It contains no conversations in a known format.`);
    } else if (!isReservedOkfPath(entry.path)) plan.unrecognizedPaths.push(entry.path);
  }
  return plan;
}

/** Explains why `source` yielded no items, with a hint. */
export function explainEmptyImport(source: ImportSource, plan: ImportPlan): string {
  if (plan.unreadable.length > 0) return plan.unreadable.slice(0, 3).join(' ');
  if (plan.unrecognizedPaths.some((path) => /(^|\/)manifest-[^/]*\.json$/.test(path))) {
    return "That manifest only links to the export's zips. Download them into one directory and import that directory.";
  }
  if (source.entries.every(({ size }) => size === 0)) return 'It is empty.';
  const names = plan.unrecognizedPaths.length > 0 ? plan.unrecognizedPaths : source.entries.map(({ path }) => path);
  const hint = plan.unrecognizedPaths.some(isMarkdownPath)
    ? 'To import plain Markdown as notes, add --format markdown.'
    : 'Any chat can be passed as JSON Lines of {conversation, id, speaker, time, text}; --help lists the formats.';
  return `No known format in ${formatList(names, 4)}. ${hint}`;
}

export interface ImportReadCallbacks {
  onBytes(count: number): void;
  /** Called when a file fails partway. Its earlier items are kept, and the other files are still read. */
  onFailure(message: string): void;
  /** Called before the first item of each file. */
  onFileStart?(file: PlannedFile): void;
  /** Called after the last item of each file that did not fail. */
  onFileEnd?(file: PlannedFile): void;
}

export async function* readPlannedItems(
  source: ImportSource,
  plan: ImportPlan,
  callbacks: ImportReadCallbacks,
): AsyncGenerator<ImportItem> {
  for (const plannedFile of plan.files) {
    const { entry, importer } = plannedFile;
    if (entry.linkTarget && plan.files.some((other) => other.entry.path === entry.linkTarget)) continue;
    callbacks.onFileStart?.(plannedFile);
    async function* readChunks() {
      for await (const chunk of entry.readChunks()) {
        callbacks.onBytes(chunk.length);
        yield chunk;
      }
    }
    try {
      let [isAccountedFor, firstSkipReason] = [false, ''];
      for await (const item of importer.read({ ...(await openImportFile(entry)), readChunks }, source)) {
        if (item.kind !== 'skipped' || item.isFile) isAccountedFor = true;
        else firstSkipReason ||= item.what;
        yield item;
      }
      const reason = firstSkipReason ? `file with nothing but: ${firstSkipReason}` : 'file with no turns or statements';
      if (!isAccountedFor) yield createSkippedItem(reason, entry.label, true);
      callbacks.onFileEnd?.(plannedFile);
    } catch (error) {
      callbacks.onFailure(`${entry.label}: ${toCtxosError(error).message}`);
    }
  }
}
