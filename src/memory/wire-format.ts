// The format of a memory on a hub. It omits machine-local fields, and admits only reviewed memories.
import * as z from 'zod';
import { MAX_ARTIFACT_BYTES } from './artifacts.ts';
import { isReviewed, MAX_MEMORY_TEXT_LENGTH, MEMORY_ID_PATTERN, type Memory } from './memory.ts';

const idSchema = z.string().regex(MEMORY_ID_PATTERN);
const timestampSchema = z.string().refine((text) => !Number.isNaN(Date.parse(text)));
const nameSchema = z.string().min(1).max(200);

const wireMemorySchema = z.object({
  id: idSchema,
  type: nameSchema,
  text: z.string().max(MAX_MEMORY_TEXT_LENGTH),
  title: z.string().optional(),
  status: z.enum(['active', 'superseded']),
  sensitivity: z.enum(['public', 'internal']),
  confidence: z.number().min(0).max(1),
  pinned: z.boolean().optional(),
  owner: nameSchema,
  author: nameSchema,
  created: timestampSchema,
  updated: timestampSchema,
  expires: timestampSchema.optional(),
  staleAfter: timestampSchema.optional(),
  sources: z.array(z.looseObject({ resource: z.string() })),
  verified: z.array(z.object({ by: nameSchema, at: z.string() })),
  tags: z.array(z.string()),
  anchors: z.array(z.object({ path: z.string(), symbol: z.string().optional(), hash: z.string().optional() })),
  supersedes: z.array(z.string()),
  supersededBy: z.string().optional(),
  terms: z.object({ update: z.boolean().optional(), from: z.string().optional() }).optional(),
  file: z
    .object({
      name: z.string(),
      sha256: z.string().regex(/^[0-9a-f]{64}$/),
      size: z.int().min(0).max(MAX_ARTIFACT_BYTES),
      memories: z.array(z.string()).optional(),
    })
    .optional(),
  extra: z.record(z.string(), z.unknown()),
});

/** Returns undefined for a memory that must not be synced. */
export function toWireMemory(memory: Memory): object | undefined {
  const isRestricted = memory.terms?.share === false || memory.terms?.retain_until !== undefined;
  return memory.scope === 'base' && isReviewed(memory) && !isRestricted
    ? wireMemorySchema.safeParse(memory).data
    : undefined;
}

const approvedMemorySchema = wireMemorySchema.refine((memory) => isReviewed({ ...memory, scope: 'base' }));

/** Throws unless `value` is a valid, reviewed memory in the wire format. */
export function parseWireMemory(value: unknown): Memory {
  return { ...approvedMemorySchema.parse(value), scope: 'base' };
}
