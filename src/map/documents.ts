import { statSync } from 'node:fs';
import { posix } from 'node:path';
import {
  assertSupportedVersion,
  CtxosError,
  createCache,
  getStatFingerprint,
  listFilesRecursive,
  toCtxosError,
} from '../platform/index.ts';
import {
  type FrontMatter,
  findClosestName,
  findTitle,
  formatFrontMatter,
  formatList,
  matchLineEndings,
  parseFrontMatter,
  readText,
  truncateText,
  updateFrontMatter,
} from '../text/index.ts';
import { type Base, getStorePath, hasStore } from '../workspace/index.ts';
import { compareCodeUnits } from './records.ts';

export const DOCUMENT_KINDS = ['proposal', 'audit', 'decision', 'rule', 'note'] as const;
export const DOCUMENT_STATUSES = ['draft', 'accepted', 'done', 'rejected', 'superseded'] as const;
const MAX_DOCUMENT_BYTES = 2 ** 20;
/** In UTF-16 code units. Each takes at most 3 bytes in UTF-8, so the body fits in `MAX_DOCUMENT_BYTES`. */
export const MAX_DOCUMENT_BODY_LENGTH = 300_000;
const MAX_CACHED_DOCUMENTS = 10_000;
const FORMAT_VERSION = 1;

interface DocumentFields {
  readonly kind: string;
  readonly title: string;
  readonly status: string;
  /** Block ids. A manually written file can also contain block names. */
  readonly blocks: readonly string[];
  /** Files, directories, globs and symbols. */
  readonly about: readonly string[];
  readonly body: string;
}

export type DocumentChanges = { [Field in keyof DocumentFields]?: DocumentFields[Field] | undefined };

export interface MapDocument extends DocumentFields {
  /** Its path under docs/, without `.md`. */
  readonly id: string;
  /** Relative to the store. */
  readonly file: string;
  readonly source: string;
  /** The read or parse error, if any. A document that has one is never rewritten. */
  readonly problem?: string;
}

export const getDefaultDocumentStatus = (kind: string) =>
  kind === 'rule' || kind === 'decision' ? 'accepted' : 'draft';

const toStringList = (value: unknown) => [value ?? []].flat().map(String);
const normalizeKeyword = (value: unknown) => (typeof value === 'string' ? value.trim().toLowerCase() : undefined);

function parseValidFrontMatter(source: string, file: string): FrontMatter {
  const frontMatter = parseFrontMatter(source);
  const { document, error } = frontMatter;
  if (error) throw new CtxosError('damaged_file', `The front matter of ${file} is not valid (${error}). Repair it.`);
  assertSupportedVersion(file, Number(document.get('format') ?? FORMAT_VERSION) || FORMAT_VERSION, FORMAT_VERSION);
  return frontMatter;
}

export function parseMapDocument(file: string, source: string): MapDocument {
  const id = file.replace(/^docs\/|\.md$/gi, '');
  const { document, body } = parseValidFrontMatter(source, file);
  const fields = document.toJS() ?? {};
  // `kind` defaults to the singular of the directory name: docs/rules/money.md is a rule.
  const kind =
    normalizeKeyword(fields.kind) ?? DOCUMENT_KINDS.find((name) => id.toLowerCase().startsWith(`${name}s/`)) ?? 'note';
  const title = String(fields.title ?? findTitle(body) ?? posix.basename(id)).trim();
  const status = normalizeKeyword(fields.status) ?? getDefaultDocumentStatus(kind);
  return {
    id,
    file,
    source,
    kind,
    title,
    status,
    blocks: toStringList(fields.blocks),
    about: toStringList(fields.about),
    body,
  };
}

/** Returns `source` with `changes` applied. Other fields, comments and line endings are preserved. */
export function applyDocumentChanges(file: string, source: string, changes: DocumentChanges): string {
  const { document, body } = parseValidFrontMatter(source, file);
  const { body: newBody, ...fields } = changes;
  const entries = Object.entries({ format: FORMAT_VERSION, ...fields })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name, Array.isArray(value) && value.length === 0 ? undefined : value]);
  const frontMatter = matchLineEndings(
    formatFrontMatter(updateFrontMatter(document, Object.fromEntries(entries))),
    source,
  );
  return frontMatter + (newBody === undefined ? body : matchLineEndings(`${newBody.trim()}\n`, source));
}

const documentCache = createCache<{ statFingerprint: string; document: MapDocument }>(MAX_CACHED_DOCUMENTS);

function readDocument(base: Base, file: string): MapDocument {
  try {
    const path = getStorePath(base, file);
    const stats = statSync(path);
    if (stats.size > MAX_DOCUMENT_BYTES)
      throw new CtxosError('too_large', `${file} exceeds the 1 MB limit. Split it into several documents.`);
    const [statFingerprint, cached] = [getStatFingerprint(stats), documentCache.get(path)];
    if (statFingerprint && cached?.statFingerprint === statFingerprint) return cached.document;
    const document = parseMapDocument(file, readText(path) ?? '');
    documentCache.set(path, { statFingerprint, document });
    return document;
  } catch (error) {
    return { ...parseMapDocument(file, ''), status: 'unreadable', problem: toCtxosError(error).message };
  }
}

export function listDocuments(base: Base): MapDocument[] {
  if (!hasStore(base)) return [];
  return listFilesRecursive(getStorePath(base, 'docs'))
    .filter((path) => /\.md$/i.test(path))
    .sort(compareCodeUnits)
    .map((path) => readDocument(base, `docs/${path}`));
}

/** Finds a document by id, path or title. Throws if there is no unique match. */
export function findDocument(base: Base, idOrTitle: string): MapDocument {
  const allDocuments = listDocuments(base);
  const requestedId = idOrTitle.replace(/^(\.agent-context\/)?docs\/|\.md$/g, '');
  const idMatches = allDocuments.filter(({ id }) => id === requestedId);
  const matches =
    idMatches.length > 0
      ? idMatches
      : allDocuments.filter(({ title }) => title.toLowerCase() === idOrTitle.toLowerCase());
  const getIds = (documents: MapDocument[]) => documents.map(({ id }) => id);
  if (matches.length > 1)
    throw new CtxosError(
      'ambiguous',
      `Document ${truncateText(idOrTitle, 80)} is ambiguous. Matches: ${formatList(getIds(matches), 5)}.`,
    );
  if (matches[0]) return matches[0];
  const suggestion = findClosestName(truncateText(requestedId, 200), getIds(allDocuments));
  throw new CtxosError(
    'not_found',
    `Document ${truncateText(idOrTitle, 80)} was not found. ${suggestion ? `Did you mean ${suggestion}?` : 'doc.list lists them.'}`,
  );
}

/** Derives a path from `title` that is unused even on a case-insensitive file system. */
export function findUnusedDocumentPath(base: Base, title: string): string {
  const words =
    title
      .normalize('NFC')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const slug = [...words.slice(0, 6).join('-')].slice(0, 48).join('').replace(/-$/, '');
  // Windows reserves these names, with any extension.
  const stem = /^(|con|prn|aux|nul|com\d|lpt\d)$/.test(slug) ? `doc${slug && `-${slug}`}` : slug;
  const usedIds = new Set(listDocuments(base).map(({ id }) => id.toLowerCase()));
  let id = stem;
  for (let suffix = 2; usedIds.has(id); suffix++) id = `${stem}-${suffix}`;
  return `docs/${id}.md`;
}
