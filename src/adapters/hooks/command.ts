import * as z from 'zod';
import { defineOperation } from '../../operations/index.ts';
import { HOOK_HOSTS } from './dialects.ts';
import { EDITOR_EVENTS } from './hook-process.ts';
import { buildHookResponse } from './run.ts';

const hookOperation = defineOperation({
  name: 'hook',
  summary: "Handle an editor's hook: read its JSON from stdin, and write the reply in its format to stdout.",
  input: z.object({
    event: z
      .enum(EDITOR_EVENTS)
      .describe(
        'session-start prints the brief, prompt the code for a prompt, post-tool the memories of a file, subagent-start how to use ctxos; pre-compact and stop capture the chat; pre-tool gives a ctxos call its work tree',
      ),
    host: z.enum(HOOK_HOSTS).default('claude-code').describe('The calling editor'),
  }),
  positional: ['event'],
  examples: ['hook session-start --host codex'],
  effect: 'write',
  runsWhenOff: true,
  audience: 'terminal',
  run: ({ event, host }) => buildHookResponse(event, host),
  format: (response) => response,
});

export const operations = [hookOperation];
