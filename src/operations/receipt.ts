import * as z from 'zod';
import { checkReceipt, listRunSummaries, loadStoredReceipt } from '../execution/index.ts';
import { formatReceiptCheck, formatRunList } from '../formatters/index.ts';
import { defineOperation, toSameJson } from './operation.ts';

const receiptCheckOperation = defineOperation({
  name: 'receipt.check',
  summary: "Check a receipt's signature and log, and whether it applies to the current files.",
  input: z.object({
    receipt: z.string().optional().describe('An id such as r3, or a saved receipt (default: the latest)'),
    key: z.string().optional().describe("The signer's public key (default: your own)"),
  }),
  positional: ['receipt'],
  examples: ['receipt check r3', 'receipt check theirs.json --key PUBLIC_KEY'],
  effect: 'read',
  run: ({ receipt, key }, context) => checkReceipt(context, receipt, key),
  format: formatReceiptCheck,
  toJson(check) {
    if (check.signature !== 'valid') return { valid: false };
    const { signature: _, ...fields } = check;
    return fields;
  },
  hasFailed: ({ valid }) => !valid,
});

const receiptGetOperation = defineOperation({
  name: 'receipt.get',
  summary: 'Print a receipt as JSON, for someone else to check.',
  input: z.object({ id: z.string().optional().describe('Such as r3 (default: the latest)') }),
  positional: ['id'],
  effect: 'read',
  run: ({ id }, context) => loadStoredReceipt(context, id),
  format: (receipt) => JSON.stringify(receipt),
  toJson: toSameJson,
});

const receiptListOperation = defineOperation({
  name: 'receipt.list',
  summary: 'List the latest runs.',
  input: z.object({ limit: z.number().int().min(1).max(200).default(10).describe('The maximum number of runs') }),
  effect: 'read',
  run: ({ limit }, context) => listRunSummaries(context, limit),
  format: formatRunList,
  toJson: toSameJson,
});

export const operations = [receiptCheckOperation, receiptGetOperation, receiptListOperation];
