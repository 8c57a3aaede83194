import * as z from 'zod';
import { MEMORY_SCOPES, SENSITIVITIES } from './memory.ts';

export const memoryIdsSchema = z.array(z.string().min(1)).min(1).describe('Memory ids, such as m_3kq9x2ab');
export const memoryTypeSchema = z
  .string()
  .describe(
    'identity, preference, workflow, domain, relationship, artifact, execution, evaluative, or one that the manifest declares',
  );
export const anchorTargetsSchema = z
  .array(z.string())
  .max(20)
  .describe('The code that it is about: a.ts, a.ts#Cache.get, #name, S1, a directory or a glob');
export const memoryScopeSchema = z
  .enum(MEMORY_SCOPES)
  .describe('`personal` is visible in every base and is never shared');
export const sensitivitySchema = z
  .enum(SENSITIVITIES)
  .describe('`sensitive` is excluded from git, the digest and the hub');
export const confidenceSchema = z.number().min(0).max(1).describe('From 0 to 1; default 0.8');
export const pinnedSchema = z.boolean().describe('Show it first in every brief, and to subagents');
export const expiresSchema = z
  .string()
  .refine(
    (time) => /^\d{4}-\d\d-\d\d/.test(time) && !Number.isNaN(Date.parse(time)),
    'expected a date such as 2030-03-01',
  )
  .describe('The date or time from which it is no longer retrieved');

/** Converts an id as replies cite it, `[m_x]`, to `m_x`. */
export const stripIdBrackets = (id: string) => id.trim().replace(/^\[|\]$/g, '');
