// Input fields that the map, plan and document operations share.
import * as z from 'zod';
import { redactSecrets } from '../../text/index.ts';

const redactText = (text: string) => redactSecrets(text).text;

/** A single-line string. Runs of whitespace and control characters become one space, and secrets are redacted. */
export const createLineSchema = (maxLength: number) =>
  z
    .string()
    .max(maxLength)
    .overwrite((text) => redactText(text.replace(/[\s\p{Cc}]+/gu, ' ').trim()));

/** A multi-line string, with secrets redacted. */
export const createProseSchema = (maxLength: number) => z.string().trim().max(maxLength).overwrite(redactText);
export const recordNameSchema = createLineSchema(80).min(1);
export const recordTitleSchema = createLineSchema(200).min(1);
export const blockReferenceSchema = z.string().min(1).describe("A block's id, name, chain/name or anchor");
export const blockListSchema = z.array(z.string().min(1)).max(200);
export const mapBudgetSchema = z.int().min(200).max(100_000).default(2000).describe('Maximum tokens in the reply');
