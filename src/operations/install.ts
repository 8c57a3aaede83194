import * as z from 'zod';
import { EDITORS, hasSetupFailed, installInEditors } from '../editors/index.ts';
import { formatInstallResult } from '../formatters/index.ts';
import { importHistories } from '../transfer/index.ts';
import { defineOperation } from './operation.ts';
import { createHostsField, setupConfirmationFields } from './schemas/editor-setup.ts';

const installOperation = defineOperation({
  name: 'install',
  summary: 'Set up your editors: the MCP entry, the hooks and one skill. It shows the diff and asks first.',
  input: z.object({
    host: createHostsField('all that are found'),
    allow: z
      .array(z.string())
      .optional()
      .describe('Let agents run only these commands, in every base; see `ctxos allow`'),
    promptHook: z
      .boolean()
      .optional()
      .describe('Attach code and memories to prompts; --no-prompt-hook turns that off in every editor'),
    capture: z
      .boolean()
      .optional()
      .describe('Capture chats for later ones; --no-capture turns that off in every editor'),
    importHistory: z.boolean().optional().describe("Import the editors' earlier chats, each into its own base"),
    ...setupConfirmationFields,
  }),
  positional: ['host'],
  examples: ['install', 'install --host codex --host cursor --yes', 'install --dry-run'],
  effect: 'write',
  runsWhenOff: true,
  audience: 'people',
  async run(input, context) {
    const result = await installInEditors(context, input);
    const histories = result.applied ? result.acceptedHistories : undefined;
    return { ...result, imports: histories && (await importHistories(histories, context)) };
  },
  format: formatInstallResult,
  toJson: ({ applied, editors, imports }) => ({
    applied,
    imports,
    editors: editors.map((outcome) => ({
      ...outcome,
      afterwards: applied ? EDITORS[outcome.name].postInstallNote : undefined,
    })),
  }),
  hasFailed: (result) =>
    hasSetupFailed(result) || result.imports?.some(({ result }) => result?.failures.length) === true,
});

export const operations = [installOperation];
