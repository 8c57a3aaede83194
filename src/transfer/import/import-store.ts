import { basename } from 'node:path';
import {
  createMemory,
  getBlobPaths,
  hashNormalizedText,
  isMemoryObjectPath,
  MANIFEST_FILE,
  MAX_ARTIFACT_BYTES,
  type Memory,
  POLICY_DOCUMENT_FILE,
  parseManifest,
  parseMemory,
  redactArtifactBytes,
  sanitizeMemory,
  type UsageTerms,
} from '../../memory/index.ts';
import { computeSha256, readIfExists, toCtxosError } from '../../platform/index.ts';
import { isUnmodifiedTemplate } from '../../session/index.ts';
import { decodeText, formatCount, redactSecrets } from '../../text/index.ts';
import { FEEDBACK_LOG_FILE, getStorePath, hasStore, SCORECARD_FILE, writeStoreFile } from '../../workspace/index.ts';
import { hashVersion, isMergeablePath, VersionHistory } from '../bundle/version-history.ts';
import { isPortableStoreFile, sanitizeForTransfer } from '../portable-files.ts';
import { parseSourceDocument } from '../source/markdown.ts';
import type { ImportSession } from './import-session.ts';
import { deriveMemoryId, IMPORT_AUTHOR, stripAttestations } from './memory-conversion.ts';
import { mergeStoreFile, readOwnStoreText } from './merge-store-file.ts';
import type { SourceStore } from './source-stores.ts';

const SETTINGS_FILES = [MANIFEST_FILE, POLICY_DOCUMENT_FILE, SCORECARD_FILE, FEEDBACK_LOG_FILE];

/** Returns the stricter of each term, so that passing a memory on never relaxes its terms. */
export function mergeStricterTerms(
  existingTerms: UsageTerms | undefined,
  newTerms: UsageTerms | undefined,
): UsageTerms | undefined {
  if (!existingTerms || !newTerms) return existingTerms ?? newTerms;
  const [earliestDeadline] = [existingTerms.retain_until, newTerms.retain_until]
    .flatMap((time) => time ?? [])
    .sort((a, b) => Date.parse(a) - Date.parse(b));
  const isAllowedByBoth = (key: 'update' | 'share') => existingTerms[key] !== false && newTerms[key] !== false;
  return {
    ...newTerms,
    ...existingTerms,
    update: isAllowedByBoth('update'),
    share: isAllowedByBoth('share'),
    ...(earliestDeadline && { retain_until: earliestDeadline }),
  };
}

/** An untrusted memory needs review, takes the import's scope, and can supersede only memories from its sender. */
function toUntrustedMemory(
  { memoryService, options }: ImportSession,
  { label, signer: from = label }: SourceStore,
  memory: Memory,
): Memory {
  const isFromSender = (id: string) => memoryService.get(id)?.sources.some((source) => source.sender === from);
  return {
    ...stripAttestations(memory),
    scope: options.scope,
    status: 'pending',
    // Approving a personal memory must not commit it to a team's repository.
    sensitivity: memory.scope === 'personal' && options.scope === 'base' ? 'sensitive' : memory.sensitivity,
    sources: [...memory.sources, { resource: label, sender: from }],
    supersedes: memory.supersedes.filter(isFromSender),
  };
}

function parseStoreObject(
  importSession: ImportSession,
  store: SourceStore,
  path: string,
  blobs: Map<string, Buffer>,
): Memory | string {
  const text = decodeText(store.files.get(path) ?? Buffer.of());
  const isPersonal = parseSourceDocument(text).meta['x-ctxos-scope'] === 'personal';
  const parsed = sanitizeMemory(
    parseMemory(text, { path, scope: isPersonal ? 'personal' : importSession.options.scope }),
  );
  importSession.summary.redacted += parsed.secrets;
  let memory: Memory = { ...parsed.memory, terms: mergeStricterTerms(parsed.memory.terms, store.terms) };
  if (memory.status === 'deleted' || memory.status === 'rejected') return `${memory.status} memory`;
  if (Date.parse(memory.terms?.retain_until ?? '') <= Date.now()) return 'memory that may no longer be retained';
  if (!store.isOwn(path)) {
    if (memory.status === 'superseded') return "superseded memory of someone else's";
    memory = toUntrustedMemory(importSession, store, memory);
  }
  if (!memory.file) return memory;
  if (memory.scope === 'personal') return 'artifact, which only a base can hold';
  const blobBytes = getBlobPaths(memory.file)
    .map((blob) => store.files.get(blob))
    .find(Boolean);
  if (!blobBytes || computeSha256(blobBytes) !== memory.file.sha256) return 'artifact whose file is missing or altered';
  const { bytes, secrets } = redactArtifactBytes(blobBytes);
  importSession.summary.redacted += secrets;
  blobs.set(computeSha256(bytes), bytes);
  return { ...memory, file: { ...memory.file, sha256: computeSha256(bytes), size: bytes.length } };
}

/** Returns whether the bundle `store` is a copy of this base, by a common version of a file or by its name. */
function isSameBase({ context, memoryService }: ImportSession, store: SourceStore, history: VersionHistory): boolean {
  const hasCommonVersion = [...(store.history ?? [])].some(([name, hashes]) =>
    history.listHashes(name).some((hash) => hashes.includes(hash)),
  );
  return hasCommonVersion || store.label === `bundle ${memoryService.policy.name ?? basename(context.base.mainRoot)}`;
}

/**
 * A trusted file is written to its path if that is unused, and merged if it is from a copy of this base. Any other becomes
 * an artifact, pending if untrusted.
 */
async function importStoreFile(
  importSession: ImportSession,
  store: SourceStore,
  path: string,
  { isNewStore, isCopy, history }: { isNewStore: boolean; isCopy: boolean; history: VersionHistory },
  blobs: Map<string, Buffer>,
): Promise<Memory[]> {
  const {
    summary,
    record,
    options,
    context: { base },
  } = importSession;
  const { bytes, secrets } = sanitizeForTransfer(path, store.files.get(path) ?? Buffer.of());
  summary.redacted += secrets;
  const isOwn = store.isOwn(path);
  const existingBytes = hasStore(base) ? readIfExists(getStorePath(base, path)) : undefined;
  const isSetting = SETTINGS_FILES.includes(path);
  const isSame =
    existingBytes &&
    decodeText(sanitizeForTransfer(path, existingBytes).bytes).trim() === decodeText(bytes).trim() &&
    !bytes.includes(0);
  const isMergeable = store.history !== undefined && !store.terms && isMergeablePath(path);
  const versions = [...(store.history?.get(path) ?? [])];
  const isMerged = isMergeable && existingBytes && history.listHashes(path).includes(hashVersion(decodeText(bytes)));
  const canMerge = isMergeable && isOwn && (isCopy || readOwnStoreText(base, path) === undefined);
  const ancestor = history.findAncestor(path, versions);
  if (canMerge && options.scope === 'base') history.add(path, decodeText(bytes));
  if (options.scope === 'personal')
    summary.recordSkip({ what: "store's file, which only a base can hold", where: path });
  else if (isSame || isMerged || existingBytes?.equals(bytes)) summary.files.known++;
  else if (isOwn && !store.terms && !existingBytes && (isNewStore || !isSetting)) {
    if (path === MANIFEST_FILE)
      importSession.memoryService.getStore('base').policy = parseManifest(decodeText(bytes), `${store.label}/${path}`);
    record.files[path] = computeSha256(bytes);
    summary.files.added++;
    importSession.saveRecord();
    if (!options.dryRun) writeStoreFile(base, path, bytes);
  } else if (isSetting)
    summary.recordSkip({ what: "other store's policy or record, since this base has its own", where: path });
  else if (isUnmodifiedTemplate(path, decodeText(bytes))) summary.files.known++;
  else if (canMerge) {
    summary.files.added++;
    summary.remarks.push(
      options.dryRun ? `Would merge ${path}.` : await mergeStoreFile(base, path, ancestor, decodeText(bytes)),
    );
  } else if (bytes.length > MAX_ARTIFACT_BYTES)
    summary.recordSkip({ what: 'file too large for an artifact', where: path });
  else {
    const file = { name: redactSecrets(path).text, sha256: computeSha256(bytes), size: bytes.length };
    blobs.set(file.sha256, bytes);
    const [id, text] = [deriveMemoryId(path, file.sha256), `${path} of ${store.label}`];
    const provenanceFields = {
      author: IMPORT_AUTHOR,
      sources: [{ resource: store.label, ...(isMergeable && { versions }) }],
      terms: store.terms,
    };
    return [
      createMemory({ id, type: 'artifact', text, file, status: isOwn ? 'active' : 'pending', ...provenanceFields }),
    ];
  }
  return [];
}

/** Imports a bundle or another base's store. Existing data changes only by a merge with a copy of this base. */
export async function importSourceStore(importSession: ImportSession, store: SourceStore): Promise<void> {
  const { summary, memoryService } = importSession;
  const isNewStore = !hasStore(importSession.context.base);
  const history = new VersionHistory(importSession.context.base);
  const isCopy = isSameBase(importSession, store, history);
  const blobs = new Map<string, Buffer>();
  const memories: Memory[] = [];
  summary.formats[store.format] = (summary.formats[store.format] ?? 0) + store.files.size;
  summary.remarks.push(...store.remarks);
  for (const path of store.files.keys()) {
    try {
      if (isPortableStoreFile(path))
        memories.push(...(await importStoreFile(importSession, store, path, { isNewStore, isCopy, history }, blobs)));
      if (!isMemoryObjectPath(path)) continue;
      const object = parseStoreObject(importSession, store, path, blobs);
      if (typeof object === 'string') summary.recordSkip({ what: object });
      else memories.push(object);
    } catch (error) {
      summary.failures.push(redactSecrets(`${store.label}: ${toCtxosError(error).message}`).text);
    }
  }
  // A memory is replaced only if the sender's version descends from the text that is stored here.
  const editedMemories = memories.filter(({ id, text, status }) => {
    const stored = memoryService.get(id);
    const isTrustedEdit = stored && stored.text !== text && status !== 'pending' && stored.terms?.update !== false;
    return (
      isTrustedEdit &&
      !history.listHashes(id).includes(hashVersion(text)) &&
      store.history?.get(id)?.includes(hashVersion(stored.text))
    );
  });
  if (editedMemories.length > 0) {
    const { written } = await memoryService.put(editedMemories, {
      replace: true,
      dryRun: importSession.options.dryRun,
    });
    summary.remarks.push(`Updated ${formatCount(written.length, 'memory', 'memories')} that the other machine edited.`);
  }
  const differingCount = memories.filter(
    ({ id, text }) => hashNormalizedText(memoryService.get(id)?.text ?? text) !== hashNormalizedText(text),
  ).length;
  if (differingCount > 0)
    summary.remarks.push(
      `Kept your text of ${formatCount(differingCount, 'memory', 'memories')} whose imported text differs.`,
    );
  await importSession.storeMemories(memories, blobs);
  if (!store.history || importSession.options.dryRun || importSession.options.scope !== 'base') return;
  for (const { id, text } of memories) if (memoryService.get(id)?.text === text) history.add(id, text);
  history.save();
}
