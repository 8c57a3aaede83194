import * as z from 'zod';

export const MAX_TARGETS = 200;

export const replyBudgetSchema = z.number().min(50).max(25_000).default(2000).describe('Maximum tokens in the reply');
