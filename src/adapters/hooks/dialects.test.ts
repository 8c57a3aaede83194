import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { createProject, createTempDirectory } from '../../../test/support/project.ts';
import { formatHookOutput, formatRootOutput, parseHookCall } from './dialects.ts';
import { findToolCallRoot } from './project-directory.ts';
import { selectHookCall } from './select-call.ts';

afterEach(() => vi.unstubAllEnvs());

const createContextOutput = (hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: 'T' } });
const createCopilotOutput = (hookEventName) => ({ additionalContext: 'T', ...createContextOutput(hookEventName) });
const [START, POST_TOOL] = ['SessionStart', 'PostToolUse'].map(createContextOutput);
const BLOCK = { decision: 'block', reason: 'T' };
const COPILOT_STOP = { ...BLOCK, hookSpecificOutput: { hookEventName: 'Stop', ...BLOCK } };
const SYSTEM_MESSAGE = { injectSteps: [{ systemMessage: { systemMessage: 'T' } }] };

test.each([
  ['claude-code', START, POST_TOOL, BLOCK],
  ['codex', START, POST_TOOL, BLOCK],
  ['gemini', START, createContextOutput('AfterTool'), BLOCK],
  ['windsurf', START, POST_TOOL, BLOCK],
  ['cursor', { additional_context: 'T' }, { additional_context: 'T' }, { followup_message: 'T' }],
  ['vscode', createCopilotOutput('SessionStart'), createCopilotOutput('PostToolUse'), COPILOT_STOP],
  ['copilot', createCopilotOutput('SessionStart'), createCopilotOutput('PostToolUse'), COPILOT_STOP],
  ['antigravity', SYSTEM_MESSAGE, SYSTEM_MESSAGE, { decision: 'continue', reason: 'T' }],
])('output for %s uses its format', (host, ...expected) => {
  const events = ['session-start', 'post-tool', 'stop'];
  expect(events.map((event) => JSON.parse(formatHookOutput(host, event, 'T')))).toEqual(expected);
  expect(formatHookOutput(host, 'stop', '')).toBe('{}');
});

test("Claude Code's pre-compact output is plain text, except when Cursor runs that hook", () => {
  expect(formatHookOutput('claude-code', 'pre-compact', 'T')).toBe('Keep this in the summary:\nT');
  expect(formatHookOutput('claude-code', 'pre-compact', '')).toBe('');
  expect(formatHookOutput('claude-code', 'pre-compact', 'T', { cursor_version: '2' })).toBe('{}');
  expect(formatHookOutput('claude-code', 'prompt', 'T', { cursor_version: '2' })).toBe('{"continue":true}');
});

test.each([
  ['cursor', { loop_count: 0, status: 'completed' }, false],
  ['claude-code', { cursor_version: '2', loop_count: 1 }, true],
  ['cursor', { status: 'aborted' }, true],
  ['copilot', { stop_hook_active: true }, true],
  ['antigravity', { terminationReason: 'NO_TOOL_CALL', fullyIdle: true, cwd: 7 }, false],
  ['antigravity', { terminationReason: 'model_stop' }, false],
  ['antigravity', { terminationReason: 'USER_CANCELED' }, true],
  ['antigravity', { terminationReason: 'ERROR' }, true],
  ['antigravity', { terminationReason: 'NO_TOOL_CALL', continuationActive: true }, true],
])('a stop from %s with %j suppresses the offload request: %s', (host, input, suppressOffloadRequest) => {
  expect(parseHookCall(host, 'stop', input, '/')).toMatchObject({ suppressOffloadRequest });
});

test.each([
  [
    'claude-code',
    'stop',
    { session_id: 's', cwd: '/p', transcript_path: '/t', last_assistant_message: 'A' },
    { transcriptPath: '/t', answer: 'A' },
  ],
  ['claude-code', 'prompt', { session_id: 's', cwd: '/p', prompt: '<task-notification>x' }, { prompt: '' }],
  ['copilot', 'stop', { sessionId: 's', cwd: '/p', transcriptPath: '/t' }, { transcriptPath: '/t', answer: '' }],
  [
    'gemini',
    'stop',
    { session_id: 's', cwd: '/p', prompt: '<hook_context>B</hook_context>\nP', prompt_response: 'A' },
    { prompt: 'P', answer: 'A' },
  ],
  [
    'gemini',
    'stop',
    { session_id: 's', cwd: '/p', prompt: 'P', prompt_response: 'A\nB', stop_hook_active: true },
    { prompt: '', answer: '' },
  ],
  [
    'cursor',
    'prompt',
    { conversation_id: 's', workspace_roots: ['/p'], prompt: 'P', transcript_path: null },
    { prompt: 'P', canAttachText: false, transcriptPath: undefined },
  ],
  [
    'cursor',
    'stop',
    { conversation_id: 's', workspace_roots: ['/p'], hook_event_name: 'afterAgentResponse', text: 'A' },
    { answer: 'A', suppressOffloadRequest: true },
  ],
  [
    'antigravity',
    'prompt',
    { conversationId: 's', workspacePaths: ['/p'], lastUserInput: 'P' },
    { prompt: 'P', canAttachText: true },
  ],
  [
    'opencode',
    'stop',
    { sessionID: 's', cwd: '/p', prompt: 'P', last_assistant_message: 'A' },
    { prompt: 'P', answer: 'A' },
  ],
  ['windsurf', 'prompt', { session_id: 's', prompt: 'P' }, { prompt: 'P', canAttachText: true }],
  [
    'windsurf',
    'prompt',
    { trajectory_id: 's', agent_action_name: 'pre_user_prompt', tool_info: { user_prompt: 'P' } },
    { prompt: 'P', canAttachText: false },
  ],
  [
    'windsurf',
    'stop',
    {
      trajectory_id: 's',
      agent_action_name: 'post_cascade_response_with_transcript',
      tool_info: { transcript_path: '/t' },
    },
    { transcriptPath: '/t', suppressOffloadRequest: true },
  ],
])('%s input of %s is parsed: %j', (host, event, input, expected) => {
  if (host === 'windsurf') vi.stubEnv('DEVIN_PROJECT_DIR', '/p');
  expect(parseHookCall(host, event, input, '/')).toMatchObject({
    directory: '/p',
    caller: { agent: 's' },
    ...expected,
  });
});

test("the paths of each editor's tools are found", () => {
  const project = createProject({ 'a.ts': '', 'src/b c.ts': '' }, { git: false });
  const [first, second] = ['a.ts', 'src/b c.ts'].map(project.path);
  const patch = '*** Begin Patch\n*** Update File: a.ts\n*** Move to: src/b c.ts\n+cat x\n*** End Patch';
  for (const [input, expected] of [
    [{ tool_input: { file_path: first } }, [first]],
    [{ tool_input: { filePath: 'a.ts' } }, [first]],
    [{ toolArgs: JSON.stringify({ path: first }) }, [first]],
    [{ toolCall: { args: { AbsolutePath: first } } }, [first]],
    [{ toolArgs: patch }, [first, second]],
    [{ tool_input: { command: patch } }, [first, second]],
    [{ tool_input: { command: `sed -n '1,9p' a.ts | head; cd src && cat "b c.ts" missing.ts` } }, [first, second]],
    [{ tool_input: { command: 'git add a.ts && rg x src' } }, []],
    [{ tool_name: 'mcp_ctxos_change', tool_input: { path: 'a.ts' } }, []],
    [{ tool_input: null }, []],
  ])
    expect(parseHookCall('codex', 'post-tool', { cwd: project.root, ...input }, '/').toolPaths).toEqual(expected);
});

test('after `cd`, a hook uses the project, in the work tree that the agent is in', () => {
  const project = createProject({ 'src/a.ts': '' });
  const input = { tool_name: 'mcp__ctxos__change', session_root_dir: project.root };
  expect(findToolCallRoot('claude-code', { ...input, cwd: project.root }, '/')).toBeUndefined();
  const linkedRoot = join(createTempDirectory(), 'fix');
  project.git('worktree', 'add', '-q', linkedRoot);
  vi.stubEnv('CLAUDE_PROJECT_DIR', project.root);
  for (const [cwd, expected] of [
    [project.path('src'), project.root],
    [createProject().root, project.root],
    [project.path('deleted'), project.root],
    [join(linkedRoot, 'src'), linkedRoot],
  ]) {
    expect(parseHookCall('claude-code', 'stop', { cwd }, '/').directory).toBe(expected);
    expect(findToolCallRoot('claude-code', { ...input, cwd }, '/')).toBe(expected);
  }
  const findRoot = (root) => findToolCallRoot('claude-code', { ...input, cwd: linkedRoot, tool_input: { root } }, '/');
  expect(['.', '', '/other'].map(findRoot)).toEqual([linkedRoot, linkedRoot, undefined]);
  expect(JSON.parse(formatRootOutput('copilot', { toolArgs: { a: 1 } }, '/r'))).toEqual({
    modifiedArgs: { a: 1, root: '/r' },
  });
});

test.each([
  ['cursor', { conversation_id: 's', cursor_version: '2', transcript_path: '/t' }],
  ['windsurf', { session_id: 's' }],
])("when %s also runs Claude Code's hook, only one of the two replies, each time", async (host, input) => {
  const project = createProject({ '.agent-context/README.md': 'Be terse.' });
  const stdin = JSON.stringify({ ...input, cwd: project.root });
  const runHook = async (name) => (await project.cli(['hook', 'session-start', '--host', name], { stdin })).stdout;
  for (const _start of ['startup', 'compaction']) {
    const outputs = await Promise.all([host, 'claude-code'].map(runHook));
    expect(outputs.toSorted()).toEqual([
      expect.stringMatching(host === 'cursor' ? /additional_context.*terse/ : /additionalContext.*terse/),
      '{}\n',
    ]);
  }
});

test("Antigravity gets the brief once, and a tool's memories before the next model call", () => {
  const selectEvent = (event, input) => {
    const call = selectHookCall('antigravity', event, { conversationId: 's', cwd: '/p', ...input }, '/');
    return call && [call.event, ...call.toolPaths].join(' ');
  };
  expect([
    selectEvent('session-start', { invocationNum: 0 }),
    selectEvent('prompt', { invocationNum: 0 }),
    selectEvent('post-tool', { toolCall: { args: { TargetFile: '/p/a.ts' } } }),
    selectEvent('session-start', { invocationNum: 1 }),
    selectEvent('prompt', { invocationNum: 1 }),
    selectEvent('prompt', { invocationNum: 2 }),
    selectEvent('session-start', { invocationNum: 0 }),
  ]).toEqual(['session-start', 'prompt', undefined, undefined, 'post-tool /p/a.ts', undefined, undefined]);
});

test("a subagent's prompt and stop are ignored, and its tool calls are not its parent's", () => {
  const input = { sessionId: 's', agentId: 'a', cwd: '/p', prompt: 'Never use npm', toolArgs: { path: 'a.ts' } };
  const agents = ['prompt', 'stop', 'post-tool'].map(
    (event) => selectHookCall('copilot', event, input, '/')?.caller.agent,
  );
  expect(agents).toEqual([undefined, undefined, 's/a']);
  expect(parseHookCall('copilot', 'post-tool', input, '/').parentCaller.agent).toBe('s');
});
