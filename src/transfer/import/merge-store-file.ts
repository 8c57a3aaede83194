// Merges a store file from a bundle into the base's own version.
import { GRAPH_FILE, withMapLock } from '../../map/index.ts';
import {
  openMemoryService,
  readArtifactBytes,
  refreshDigest,
  removeArtifact,
  type StoredMemory,
  toArtifact,
} from '../../memory/index.ts';
import { readIfExists } from '../../platform/index.ts';
import {
  backUpReplacedText,
  isUnmodifiedTemplate,
  mergeStoreMarkdown,
  parseOffsetTimestamp,
  parseStateFile,
  readFileMarker,
  readPersona,
  withCoreFilesLock,
} from '../../session/index.ts';
import { decodeText, MarkdownDocument, matchLineEndings, mergeLines } from '../../text/index.ts';
import { type Base, getStorePath, hasStore, type OperationContext, writeStoreFile } from '../../workspace/index.ts';
import { isMergeablePath, VersionHistory } from '../bundle/version-history.ts';
import { sanitizeForTransfer } from '../portable-files.ts';
import { IMPORT_AUTHOR } from './memory-conversion.ts';

const normalizeText = (text: string) => text.replaceAll('\r\n', '\n');

/** Returns undefined if the file is missing or is an unmodified template. */
export function readOwnStoreText(base: Base, path: string): string | undefined {
  const bytes = hasStore(base) ? readIfExists(getStorePath(base, path)) : undefined;
  return bytes && !isUnmodifiedTemplate(path, decodeText(bytes)) ? decodeText(bytes) : undefined;
}

const readUpdateTime = (text: string) =>
  parseOffsetTimestamp(readFileMarker(MarkdownDocument.fromText(text), 'updated') ?? '');

/** Returns the texts of `text` that `state.restore` can bring back, by section. */
function readSections(path: string, text: string): Record<string, string> {
  const document = MarkdownDocument.fromText(text);
  if (path === 'README.md') return { persona: readPersona(document).section };
  return /^STATE\.md$|^state\//.test(path) ? parseStateFile(document).sections : {};
}

/** In a conflict, the state with the later marker wins. For any other file, the base's own text does. */
function mergeTexts(base: Base, path: string, ancestor: string | undefined, ours: string, theirs: string) {
  // The graph's parser merges two versions of a record, as it does after a union merge in git.
  if (path === GRAPH_FILE)
    return { body: mergeLines(ancestor ?? '', ours, theirs, (conflict) => [...conflict.ours, ...conflict.theirs]) };
  const isTheirsNewer = (readUpdateTime(theirs) ?? 0) >= (readUpdateTime(ours) ?? Infinity);
  const [loser, winner] = isTheirsNewer ? [ours, theirs] : [theirs, ours];
  const { body, conflicts } = mergeStoreMarkdown(path, ancestor, loser, winner);
  const mergedSections = readSections(path, body);
  for (const source of conflicts.length > 0 ? [theirs, ours] : [ours])
    for (const [key, text] of Object.entries(readSections(path, source)))
      if (!mergedSections[key]?.includes(text)) backUpReplacedText(base, key, text);
  return { body, backupPath: conflicts.length > 0 ? backUpReplacedText(base, 'conflict', loser) : undefined };
}

/** Writes the merge of `theirs` into the file `path`, and returns a remark for the user. */
export function mergeStoreFile(
  base: Base,
  path: string,
  ancestor: string | undefined,
  theirs: string,
): Promise<string> {
  return withMapLock(base, () =>
    withCoreFilesLock(base, (save) => {
      const ownText = readOwnStoreText(base, path);
      // The digest in MEMORY.md is generated again after the import.
      const ours =
        ownText && path === 'MEMORY.md' ? decodeText(sanitizeForTransfer(path, Buffer.from(ownText)).bytes) : ownText;
      const { body, backupPath } =
        ours === undefined
          ? { body: theirs }
          : mergeTexts(base, path, ancestor && normalizeText(ancestor), normalizeText(ours), normalizeText(theirs));
      const text = matchLineEndings(body, ownText ?? theirs);
      if (path === GRAPH_FILE || path.startsWith('docs/')) writeStoreFile(base, path, text);
      else save(path, MarkdownDocument.fromText(text));
      return `Merged ${path}.${backupPath ? ` Both sides changed a part; the other version is in ${backupPath}` : ''}`;
    }),
  );
}

/**
 * An untrusted bundle's store files await review as artifacts. This merges each approved one that continues the base's
 * own file, or whose file the base lacks, and removes its artifact. Returns a remark for each.
 */
export async function mergeApprovedStoreFiles(
  context: OperationContext,
  approvedMemories: readonly StoredMemory[],
): Promise<string[]> {
  const { base } = context;
  const remarks: string[] = [];
  for (const memory of approvedMemories) {
    const { id, file, author, terms, sources } = memory;
    const hashes = sources.find((source) => Array.isArray(source.versions))?.versions as string[] | undefined;
    if (
      !file ||
      !hashes ||
      terms ||
      author !== IMPORT_AUTHOR ||
      !isMergeablePath(file.name) ||
      file.name.includes('..')
    )
      continue;
    const [history, memoryService] = [new VersionHistory(base), await openMemoryService(context)];
    const [ancestor, artifact] = [history.findAncestor(file.name, hashes), toArtifact(memoryService, memory)];
    const bytes = artifact && readArtifactBytes(memoryService, artifact);
    if (!bytes || (ancestor === undefined && readOwnStoreText(base, file.name) !== undefined)) continue;
    remarks.push(await mergeStoreFile(base, file.name, ancestor, decodeText(bytes)));
    history.add(file.name, decodeText(bytes));
    history.save();
    await memoryService.write('remove', (writer) => removeArtifact(writer, id));
    await refreshDigest(context, memoryService);
  }
  return remarks;
}
