import * as z from 'zod';
import {
  anchorTargetsSchema,
  confidenceSchema,
  expiresSchema,
  memoryScopeSchema,
  memoryTypeSchema,
  pinnedSchema,
  sensitivitySchema,
} from '../../memory/index.ts';
import { CtxosError } from '../../platform/index.ts';
import { stateUpdateFields } from '../../session/index.ts';
import { findClosestName } from '../../text/index.ts';
import type { OperationSchema } from '../operation.ts';

const factFields = {
  type: memoryTypeSchema.optional(),
  about: anchorTargetsSchema.optional(),
  supersedes: z.string().optional().describe('The id of the fact that this one replaces'),
  scope: memoryScopeSchema.optional(),
};

/** Accepted on a fact, but omitted from the MCP tool list to save tokens. */
const unlistedFactFields = {
  pinned: pinnedSchema.optional(),
  sensitivity: sensitivitySchema.optional(),
  confidence: confidenceSchema.optional(),
  expires: expiresSchema.optional(),
  source: z.string().max(500).optional().describe('Where it was learned: a file, a URL or a turn'),
  tags: z.array(z.string().max(100)).max(20).optional().describe('Words to find it by'),
};

function normalizeFactInput(rawInput: unknown): unknown {
  if (typeof rawInput === 'string') return { text: rawInput };
  if (typeof rawInput !== 'object' || rawInput === null) return rawInput;
  const { content, fact, supersedes, ...rest }: Record<string, unknown> = Object.fromEntries(
    // Some models fill every optional field with an empty string.
    Object.entries(rawInput).filter(([name, value]) => name === 'text' || value !== ''),
  );
  return { text: content ?? fact, ...rest, supersedes: Array.isArray(supersedes) ? supersedes.join() : supersedes };
}

const rememberInputSchema = z.object({
  facts: z
    .array(z.preprocess(normalizeFactInput, z.looseObject({ text: z.string(), ...factFields })))
    .max(200)
    .optional()
    .describe(
      'Lasting facts, each of which stands alone. A fact can also have pinned, sensitivity, confidence, expires, source and tags',
    ),
  ...stateUpdateFields,
  text: z.string().optional().describe('One fact, in place of facts'),
  ...factFields,
  ...unlistedFactFields,
});

export const rememberSchema = {
  name: 'remember',
  summary: 'Save lasting facts, the current state, a journal entry or the persona.',
  guide:
    'Save lasting facts; type: identity|preference|workflow|domain|relationship|artifact|execution|evaluative; ' +
    'about: a.ts#fn; pinned: in every brief. offload: state is now complete. clear: [section].',
  input: rememberInputSchema,
  positional: ['text'],
  unlisted: ['text', 'clear', ...Object.keys(factFields), ...Object.keys(unlistedFactFields)],
  examples: [
    'remember "Cache.get returns stale entries while it refreshes" --type domain --about src/cache.ts#Cache.get',
    'remember "I prefer short commit subjects" --type preference --scope personal',
    `remember --state '{"focus":"Retry logic","next":"Add the jitter test"}' --offload`,
  ],
  effect: 'write',
  storesText: true,
  dropsEmptyValues: true,
} as const satisfies OperationSchema;

const FACT_KEYS = ['text', 'type', 'about', 'supersedes', 'scope', ...Object.keys(unlistedFactFields)];

/** Validates the fields of a fact that the tool's schema passes through unchecked. */
export function parseUnlistedFields(rawFact: Readonly<Record<string, unknown>>) {
  // Ignoring a misspelled `scope` or `sensitivity` could share a private fact.
  for (const key of Object.keys(rawFact).filter((name) => !FACT_KEYS.includes(name))) {
    const suggestion = key === 'sensitive' ? 'sensitivity' : findClosestName(key, FACT_KEYS);
    if (suggestion) throw new CtxosError('bad_input', `Unknown fact field ${key}. Did you mean ${suggestion}?`);
  }
  const { data, error } = z
    .object(unlistedFactFields)
    .safeParse({ ...rawFact, tags: rawFact.tags ? [rawFact.tags].flat() : undefined });
  if (data) return data;
  throw new CtxosError('bad_input', `facts: ${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}.`);
}
