import * as z from 'zod';

export const createListPageFields = (defaultLimit: number) => ({
  limit: z.int().min(1).max(10_000).default(defaultLimit).describe('Maximum number of items'),
  offset: z.int().min(0).default(0).describe('Number of items to skip'),
});
