import type { Document } from 'yaml';
import * as z from 'zod';
import { assertSupportedVersion, CtxosError, getErrorMessage } from '../platform/index.ts';
import { findClosestName, loadYaml } from '../text/index.ts';
import { MEMORY_SCOPES, OWNERSHIPS, SENSITIVITIES } from './memory.ts';
import { DEFAULT_TYPE_RULES, FALLBACK_TYPE_RULE, type MemoryPolicy, REVIEW_RULES } from './policy.ts';

const MANIFEST_FORMAT_VERSION = 1;

const normalizeCase = (value: unknown) => (typeof value === 'string' ? value.trim().toLowerCase() : value);
const createListSchema = (item: z.ZodType<string>) =>
  z.preprocess((value) => [value].flat().map(normalizeCase), z.array(item)).optional();
const typeNameSchema = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,39}$/, 'expected a type name of lower-case letters, digits, - and _');

// Rule objects reject unknown keys, since ignoring a misspelled key would grant the access that it was meant to deny.
export const grantSchema = z.union([
  z.boolean(),
  z.strictObject({
    types: createListSchema(typeNameSchema),
    scopes: createListSchema(z.enum(MEMORY_SCOPES)),
    sensitivities: createListSchema(z.enum(SENSITIVITIES)),
  }),
]);
const typeRuleSchema = z.strictObject({
  retention_days: z.union([z.number().positive(), z.literal('forever')]).nullish(),
  review: z.preprocess(normalizeCase, z.enum(REVIEW_RULES).nullish()),
  weight: z.number().min(0).max(10).nullish(),
  description: z.string().nullish(),
});
const manifestSchema = z.looseObject({
  name: z.coerce.string().nullish(),
  ownership: z.preprocess(normalizeCase, z.enum(OWNERSHIPS).nullish()),
  memory_types: z.record(typeNameSchema, typeRuleSchema.nullable()).nullish(),
  access: z
    .array(
      z.strictObject({
        client: z.string().trim().min(1),
        read: grantSchema.default(true),
        write: grantSchema.default(true),
      }),
    )
    .nullish(),
  mesh: z.boolean().nullish(),
});

const createManifestError = (path: string, cause: string, consequence = 'Memory is unavailable until it is fixed.') =>
  new CtxosError('bad_manifest', `${path} is invalid: ${cause}. ${consequence}`);

export function parseManifestDocument(text: string, path: string): Document {
  const document: Document = loadYaml().parseDocument(text, { prettyErrors: false });
  const [error] = document.errors;
  if (error)
    throw createManifestError(
      path,
      `${getErrorMessage(error)} (line ${text.slice(0, error.pos[0]).split('\n').length})`,
    );
  assertSupportedVersion(path, Number(document.get('version')) || MANIFEST_FORMAT_VERSION, MANIFEST_FORMAT_VERSION);
  return document;
}

const POLICY_KEYS = ['ownership', 'access', 'memory_types', 'mesh'] as const;

export interface ParsedManifest {
  readonly policy: MemoryPolicy;
  /** The policy keys that have a value, as written. */
  readonly declarations: Partial<Record<(typeof POLICY_KEYS)[number], unknown>>;
}

/** Throws `bad_manifest` if `text` is invalid. `consequence` replaces the last sentence of a validation error. */
export function parseManifestDeclarations(text: string, path: string, consequence?: string): ParsedManifest {
  const rawManifest = parseManifestDocument(text, path).toJS() ?? {};
  const { data, error } = manifestSchema.safeParse(rawManifest);
  if (!data)
    throw createManifestError(
      path,
      `${error.issues[0]?.path.join('.') || 'its top level'}: ${error.issues[0]?.message}`,
      consequence,
    );
  for (const key of Object.keys(data).filter((name) => !Object.hasOwn(manifestSchema.shape, name))) {
    const suggestion = findClosestName(key.trim().toLowerCase(), POLICY_KEYS);
    if (suggestion) throw createManifestError(path, `${key} should be ${suggestion}`, consequence);
  }
  const ownership = data.ownership ?? 'personal';
  const types = { ...DEFAULT_TYPE_RULES };
  for (const [name, configuredRule] of Object.entries(data.memory_types ?? {})) {
    const defaultRule = Object.hasOwn(types, name) ? (types[name] ?? FALLBACK_TYPE_RULE) : FALLBACK_TYPE_RULE;
    const days = configuredRule?.retention_days ?? defaultRule.retentionDays;
    if (days === 'forever' && ownership === 'enterprise') {
      throw createManifestError(
        path,
        `under enterprise ownership ${name} needs a number for retention_days`,
        consequence,
      );
    }
    types[name] = {
      review: configuredRule?.review ?? defaultRule.review,
      weight: configuredRule?.weight ?? defaultRule.weight,
      retentionDays: days === 'forever' ? undefined : days,
    };
  }
  const mesh = data.mesh ?? ownership === 'personal';
  return {
    policy: { name: data.name ?? undefined, ownership, types, access: data.access ?? [], mesh },
    declarations: Object.fromEntries(
      POLICY_KEYS.flatMap((key) => (data[key] === undefined || data[key] === null ? [] : [[key, rawManifest[key]]])),
    ),
  };
}

/** Returns the policy of `parseManifestDeclarations`. */
export const parseManifest = (text: string, path: string, consequence?: string): MemoryPolicy =>
  parseManifestDeclarations(text, path, consequence).policy;

const MANIFEST_TEMPLATE = `# The workspace and its memory policy. governance_policy.md says what these rules come to.
version: ${MANIFEST_FORMAT_VERSION}
# personal, team or enterprise
ownership: personal

# Rules for a type, or a new type:
# memory_types:
#   execution: { retention_days: 30, review: none, weight: 0.8 }
# Which editors may read and write what. The first match applies:
# access:
#   - { client: "cursor*", read: { sensitivities: [public, internal] }, write: false }
`;

/** A key's path and its new value. `undefined` changes nothing, and `null` removes the key. */
export type ManifestSetting = readonly [path: readonly (string | number)[], value: unknown];

/** Applies `settings` to a manifest, preserving comments and other keys. Throws if the result is invalid. */
export function updateManifestText(
  originalText: string | undefined,
  settings: readonly ManifestSetting[],
  path: string,
): string {
  const document = parseManifestDocument(originalText?.trim() ? originalText : MANIFEST_TEMPLATE, path);
  const changes = settings.filter(([, value]) => value !== undefined);
  for (const [keys, value] of changes) {
    // An empty YAML key parses as null, so replace it with a mapping before setting its children.
    for (let depth = 1; depth < keys.length; depth++) {
      const parentKeys = keys.slice(0, depth);
      if (document.hasIn(parentKeys) && !loadYaml().isCollection(document.getIn(parentKeys)))
        document.setIn(parentKeys, document.createNode({}));
    }
    if (value !== null) document.setIn(keys, typeof value === 'object' ? document.createNode(value) : value);
    else if (document.hasIn(keys)) document.deleteIn(keys);
  }
  const serialized = document
    .toString({ lineWidth: 0 })
    .replace(/\r?\n/g, originalText?.includes('\r\n') ? '\r\n' : '\n');
  const text = originalText?.trim() && changes.length === 0 ? originalText : serialized;
  parseManifest(text, path, 'Nothing was changed.');
  return text;
}

/** Returns `text`, with the rules of the manifest `lastText` added if `text` is missing or declares none. */
export function restoreLastKnownRules(
  text: string | undefined,
  lastText: string | undefined,
  path: string,
): string | undefined {
  if (lastText === undefined) return text;
  if (!text?.trim()) return lastText;
  const document = parseManifestDocument(text, path);
  if (POLICY_KEYS.some((key) => document.get(key) !== undefined && document.get(key) !== null)) return text;
  const { declarations } = parseManifestDeclarations(lastText, path);
  return updateManifestText(
    text,
    Object.entries(declarations).map(([key, value]) => [[key], value]),
    path,
  );
}
