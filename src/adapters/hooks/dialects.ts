// Each editor's format of a hook's input and output.
import type { ContextLimit, HookCall, HookEvent } from '../../session/index.ts';
import { findFirstString, getToolInput, type HookInput, toFields } from './hook-input.ts';
import { findHookDirectory } from './project-directory.ts';
import { listToolPaths } from './tool-paths.ts';

type Output = object | string;

/** Wraps text for the model in a host's output format, by event. An omitted event cannot deliver text. */
type Dialect = Partial<Record<HookEvent, (text: string, input: HookInput) => Output>>;

const createContextWrapper = (hookEventName: string) => (text: string) => ({
  hookSpecificOutput: { hookEventName, additionalContext: text },
});
const createBlockOutput = (reason: string) => ({ decision: 'block', reason });
const createPlainOutput = (text: string) => text;
const createSystemMessage = (text: string) => ({ injectSteps: [{ systemMessage: { systemMessage: text } }] });
/** Gemini CLI escapes the angle brackets in a hook's text, so the code would not match as `find`. */
const withEscapingNote = (text: string) =>
  /[<>]/.test(text)
    ? `${text}\n\nThe editor HTML-escapes angle brackets above. The files have plain less-than and greater-than signs.`
    : text;
/** The Copilot harness reads the flat field, and VS Code's older Local harness the nested one. */
const createCopilotWrapper = (hookEventName: string) => (text: string) => ({
  additionalContext: text,
  ...createContextWrapper(hookEventName)(text),
});

const DEFAULT_DIALECT: Dialect = {
  'session-start': createContextWrapper('SessionStart'),
  prompt: createContextWrapper('UserPromptSubmit'),
  'post-tool': createContextWrapper('PostToolUse'),
  'subagent-start': createContextWrapper('SubagentStart'),
  stop: createBlockOutput,
};
const COPILOT_DIALECT: Dialect = {
  'session-start': createCopilotWrapper('SessionStart'),
  // This event has no field for context, so the reply is the whole prompt.
  prompt: (text, { transformedPrompt }) =>
    typeof transformedPrompt === 'string' ? { modifiedTransformedPrompt: `${transformedPrompt}\n\n${text}` } : {},
  'post-tool': createCopilotWrapper('PostToolUse'),
  'subagent-start': createCopilotWrapper('SubagentStart'),
  stop: (text) => ({
    ...createBlockOutput(text),
    hookSpecificOutput: { hookEventName: 'Stop', ...createBlockOutput(text) },
  }),
};

const DIALECTS = {
  // Claude Code adds whatever `PreCompact` prints to the instructions for the summary.
  'claude-code': { ...DEFAULT_DIALECT, 'pre-compact': (text) => `Keep this in the summary:\n${text}` },
  'claude-desktop': DEFAULT_DIALECT,
  codex: DEFAULT_DIALECT,
  gemini: {
    ...DEFAULT_DIALECT,
    prompt: (text) => createContextWrapper('BeforeAgent')(withEscapingNote(text)),
    'post-tool': createContextWrapper('AfterTool'),
  },
  windsurf: DEFAULT_DIALECT,
  cursor: {
    'session-start': (text) => ({ additional_context: text }),
    'post-tool': (text) => ({ additional_context: text }),
    stop: (text) => ({ followup_message: text }),
  },
  vscode: COPILOT_DIALECT,
  copilot: COPILOT_DIALECT,
  antigravity: {
    // An `ephemeralMessage` would last for one model call.
    'session-start': createSystemMessage,
    prompt: createSystemMessage,
    'post-tool': createSystemMessage,
    stop: (reason) => ({ decision: 'continue', reason }),
  },
  // OpenCode uses a plugin instead of hooks, and the plugin forwards plain text.
  opencode: {
    'session-start': createPlainOutput,
    prompt: createPlainOutput,
    'post-tool': createPlainOutput,
    'subagent-start': createPlainOutput,
    'pre-compact': createPlainOutput,
    stop: createPlainOutput,
  },
} satisfies Record<string, Dialect>;

export type HookHost = keyof typeof DIALECTS;
export const HOOK_HOSTS = Object.keys(DIALECTS) as HookHost[];

/** Claude Code's limit, which also applies to the hosts that document none. */
const DEFAULT_CONTEXT_LIMIT: ContextLimit = { maxCharacters: 10_000, maxTokens: 4000 };
/** Codex moves text above about 2,500 tokens, which it counts as 4 bytes each, to a file. */
const CODEX_CONTEXT_LIMIT: ContextLimit = { maxCharacters: 10_000, maxTokens: 2450 };

export const getContextLimit = (host: HookHost) => (host === 'codex' ? CODEX_CONTEXT_LIMIT : DEFAULT_CONTEXT_LIMIT);

/** Returns the editor that runs a hook installed for `host`. Cursor and Devin also run Claude Code's hooks. */
export function identifyEditor(host: HookHost, input: HookInput): HookHost {
  if (host !== 'claude-code') return host;
  if ('cursor_version' in input) return 'cursor';
  return process.env.DEVIN_PROJECT_DIR && !input.transcript_path ? 'windsurf' : host;
}

/** Serializes `text` for the editor. Empty text yields the reply that lets the editor continue. */
export function formatHookOutput(host: HookHost, event: HookEvent, text: string, input: HookInput = {}): string {
  const editor = identifyEditor(host, input);
  const dialect: Dialect = DIALECTS[editor];
  const output = text ? dialect[event]?.(text, input) : undefined;
  if (editor === 'opencode' || (editor === 'claude-code' && event === 'pre-compact')) return String(output ?? '');
  return JSON.stringify(output ?? (editor === 'cursor' && event === 'prompt' ? { continue: true } : {}));
}

/** Serializes the reply that sets `root` in a ctxos tool's arguments. It has no decision, so it approves nothing. */
export function formatRootOutput(editor: HookHost, input: HookInput, root: string | undefined): string {
  const toolInput = root && { ...toFields(getToolInput(input)), root };
  if (toolInput && editor === 'claude-code')
    return JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput: toolInput } });
  return JSON.stringify(toolInput && DIALECTS[editor] === COPILOT_DIALECT ? { modifiedArgs: toolInput } : {});
}

export const getSessionId = (input: HookInput) =>
  findFirstString(
    input.conversation_id,
    input.conversationId,
    input.session_id,
    input.sessionId,
    input.sessionID,
    input.trajectory_id,
  );

const getSubagentId = (input: HookInput) => findFirstString(input.agent_id, input.agentId);

/** Returns true for a subagent's prompt or stop, which is no turn of the user's chat. */
export const isSubagentTurn = (event: HookEvent, input: HookInput) =>
  (event === 'prompt' || event === 'stop') && getSubagentId(input) !== undefined;

/** Cursor reports the answer in an event of its own, which runs the `stop` hook a second time. */
export const isAnswerReport = (input: HookInput) => input.hook_event_name === 'afterAgentResponse';

/** Antigravity has no reliable start or prompt event, so both hooks run before each model call and answer the first. */
export function isRepeatedStart(event: HookEvent, input: HookInput): boolean {
  return (event === 'session-start' || event === 'prompt') && Number(input.invocationNum) > 0;
}

function parsePrompt(input: HookInput): string {
  const prompt = findFirstString(input.prompt, input.lastUserInput, toFields(input.tool_info).user_prompt) ?? '';
  // Headless Gemini CLI prepends the text of the session-start hook.
  const text = prompt.replace(/^<hook_context>.*?<\/hook_context>/s, '').trim();
  // Editors submit the stop hook's request and a background agent's report as prompts.
  return /^(ctxos: .* Call ctxos remember |<task-notification>)/.test(text) ? '' : text;
}

function parseAnswer(input: HookInput): string {
  return (
    findFirstString(input.last_assistant_message, input.prompt_response, isAnswerReport(input) && input.text) ?? ''
  );
}

/** Returns true if a stop hook caused this turn, or if the turn did not end with the model's answer. */
function isAbnormalStop(input: HookInput): boolean {
  const terminationReason = findFirstString(input.terminationReason);
  return (
    [input.stop_hook_active, input.continuationActive, input.continuation_active].includes(true) ||
    Number(input.loop_count) > 0 ||
    input.status === 'aborted' ||
    input.status === 'error' ||
    input.fullyIdle === false ||
    (terminationReason !== undefined && !/(NO_TOOL_CALL|MODEL_STOP)$/i.test(terminationReason))
  );
}

/** Accepts every editor's field names regardless of `host`. `cwd` is the hook process's working directory. */
export function parseHookCall(host: HookHost, event: HookEvent, input: HookInput, cwd: string): HookCall {
  const editor = identifyEditor(host, input);
  const dialect: Dialect = DIALECTS[editor];
  const { directory, workingDirectory } = findHookDirectory(editor, input, cwd);
  // A subagent has its own context, so what its parent was given is new to it.
  const subagentId = event === 'post-tool' ? getSubagentId(input) : undefined;
  const chatCaller = { via: 'hook', client: editor, agent: getSessionId(input) ?? `${host} session` } as const;
  // Cascade, which alone sends `agent_action_name`, ignores every hook's output.
  const isObserver = isAnswerReport(input) || 'agent_action_name' in input;
  // In a turn that a stop hook caused, Gemini CLI repeats the earlier prompt and answer.
  const isRepeatedTurn = editor === 'gemini' && input.stop_hook_active === true;
  return {
    event,
    directory,
    caller: subagentId ? { ...chatCaller, agent: `${chatCaller.agent}/${subagentId}` } : chatCaller,
    parentCaller: subagentId ? chatCaller : undefined,
    prompt: isRepeatedTurn ? '' : parsePrompt(input),
    canAttachText: dialect[event] !== undefined && !isObserver,
    answer: isRepeatedTurn ? '' : parseAnswer(input),
    transcriptPath: findFirstString(
      input.transcript_path,
      input.transcriptPath,
      toFields(input.tool_info).transcript_path,
    ),
    toolPaths: event === 'post-tool' ? listToolPaths(input, workingDirectory) : [],
    suppressOffloadRequest: isObserver || isAbnormalStop(input),
  };
}
