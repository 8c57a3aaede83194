import * as z from 'zod';
import { EDITOR_NAMES } from '../../editors/index.ts';

export const createHostsField = (defaultDescription: string) =>
  z.array(z.enum(EDITOR_NAMES)).optional().describe(`The editors. Default: ${defaultDescription}`);

export const setupConfirmationFields = {
  yes: z.boolean().optional().describe('Skip the confirmation prompt'),
  dryRun: z.boolean().optional().describe('Only show what would change'),
};
