import * as z from 'zod';

export const intoDirectorySchema = z
  .string()
  .optional()
  .describe('The parent directory of the bases that are new here. Default: the same path under your home directory');
