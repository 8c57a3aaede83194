import * as z from 'zod';
import { formatAuditEntries, formatAuditVerification } from '../formatters/index.ts';
import { stripIdBrackets } from '../memory/index.ts';
import { checkAuditLog, queryAuditLog } from '../workspace/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const auditTrailListOperation = defineOperation({
  name: 'audit-trail.list',
  summary: 'Show who wrote, read, exported or was denied which memories, newest first.',
  input: z.object({
    id: z.string().optional().describe('Only entries about this memory'),
    event: z.string().optional().describe('Only this event, such as read, write, export, forget or refuse'),
    client: z.string().optional().describe('Only entries of this client, such as cli or claude-code'),
    browsing: z.boolean().optional().describe('Include what was viewed in the app'),
    offset: z.int().min(0).default(0).describe('The number of entries to skip'),
    limit: z.number().int().min(1).max(100_000).default(30).describe('The maximum number of entries'),
  }),
  positional: ['id'],
  examples: ['audit-trail list', 'audit-trail list m_3kq9x2ab', 'audit-trail list --event refuse --json'],
  effect: 'read',
  audience: 'people',
  run: ({ id, ...query }, { base }) => queryAuditLog(base, { ...query, id: id && stripIdBrackets(id) }),
  format: formatAuditEntries,
  toJson: ({ entries }) => entries,
});

const auditTrailVerifyOperation = defineOperation({
  name: 'audit-trail.verify',
  summary: 'Check that no entry of the audit trail was altered, removed or reordered.',
  input: z.object({
    head: z.string().min(12).optional().describe('A previously recorded head hash, which the chain must still contain'),
  }),
  examples: ['audit-trail verify'],
  effect: 'read',
  run: ({ head }, { base }) => checkAuditLog(base, head),
  format: formatAuditVerification,
  toJson: toSameJson,
  hasFailed: ({ intact }) => !intact,
});

export const operations = [auditTrailListOperation, auditTrailVerifyOperation];
