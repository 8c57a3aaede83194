import type { Document } from 'yaml';
import * as z from 'zod';
import { parseAnchor } from '../anchors/index.ts';
import { assertSupportedVersion, CtxosError } from '../platform/index.ts';
import { formatFrontMatter, matchLineEndings, parseFrontMatter, updateFrontMatter } from '../text/index.ts';
import { findConflictMarkerLine } from './conflict-markers.ts';
import { deriveIdFromPath, getSharedMemoryPath, inferTypeFromPath } from './layout.ts';
import {
  createMemory,
  DEFAULT_CONFIDENCE,
  MEMORY_ID_PATTERN,
  MEMORY_STATUSES,
  type Memory,
  type MemoryScope,
  type MemoryStatus,
  SENSITIVITIES,
  type Sensitivity,
} from './memory.ts';
import { formatPlainFrontMatter } from './plain-yaml.ts';

const FORMAT_VERSION = 1;

const scalarSchema = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const keywordSchema = scalarSchema.transform((text) => text.trim().toLowerCase());
const flagSchema = keywordSchema.transform((text) => /^(true|yes|y|on|1)$/.test(text));
const timestampSchema = scalarSchema.refine(
  (text) => !Number.isNaN(Date.parse(text)),
  'expected a time such as 2026-03-01T09:00:00Z',
);
/** `Date.parse` would read `01/02/2030` as January and `30` as a year, so a date starts with its year or names its month. */
const UNAMBIGUOUS_DATE_PATTERN =
  /^\d{4}([-/.])\d\d?\1\d|^(?=.*\b\d{4}\b).*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const expirySchema = scalarSchema.refine(
  (text) => UNAMBIGUOUS_DATE_PATTERN.test(text) && !Number.isNaN(Date.parse(text)),
  'expected a date such as 2030-03-01',
);
const createListSchema = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
const anchorSchema = z.union([
  z.string().transform(parseAnchor),
  z.object({
    path: scalarSchema,
    symbol: scalarSchema.optional(),
    hash: scalarSchema.optional(),
    base: scalarSchema.optional(),
  }),
]);

const frontMatterSchema = z
  .object({
    type: scalarSchema,
    title: scalarSchema,
    tags: createListSchema(scalarSchema),
    status: keywordSchema,
    generated: z.object({ by: scalarSchema, at: timestampSchema.optional() }),
    verified: createListSchema(z.looseObject({ by: scalarSchema, at: timestampSchema })),
    sources: createListSchema(
      z.union([z.string().transform((resource) => ({ resource })), z.looseObject({ resource: scalarSchema })]),
    ),
    stale_after: scalarSchema,
    superseded_by: scalarSchema,
    // People write these three without the prefix. They are saved under the prefixed keys.
    expires: z.preprocess(
      (value) => (/^(never|forever|none|false)$/i.test(String(value)) ? undefined : value),
      expirySchema.optional(),
    ),
    sensitivity: keywordSchema,
    pinned: flagSchema,
    'x-ctxos-format': z.number(),
    'x-ctxos-id': z.string().regex(MEMORY_ID_PATTERN, 'expected an id such as m_3kq9x2ab'),
    'x-ctxos-state': keywordSchema.pipe(z.enum(['provisional', 'superseded', 'rejected', 'deleted'])),
    'x-ctxos-was': z.enum(MEMORY_STATUSES),
    'x-ctxos-owner': scalarSchema,
    'x-ctxos-scope': scalarSchema,
    'x-ctxos-sensitivity': keywordSchema,
    'x-ctxos-confidence': z.number().min(0).max(1),
    'x-ctxos-pinned': flagSchema,
    'x-ctxos-created': timestampSchema,
    'x-ctxos-expires': expirySchema,
    'x-ctxos-about': createListSchema(anchorSchema),
    'x-ctxos-supersedes': createListSchema(scalarSchema),
    'x-ctxos-file': z.object({
      name: scalarSchema,
      sha256: z.string().regex(/^[0-9a-f]{64}$/),
      size: z.number(),
      memories: createListSchema(scalarSchema).optional(),
    }),
    'x-ctxos-terms': z
      .looseObject({ update: z.boolean(), share: z.boolean(), retain_until: timestampSchema, from: scalarSchema })
      .partial(),
  })
  .partial();
type MemoryFrontMatter = z.output<typeof frontMatterSchema>;

const EXPIRY_KEY_PATTERN = /^(expires?|expiry|expiration)([ _-]?(at|on|date))?$|^valid[ _-]?until$/;

const isKnownKey = (key: string) => Object.hasOwn(frontMatterSchema.shape, key);

/** Maps a known key in any letter case, or a synonym of `expires`, to its canonical form. */
function normalizeKey(key: string): string {
  const lowerCaseKey = key.trim().toLowerCase();
  if (EXPIRY_KEY_PATTERN.test(lowerCaseKey)) return 'expires';
  return isKnownKey(lowerCaseKey) ? lowerCaseKey : key;
}

/** Returns the stricter of the two keys. To fail safe, an unknown value such as "secret" is `sensitive`. */
function parseSensitivity(fields: MemoryFrontMatter): Sensitivity {
  const levels = [fields['x-ctxos-sensitivity'], fields.sensitivity]
    .filter((value) => value !== undefined)
    .map((value) => SENSITIVITIES.find((level) => level === value) ?? 'sensitive');
  return SENSITIVITIES.findLast((level) => levels.includes(level)) ?? 'internal';
}

/** Returns the earlier of the two keys. */
function parseExpiry(fields: MemoryFrontMatter): string | undefined {
  return [fields['x-ctxos-expires'], fields.expires]
    .filter((time) => time !== undefined)
    .sort((a, b) => Date.parse(a) - Date.parse(b))[0];
}

const isAbsent = (value: unknown) =>
  value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);

function splitFrontMatter(text: string, path: string): { document: Document; body: string } {
  const { document, body, error, isUnclosed } = parseFrontMatter(text.replace(/\r\n?/g, '\n'));
  const cause = isUnclosed ? 'its closing --- is missing' : error;
  if (cause) throw new CtxosError('damaged_file', `${path} has invalid front matter: ${cause}.`);
  return { document, body: body.trim() };
}

/** The standard `status` key takes precedence, since people and other tools edit it. `x-ctxos-state` only refines it. */
function parseStatus({ status = 'stable', 'x-ctxos-state': state }: MemoryFrontMatter): MemoryStatus {
  if (status === 'stable' || status === 'active') return 'active';
  if (status === 'deleted' || status === 'rejected') return status;
  if (status !== 'deprecated') return 'pending';
  return state === 'deleted' || state === 'rejected' ? state : 'superseded';
}

export interface MemoryFileInfo {
  /** Relative to the store or bundle. The default id and type are derived from it. */
  readonly path: string;
  readonly scope: MemoryScope;
  /** The file's modification time, used if the front matter has no timestamp. */
  readonly modified?: string;
}

export function parseMemory(text: string, { path, scope, modified }: MemoryFileInfo): Memory {
  const markerLine = findConflictMarkerLine(text);
  if (markerLine !== undefined)
    throw new CtxosError('damaged_file', `${path} has a merge conflict marker on line ${markerLine}. Resolve it.`);
  const { document, body } = splitFrontMatter(text, path);
  const entries = Object.entries<unknown>(document.toJS() ?? {}).map(
    ([key, value]) => [normalizeKey(key), value] as const,
  );
  const knownFields = Object.fromEntries(entries.filter(([key, value]) => isKnownKey(key) && !isAbsent(value)));
  assertSupportedVersion(path, Number(knownFields['x-ctxos-format']) || FORMAT_VERSION, FORMAT_VERSION);
  const { data: fields, error } = frontMatterSchema.safeParse(knownFields);
  if (!fields) {
    const [issue] = error.issues;
    throw new CtxosError('damaged_file', `${path} has an invalid ${issue?.path.join('.')}: ${issue?.message}.`);
  }
  const extra = Object.fromEntries(entries.filter(([key]) => !isKnownKey(key)));
  const status = parseStatus(fields);
  const updated = fields.generated?.at ?? fields['x-ctxos-created'] ?? modified;
  return createMemory({
    id: fields['x-ctxos-id'] ?? deriveIdFromPath(path, scope),
    type: fields.type?.trim() || inferTypeFromPath(path),
    text: body,
    title: fields.title,
    scope,
    status,
    sensitivity: parseSensitivity(fields),
    confidence: fields['x-ctxos-confidence'] ?? DEFAULT_CONFIDENCE,
    // The unprefixed key is never written by ctxos, so it is the later edit.
    pinned: (fields.pinned ?? fields['x-ctxos-pinned']) || undefined,
    owner: fields['x-ctxos-owner'],
    author: fields.generated?.by ?? 'human:unknown',
    created: fields['x-ctxos-created'] ?? updated,
    updated,
    expires: parseExpiry(fields),
    staleAfter: fields.stale_after,
    sources: fields.sources,
    verified: fields.verified,
    tags: fields.tags,
    anchors: fields['x-ctxos-about'],
    supersedes: fields['x-ctxos-supersedes'],
    supersededBy: fields.superseded_by?.match(/([^/]+?)(\.local)?(\.md)?$/)?.[1],
    provisional: (status === 'pending' && fields['x-ctxos-state'] === 'provisional') || undefined,
    statusBefore: status === 'deleted' ? fields['x-ctxos-was'] : undefined,
    terms: fields['x-ctxos-terms'],
    file: fields['x-ctxos-file'],
    extra,
  });
}

function toFrontMatter(memory: Memory): Record<string, unknown> {
  const { status, supersededBy } = memory;
  const okfStatus =
    status === 'pending' ? 'draft' : status === 'active' || status === 'expired' ? 'stable' : 'deprecated';
  const provisional = status === 'pending' && memory.provisional ? 'provisional' : undefined;
  return {
    type: memory.type,
    title: memory.title,
    tags: memory.tags,
    status: okfStatus,
    superseded_by:
      supersededBy && `/${getSharedMemoryPath({ id: supersededBy, type: memory.type }).replace(/^[^/]+\//, '')}`,
    stale_after: memory.staleAfter,
    generated: { by: memory.author, at: memory.updated },
    verified: memory.verified,
    sources: memory.sources,
    'x-ctxos-format': FORMAT_VERSION,
    'x-ctxos-id': memory.id,
    'x-ctxos-state': okfStatus === 'deprecated' ? status : provisional,
    'x-ctxos-was': status === 'deleted' ? memory.statusBefore : undefined,
    'x-ctxos-owner': memory.owner,
    'x-ctxos-scope': memory.scope,
    'x-ctxos-sensitivity': memory.sensitivity,
    'x-ctxos-confidence': memory.confidence,
    'x-ctxos-pinned': memory.pinned || undefined,
    'x-ctxos-created': memory.created,
    'x-ctxos-expires': memory.expires,
    'x-ctxos-about': memory.anchors,
    'x-ctxos-supersedes': memory.supersedes,
    'x-ctxos-terms': memory.terms,
    'x-ctxos-file': memory.file,
  };
}

/** Serializes `memory`, preserving the comments, key order and line endings of the `previous` file text. */
export function formatMemory(memory: Memory, previous?: string): string {
  const previousDocument = previous === undefined ? undefined : splitFrontMatter(previous, memory.id).document;
  const managedFields = toFrontMatter(memory);
  const changes = { ...managedFields, ...memory.extra };
  for (const [key, value] of Object.entries(managedFields)) changes[key] = isAbsent(value) ? undefined : value;
  for (const key of Object.keys(previousDocument?.toJS() ?? {}))
    if (!Object.hasOwn(changes, key)) changes[key] = undefined;
  const frontMatter =
    (!previousDocument && formatPlainFrontMatter(changes)) ||
    formatFrontMatter(updateFrontMatter(previousDocument, changes));
  const text = `${frontMatter}\n${memory.text}\n`;
  return previous?.includes('\r\n') ? matchLineEndings(text, previous) : text;
}

const _STRUCTURAL_KEY_PATTERN = /^(type|status|generated|verified|superseded_by|stale_after|x-ctxos-(?!file|about).*)$/;
