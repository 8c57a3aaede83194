// Selects the handler call for one run of a hook. Editors run some hooks more often than their event occurs.
import { ignoreErrors } from '../../platform/index.ts';
import type { HookCall, HookEvent } from '../../session/index.ts';
import { claimHookEvent, deferToolPaths, takeDeferredToolPaths } from '../../workspace/index.ts';
import {
  getSessionId,
  type HookHost,
  identifyEditor,
  isAnswerReport,
  isRepeatedStart,
  isSubagentTurn,
  parseHookCall,
} from './dialects.ts';
import type { HookInput } from './hook-input.ts';

/** Antigravity accepts text only before a model call, where it runs both `session-start` and `prompt`. */
function selectAntigravityCall(call: HookCall, input: HookInput, isFirstRun: boolean): HookCall | undefined {
  const { event, caller } = call;
  if (event === 'post-tool') return void deferToolPaths(caller.agent, call.toolPaths);
  if (event === 'session-start') return isFirstRun && !isRepeatedStart(event, input) ? call : undefined;
  if (!isRepeatedStart(event, input)) return call;
  const toolPaths = takeDeferredToolPaths(caller.agent);
  return toolPaths.length > 0 ? { ...call, event: 'post-tool', prompt: '', toolPaths } : undefined;
}

/** Returns the editor if it may run a hook twice. Cursor and Devin run Claude Code's hooks as well as their own. */
function findRepeatingEditor(host: HookHost, input: HookInput): HookHost | undefined {
  const editor = identifyEditor(host, input);
  // Claude Code always sends a transcript path, and Devin never does.
  if (editor === 'claude-code') return input.transcript_path ? undefined : 'windsurf';
  return editor === 'cursor' || editor === 'windsurf' || editor === 'antigravity' ? editor : undefined;
}

/** Returns undefined if the run must be silent. */
export function selectHookCall(host: HookHost, event: HookEvent, input: HookInput, cwd: string): HookCall | undefined {
  if (isSubagentTurn(event, input)) return undefined;
  const [editor, sessionId] = [findRepeatingEditor(host, input), getSessionId(input)];
  // The first of the installed hooks to run serves this event for the whole chat.
  const claim =
    editor && sessionId
      ? ignoreErrors(() => claimHookEvent(`${editor} ${sessionId}`, isAnswerReport(input) ? 'answer' : event, host))
      : undefined;
  if (claim && claim.owner !== host) return undefined;
  const call = parseHookCall(host, event, input, cwd);
  if (host === 'antigravity') return selectAntigravityCall(call, input, claim?.isNew !== false);
  return event === 'post-tool' && call.toolPaths.length === 0 ? undefined : call;
}
