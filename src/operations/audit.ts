import * as z from 'zod';
import { formatAuditResult } from '../formatters/index.ts';
import { runAudit } from '../transfer/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const requestSchema = z.object({
  path: z.string().optional().describe('The directory to audit; default: this base'),
  out: z.string().optional().describe('An output directory for a revised manifest and a scorecard'),
  fix: z.boolean().default(false).describe('Build a workspace from what was found, without modifying the originals'),
  all: z.boolean().default(false).describe('List every finding'),
});

const auditOperation = defineOperation({
  name: 'audit',
  summary: 'Assess a memory set-up, with or without ctxos, and change nothing.',
  input: requestSchema,
  positional: ['path'],
  examples: ['audit', 'audit ../other --out report', 'audit --fix'],
  effect: 'write',
  audience: 'people',
  pathArguments: { path: 'caller', out: 'caller' },
  run: runAudit,
  format: formatAuditResult,
  toJson: toSameJson,
  hasFailed: ({ fixed }) => fixed !== undefined && fixed.failures.length > 0,
});

export const operations = [auditOperation];
