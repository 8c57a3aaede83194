import { rmSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { computeSha256, getHomePath, listFilesRecursive, retryOnCacheCorruption } from '../platform/index.ts';
import { splitLines, tokenizeText, transformTextBytes } from '../text/index.ts';
import {
  BACKUP_KINDS,
  type Base,
  defineFileErasable,
  defineRetainedFiles,
  type Erasable,
  type ErasureMatch,
  eraseColumns,
  eraseLines,
  eraseWithFrontMatter,
  eraseYaml,
  FEEDBACK_LOG_FILE,
  FEEDBACK_LOG_TEMPLATE,
  FieldEraser,
  fileMatchesErasure,
  getBackupPath,
  getStorePath,
  isMarkerComment,
  LAST_MANIFEST_FILE,
  listAbsolutePaths,
  listStoreFiles,
  removeFeedback,
  removeStoreFile,
  SCORECARD_FILE,
  SCORECARD_TEMPLATE,
  type TextEraser,
  toStructuralColumns,
  type ValueEraser,
} from '../workspace/index.ts';
import { listExistingArchives } from './archive/archive.ts';
import { getBlobPaths, readArtifactBytes, toArtifact, updateBlobVisibility, writeBlob } from './artifacts.ts';
import { getReadVersionsDirectory } from './edit-versions.ts';
import { ARTIFACTS_DIRECTORY, MANIFEST_FILE, OBJECTS_DIRECTORY, POLICY_DOCUMENT_FILE } from './layout.ts';
import { refreshDerivedState } from './maintenance.ts';
import type { ArtifactBlob } from './memory.ts';
import { readRouting, writeRouting } from './recall/routing.ts';
import { SegmentCache } from './recall/segment-cache.ts';
import { purgeArchiveIndex } from './recall/turn-source.ts';
import { type MemoryService, openMemoryService } from './service.ts';
import { TYPE_TEMPLATES } from './type-templates.ts';

/** The structural keys of a memory, in its front matter and in the hub's format. Keys that a user adds are free text. */
const STRUCTURAL_KEY_PATTERN =
  /^(x-ctxos-.*|id|type|status|generated|verified|superseded(_by|By)|supersedes|stale(_after|After)|sensitivity|owner|author|created|updated|expires|anchors|terms|file)$/;
const MANIFEST_TEXT_KEY_PATTERN =
  /^(name|goal|source_runtime|target_runtime|primary_actor|workflows|artifact_types|constraints)$/;
/** The date and kind at the start of a feedback entry. */
const FEEDBACK_PREFIX_PATTERN = /^(\s*[-*+]\s+\d{4}-\d\d-\d\d\s+[a-z-]+)/im;

export const eraseMemoryValue: ValueEraser = (value, [key = '', nestedKey], fields) => {
  if (!/^(x-ctxos-)?file$/.test(key) || nestedKey !== 'name') {
    return STRUCTURAL_KEY_PATTERN.test(key) ? value : fields.erase(value);
  }
  // The extension of an artifact's name is part of its blob's path.
  const extension = extname(value);
  const erasedName = fields.erase(value);
  return erasedName.endsWith(extension) ? erasedName : erasedName + extension;
};

const listPersonalFiles = (isSelected: (path: string) => boolean) =>
  listFilesRecursive(getHomePath('vault')).flatMap((path) => (isSelected(path) ? getHomePath('vault', path) : []));

/** Lists the selected files of the base's store, of its backups and of the personal store. */
export const listMemoryStoreFiles = (base: Base, isSelected: (path: string) => boolean) => [
  ...listStoreFiles(base, isSelected),
  ...listPersonalFiles(isSelected),
];

const isBlobPath = (path: string) =>
  path.startsWith(`${ARTIFACTS_DIRECTORY}/`) && /^[0-9a-f]{64}\./.test(basename(path));

/** Deletes the blob `file` and its backups, unless an artifact still refers to it. */
export function removeUnusedBlob(memoryService: MemoryService, file: ArtifactBlob): void {
  const { base } = memoryService.access;
  if (memoryService.getStore('base').catalog.findByBlobHash(file.sha256).length > 0) return;
  for (const path of getBlobPaths(file)) {
    removeStoreFile(base, path);
    for (const kind of BACKUP_KINDS) rmSync(getBackupPath(base, kind, path), { force: true });
  }
}

/** A blob is named by its hash, so an erased artifact is stored as a new blob. Binary artifacts cannot be edited. */
const artifacts: Erasable = {
  name: 'artifacts',
  listFiles: (base) => listStoreFiles(base, isBlobPath),
  async erase(context, erasure) {
    const { base } = context;
    const blobPaths = listStoreFiles(base, isBlobPath).filter((path) => fileMatchesErasure(path, erasure));
    if (blobPaths.length === 0) return [];
    const memoryService = await openMemoryService(context);
    const matches: ErasureMatch[] = [];
    const listReplacements = () =>
      memoryService.stores
        .flatMap(({ catalog }) => catalog.listArtifactRecords())
        .flatMap((record) => {
          const artifact = toArtifact(memoryService, record);
          const bytes = artifact && readArtifactBytes(memoryService, artifact);
          if (!record.file || !bytes || bytes.includes(0)) return [];
          const fields = new FieldEraser(erasure);
          const erasedBytes = transformTextBytes(bytes, (text) => fields.erase(text));
          matches.push(...fields.toMatches(getStorePath(base, artifact.path)));
          return erasedBytes.equals(bytes) ? [] : { record, oldFile: record.file, erasedBytes };
        });
    // No artifact refers to a blob in these backups.
    const orphanPaths = (['lost', 'removed'] as const)
      .flatMap((kind) => listAbsolutePaths(getBackupPath(base, kind, ARTIFACTS_DIRECTORY)))
      .filter((path) => blobPaths.includes(path));
    if (erasure.dryRun) listReplacements();
    else {
      await memoryService.write('forget', (writer) => {
        for (const { record, oldFile, erasedBytes } of listReplacements()) {
          const file = { ...oldFile, sha256: computeSha256(erasedBytes), size: erasedBytes.length };
          writeBlob(memoryService, file, erasedBytes);
          updateBlobVisibility(memoryService, writer.saveUnchecked({ ...record, file }, record.fromRepository));
          removeUnusedBlob(memoryService, oldFile);
        }
      });
      for (const path of orphanPaths) rmSync(path, { force: true });
    }
    return [...matches, ...orphanPaths.map((path) => ({ path, lines: ['(the whole file)'] }))];
  },
};

/** Retains the blocks that ctxos generates between `<!-- ctxos ... -->` markers, the headings, and `template`. */
const createGeneratedFileEraser =
  (template = ''): TextEraser =>
  (text, fields) => {
    const templateLines = new Set(splitLines(template));
    let isGenerated = false;
    return eraseLines(text, fields, (line) => {
      if (isMarkerComment(line)) isGenerated = !line.endsWith(' end -->');
      if (isGenerated || isMarkerComment(line) || templateLines.has(line)) return 'structure';
      return line.startsWith('#') ? 'heading' : undefined;
    });
  };

const eraseFeedbackLog: TextEraser = (text, fields) => {
  const header = text.startsWith(FEEDBACK_LOG_TEMPLATE) ? FEEDBACK_LOG_TEMPLATE : '';
  // `split` puts the captured prefixes at the odd indexes.
  const parts = text.slice(header.length).split(FEEDBACK_PREFIX_PATTERN);
  const eraseNotes = (notes: string) =>
    eraseLines(notes, fields, (line) => (isMarkerComment(line) ? 'structure' : undefined));
  return header + parts.map((part, index) => (index % 2 === 1 ? part : eraseNotes(part))).join('');
};

/** A query that cited a memory, and an alias that `tune` learned from it, can reveal the memory's text. */
const recallFeedback: Erasable = {
  name: 'feedback lines',
  erase({ base }, { ids, phrases, dryRun }) {
    const feedbackLines: string[] = [];
    removeFeedback(
      base,
      (entry) => {
        const isErased = entry.citations.some((id) => ids.includes(id.replace(/:[\d-]+$/, '')) || ids.includes(id));
        if (isErased) feedbackLines.push([entry.day, entry.kind, entry.query, entry.note].filter(Boolean).join(' '));
        return isErased;
      },
      dryRun,
    );
    const routing = readRouting(base);
    const erasedTerms = new Set(phrases.flatMap(tokenizeText));
    const { erased: erasedAliases = [], remaining: remainingAliases = [] } = Object.groupBy(
      Object.entries(routing.aliases),
      (alias) => (tokenizeText(alias.join(' ')).some((term) => erasedTerms.has(term)) ? 'erased' : 'remaining'),
    );
    const { erased: erasedAssociations = [], remaining: associations = [] } = Object.groupBy(
      routing.associations,
      ({ query, citation }) =>
        ids.some((id) => citation.startsWith(id)) ||
        tokenizeText(`${query} ${citation}`).some((term) => erasedTerms.has(term))
          ? 'erased'
          : 'remaining',
    );
    const routingLines = [...erasedAliases, ...erasedAssociations.map(Object.values)].map((pair) => pair.join(' → '));
    if (!dryRun && routingLines.length > 0) {
      writeRouting(base, { ...routing, aliases: Object.fromEntries(remainingAliases), associations });
    }
    return [
      { path: join(base.storeDir, FEEDBACK_LOG_FILE), lines: feedbackLines },
      { path: join(base.sharedDir, 'routing.json'), lines: routingLines },
    ].filter(({ lines }) => lines.length > 0);
  },
};

/** The stores that memory's indexes and the digest are derived from. */
export const memoryErasables: readonly Erasable[] = [
  artifacts,
  defineFileErasable({
    name: 'memories',
    lock: 'memory',
    listFiles: (base) =>
      listMemoryStoreFiles(base, (path) => path.startsWith(`${OBJECTS_DIRECTORY}/`) && /\.md$/i.test(path)),
    eraseContent: (text, fields) =>
      Object.values(TYPE_TEMPLATES).includes(text) ? text : eraseWithFrontMatter(text, fields, eraseMemoryValue),
  }),
  defineFileErasable({
    name: 'manifest',
    lock: 'memory',
    listFiles: (base) => [
      ...listMemoryStoreFiles(base, (path) => path === MANIFEST_FILE),
      ...[base.sharedDir, getHomePath()].map((directory) => join(directory, LAST_MANIFEST_FILE)),
    ],
    eraseContent: (text, fields) =>
      eraseYaml(text, fields, (value, [key = '']) =>
        MANIFEST_TEXT_KEY_PATTERN.test(key) ? fields.erase(value) : fields.retain('setting', value),
      ),
  }),
  defineFileErasable({
    name: 'policy document',
    listFiles: (base) => listStoreFiles(base, (path) => path === POLICY_DOCUMENT_FILE),
    eraseContent: createGeneratedFileEraser(),
  }),
  defineFileErasable({
    name: 'scorecard',
    listFiles: (base) => listStoreFiles(base, (path) => path === SCORECARD_FILE),
    eraseContent: createGeneratedFileEraser(SCORECARD_TEMPLATE),
  }),
  recallFeedback,
  defineFileErasable({
    name: 'feedback log',
    listFiles: (base) => listStoreFiles(base, (path) => path === FEEDBACK_LOG_FILE),
    eraseContent: eraseFeedbackLog,
  }),
  defineRetainedFiles('store settings', 'setting', (base) => [
    ...listMemoryStoreFiles(base, (path) => /(^|\/)\.git(ignore|attributes)$|^mcp\.local\.json$/.test(path)),
    join(base.sharedDir, 'routing.json'),
  ]),
  defineRetainedFiles('read versions', 'structure', (base) => listAbsolutePaths(getReadVersionsDirectory(base))),
  defineRetainedFiles('forgotten hashes', 'structure', ({ sharedDir }) =>
    [sharedDir, getHomePath()].map((directory) => join(directory, 'forgotten-memories.txt')),
  ),
  {
    // The counters are named by event, and matching chat turns are deleted whole by `eraseTurns`.
    name: 'counters and chat archives',
    erase: ({ base }, erasure) => [
      ...eraseColumns(join(base.sharedDir, 'flywheel.db'), erasure, toStructuralColumns('tallies.name')),
      ...listExistingArchives(base).flatMap(({ path }) => eraseColumns(path, erasure, toStructuralColumns('turns.id'))),
    ],
  },
];

/** Rebuilds the digest and purges the indexes. It must follow the stores that they are derived from. */
export const memoryIndexErasable: Erasable = {
  name: 'memory indexes',
  async erase(context, { phrases, dryRun }) {
    if (dryRun) return [];
    const { base } = context;
    const memoryService = await openMemoryService(context);
    // The end of a retention period has no phrases, and is handled during a refresh.
    if (phrases.length > 0) await refreshDerivedState(context, memoryService);
    await retryOnCacheCorruption(async () => {
      for (const { catalog } of (await openMemoryService(context)).stores) catalog.purge();
      for (const directory of [base.cacheDir, getHomePath('cache', 'personal')]) {
        for (const name of ['memories', 'documents'] as const) SegmentCache.open(directory, name).purge();
      }
      listExistingArchives(base).forEach(purgeArchiveIndex);
    });
    return [];
  },
};
