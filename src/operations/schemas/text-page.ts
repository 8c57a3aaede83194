import * as z from 'zod';

/** The fields of a `PageRequest`. */
export const textPageFields = {
  from: z.int().min(1).default(1).describe('The first line to show, to continue a truncated reply'),
  budget: z.int().min(200).max(100_000).default(2000).describe('Maximum tokens in the reply'),
};
