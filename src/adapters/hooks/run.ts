import { ignoreErrors, toCtxosError } from '../../platform/index.ts';
import {
  type HookCall,
  type HookJob,
  type HookServices,
  handleHook,
  type SearchControls,
} from '../../session/index.ts';
import { findBase, findDisablingDirectory, isCaptureEnabled, isProject, recordHookRun } from '../../workspace/index.ts';
import { INSTRUCTIONS } from '../mcp/instructions.ts';
import type { ContextRequest } from './context-protocol.ts';
import { formatHookOutput, getContextLimit, type HookHost, identifyEditor } from './dialects.ts';
import { type EditorEvent, readInput } from './hook-process.ts';
import { buildPreToolResponse } from './pre-tool.ts';
import { selectHookCall } from './select-call.ts';
import { waitForTranscriptFlush } from './transcript-flush.ts';

/** From the start of the process. It leaves 100 ms of a second for the launcher script and the exit. */
const PROMPT_TIMEOUT_MS = Number(process.env.CTXOS_PROMPT_TIMEOUT_MS) || 900;
const JOB_TIMEOUT_MS = Math.max(4000, PROMPT_TIMEOUT_MS);

/** Loaded on demand, so that other events do not initialize it. */
const requestContext = async (request: ContextRequest, controls?: SearchControls) =>
  (await import('./context-client.ts')).requestContext(request, controls);

function createHookServices(host: HookHost, { directory, caller }: HookCall, deadline: number): HookServices {
  return {
    findPromptContext: (prompt, kind, controls) =>
      requestContext({ directory, caller, query: { kind, prompt, limit: getContextLimit(host), deadline } }, controls),
    runJob: async (name, input) =>
      (await import('./context-client.ts')).requestJobResult(
        { directory, caller, job: { name, input } as HookJob },
        JOB_TIMEOUT_MS,
      ),
    async startIndexing() {
      await requestContext({ directory, caller });
    },
  };
}

/** Copilot omits an MCP server's instructions by default, so they follow the brief. */
function withInstructions({ event, caller, directory }: HookCall, text: string): string {
  if (event !== 'session-start' || caller.client !== 'copilot') return text;
  const base = findBase(directory);
  if (!isProject(base) || findDisablingDirectory(base)) return text;
  return `${text}\n\nThis project has the ctxos MCP tools. ${INSTRUCTIONS}`.trimStart();
}

/** Returns the hook's output. An error is logged to stderr and yields the empty response, so the editor continues. */
export async function buildHookResponse(event: EditorEvent, host: HookHost, root?: string): Promise<string> {
  if (event === 'pre-tool') return buildPreToolResponse(host);
  const deadline = Date.now() - process.uptime() * 1000 + PROMPT_TIMEOUT_MS;
  const input = await readInput();
  if (identifyEditor(host, input) === host) ignoreErrors(() => recordHookRun(host, event));
  try {
    const selectedCall = selectHookCall(host, event, input, process.cwd());
    if (selectedCall) {
      const call = { ...selectedCall, ...(root && { directory: root }) };
      if (event === 'stop' && (host === 'copilot' || host === 'vscode') && isCaptureEnabled())
        await waitForTranscriptFlush(input);
      const text = await handleHook(call, createHookServices(host, call, deadline));
      return formatHookOutput(host, call.event, withInstructions(call, text), input);
    }
  } catch (error) {
    console.error(`ctxos hook: ${toCtxosError(error).message}`);
  }
  return formatHookOutput(host, event, '', input);
}
