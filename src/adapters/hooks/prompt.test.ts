import { expect, test } from 'vitest';
import { createChat } from '../../../test/support/chat.ts';
import { waitForServer } from '../../../test/support/processes.ts';
import { createProject } from '../../../test/support/project.ts';
import { listActiveTasks } from '../../session/active-task.ts';
import { handleHook } from '../../session/hook-handlers.ts';
import { composePromptContext } from '../../session/prompt-context.ts';
import { setDisabledDirectories } from '../../workspace/registry.ts';
import { listSharedServers } from '../../workspace/shared-servers.ts';
import { provideCode } from './code-provider.ts';
import { requestContext } from './context-client.ts';
import { formatHookOutput, getContextLimit, isRepeatedStart, parseHookCall } from './dialects.ts';

const TOTAL_SOURCE = 'export function computeCartTotal(price: number, quantity: number) {\n  return price;\n}';
const FILES = {
  'src/cart.ts': `${TOTAL_SOURCE}\n`,
  'src/mail.ts': 'export function sendInvoice(address: string) {\n  return address.trim();\n}\n',
  'src/login.ts': 'export function checkPassword(hash: string) {\n  return hash.length > 0;\n}\n',
};
const PROMPT = 'computeCartTotal ignores the quantity';
const LIMIT = getContextLimit('claude-code');
const HOOK_CALLER = { via: 'hook', client: 'claude-code', agent: 's1' };

const findCode = (project, text, limit = LIMIT) =>
  provideCode(project.context(HOOK_CALLER), { text, isFirst: true }, limit);

/** Fires a hook in this process. Returns the prompts for which it would ask the shared server. */
async function listSearchedPrompts(project, input, host = 'claude-code') {
  const prompts = [];
  const call = parseHookCall(host, 'prompt', { cwd: project.root, session_id: 's1', ...input }, '/');
  await handleHook(call, { findPromptContext: async (prompt) => String(prompts.push(prompt)) });
  return prompts;
}

async function runPromptHook(project, timeoutMs, env = {}) {
  const { status, stdout, stderr } = await project.cli(['hook', 'prompt', '--host', 'claude-code'], {
    stdin: JSON.stringify({ session_id: 's1', prompt: PROMPT }),
    env: { CTXOS_PROMPT_TIMEOUT_MS: String(timeoutMs), ...env },
  });
  expect([status, stderr]).toEqual([0, '']);
  return JSON.parse(stdout);
}

test('the command attaches the code once, and the next chat learns the task', async () => {
  const project = createProject(FILES);
  const { hookSpecificOutput } = await runPromptHook(project, 60_000);
  expect(hookSpecificOutput.hookEventName).toBe('UserPromptSubmit');
  expect(hookSpecificOutput.additionalContext).toContain(TOTAL_SOURCE);
  // The MCP server could not resolve a slot of the hook.
  expect(hookSpecificOutput.additionalContext).not.toMatch(/\bS\d/);
  expect(await runPromptHook(project, 60_000)).toEqual({});
  await project.call('change', { path: 'src/cart.ts', find: 'return price', replace: 'return price * quantity' });
  expect(listActiveTasks(project.base)).toMatchObject([{ intent: PROMPT, edited: ['src/cart.ts'] }]);
});

test('after a timeout the shared server stays, and serves current code', async () => {
  const project = createProject(FILES);
  const query = { kind: 'code', prompt: { text: PROMPT, isFirst: true }, limit: LIMIT, deadline: Date.now() };
  expect(await requestContext({ directory: project.root, caller: HOOK_CALLER, query })).toBe('');
  const { pid } = await waitForServer();
  const findAttachedText = async () => (await runPromptHook(project, 60_000)).hookSpecificOutput.additionalContext;
  expect(await findAttachedText()).toContain(TOTAL_SOURCE);
  project.write({ 'src/cart.ts': FILES['src/cart.ts'].replace('return price', 'return price + 1') });
  expect(await findAttachedText()).toContain('return price + 1;');
  expect(listSharedServers()).toMatchObject([{ pid }]);
  expect(project.exists('.agent-context')).toBe(false);
});

test('without a shared server, the hook searches in its own process and attaches the code once', async () => {
  const project = createProject(FILES);
  const env = { CTXOS_NO_SERVER: '1' };
  expect((await runPromptHook(project, 60_000, env)).hookSpecificOutput.additionalContext).toContain(TOTAL_SOURCE);
  expect(await runPromptHook(project, 60_000, env)).toEqual({});
  expect(listSharedServers()).toEqual([]);
});

test('a prompt that states a rule gets the notice of the rule and then its code', async () => {
  const { stdout } = await createProject(FILES).cli(['hook', 'prompt'], {
    stdin: JSON.stringify({ session_id: 's1', prompt: `${PROMPT}. From now on, always use integer cents.` }),
    env: { CTXOS_PROMPT_TIMEOUT_MS: '60000' },
  });
  expect(JSON.parse(stdout).hookSpecificOutput.additionalContext).toMatch(/may state a lasting rule.*return price;/s);
});

test.each([{}, { CTXOS_NO_SERVER: '1' }])('memories precede the code, and are attached once (%j)', async (env) => {
  const project = createProject(FILES);
  await project.call('remember', { text: 'computeCartTotal rounds each quantity down' });
  const { additionalContext } = (await runPromptHook(project, 60_000, env)).hookSpecificOutput;
  expect(additionalContext).toMatch(/^ctxos: from memory.*\n.*rounds each quantity down[\s\S]*return price;/);
  expect(additionalContext.match(/rounds each/g)).toHaveLength(1);
});

test('a code search that misses the deadline leaves the memories', async () => {
  const project = createProject(FILES);
  await project.call('remember', { text: 'computeCartTotal rounds each quantity down' });
  const findPromptContext = (prompt, kind) => {
    const query = { kind, prompt, limit: LIMIT, deadline: Date.now() + (kind === 'code' ? 0 : 60_000) };
    return requestContext({ directory: project.root, caller: HOOK_CALLER, query });
  };
  const call = parseHookCall('claude-code', 'prompt', { session_id: 's1', prompt: PROMPT }, project.root);
  expect(await handleHook(call, { findPromptContext })).toMatch(/^ctxos: from memory.*\n.*rounds each quantity.*$/);
});

test("Gemini CLI's pre-compact hook clears the record of sent code only if a summary follows", async () => {
  const project = createProject(FILES);
  const chat = createChat(project, { host: 'gemini' });
  await (await findCode(project, PROMPT)).recordDelivery();
  for (const _modelCall of [1, 2]) {
    await chat.fireHook('pre-compact');
    chat.logMessage('assistant', 'an ordinary turn');
    expect(await findCode(project, PROMPT)).toBeUndefined();
  }
  chat.logMessage('user', '<state_snapshot>goal</state_snapshot>');
  expect((await findCode(project, PROMPT)).text).toContain(TOTAL_SOURCE);
});

test('code is attached again after an edit or a compaction', async () => {
  const project = createProject(FILES);
  await (await findCode(project, PROMPT)).recordDelivery();
  expect(await findCode(project, PROMPT)).toBeUndefined();
  project.write({ 'src/cart.ts': FILES['src/cart.ts'].replace('return price', 'return price + 1') });
  const editedCode = await findCode(project, PROMPT);
  expect(editedCode.text).toContain('return price + 1;');
  await editedCode.recordDelivery();
  await handleHook(parseHookCall('claude-code', 'pre-compact', { session_id: 's1' }, project.root));
  expect((await findCode(project, PROMPT)).text).toContain('return price + 1;');
});

test('room below the limit goes to a helper that would otherwise be listed by its signature', async () => {
  const statements = Array.from({ length: 25 }, (_, index) => `  const band${index} = Math.max(${index}, amount);`);
  const helper = `export function applyBands(amount: number) {\n${statements.join('\n')}\n}`;
  const project = createProject({
    ...FILES,
    'src/bands.ts': `${helper}\n`,
    'src/cart.ts': `import { applyBands } from './bands';\n\n${TOTAL_SOURCE.replace('return price', 'return applyBands(price)')}\n`,
  });
  expect((await findCode(project, PROMPT)).text).toContain(helper);
  const { text } = await findCode(project, PROMPT, { maxCharacters: 1700, maxTokens: 4000 });
  expect(text).toContain('uses: src/bands.ts:1-27');
  expect(text.length).toBeLessThanOrEqual(1700);
});

test('a prompt that matches no code gets nothing, and a question starts no task', async () => {
  const project = createProject(FILES);
  expect(await findCode(project, 'Suggest a vegetarian recipe for dinner tonight')).toBeUndefined();
  await (await findCode(project, 'How does computeCartTotal use the quantity?')).recordDelivery();
  expect(listActiveTasks(project.base)).toEqual([]);
});

test.each([
  ['claude-code', (text) => text.length],
  ['codex', (text) => Buffer.byteLength(text)],
])('the text for %s is within its limit', async (host, measureText) => {
  const lines = Array.from({ length: 900 }, (_, index) => `  price += quantity * rates.注文の割引率${index};`);
  const project = createProject({ ...FILES, 'src/cart.ts': TOTAL_SOURCE.replace('\n', `\n${lines.join('\n')}\n`) });
  const { text } = await findCode(project, PROMPT, getContextLimit(host));
  expect(text).toContain('part of computeCartTotal');
  expect(measureText(text)).toBeLessThanOrEqual(10_000);
});

test('a memory of the code is attached only if the policy lets the editor read it', async () => {
  const project = createProject(FILES);
  await project.call('remember', { facts: [{ text: 'Totals are in cents.', about: 'src/cart.ts#computeCartTotal' }] });
  expect((await findCode(project, PROMPT)).text).toContain('Totals are in cents.');
  await project.call('policy.access', { client: 'claude*', read: 'none', write: 'none' }, { via: 'cli' });
  const { text } = await findCode(project, PROMPT);
  expect(text).toContain(TOTAL_SOURCE);
  expect(text).not.toContain('cents');
});

test('providers share the limit in order, and one that fails or exceeds it is omitted', async () => {
  const delivered = [];
  const createProvider = (getText) => async (_context, _prompt, limit) => {
    const text = getText(limit);
    return { text, recordDelivery: () => delivered.push(text) };
  };
  const providers = [
    createProvider(() => 'first'),
    () => Promise.reject(new Error('failed')),
    createProvider(({ maxCharacters }) => 'x'.repeat(maxCharacters + 1)),
    createProvider(({ maxCharacters }) => 'y'.repeat(maxCharacters)),
  ];
  const composed = await composePromptContext({}, {}, { maxCharacters: 10, maxTokens: 100 }, providers);
  expect([composed.text, delivered]).toEqual(['first\n\nyyy', []]);
  await composed.recordDelivery();
  expect(delivered).toEqual(['first', 'yyy']);
});

test('no search starts for a reply, in Cursor, with the hook off or in a disabled directory', async () => {
  const project = createProject(FILES);
  expect(await listSearchedPrompts(project, { prompt: PROMPT })).toEqual([{ text: PROMPT, isFirst: true }]);
  expect(await listSearchedPrompts(project, { lastUserInput: PROMPT }, 'antigravity')).toEqual([
    { text: PROMPT, isFirst: false },
  ]);
  for (const input of [{ prompt: 'yes, do that' }, { prompt: 7 }, {}, { prompt: PROMPT, cursor_version: '2' }])
    expect(await listSearchedPrompts(project, input)).toEqual([]);

  const install = (input) => project.call('install', { host: ['claude-code'], yes: true, ...input }, { via: 'cli' });
  await install({ promptHook: false });
  expect((await install({})).text).toContain('The prompt hook is off.');
  expect(await listSearchedPrompts(project, { prompt: PROMPT })).toEqual([]);
  await install({ promptHook: true });
  expect(await listSearchedPrompts(project, { prompt: PROMPT })).toHaveLength(1);
  setDisabledDirectories([project.root]);
  expect(await listSearchedPrompts(project, { prompt: PROMPT })).toEqual([]);
});

test('a subagent is told about the tools', async () => {
  const text = await handleHook(parseHookCall('codex', 'subagent-start', {}, createProject(FILES).root));
  expect(JSON.parse(formatHookOutput('codex', 'subagent-start', text)).hookSpecificOutput).toEqual({
    hookEventName: 'SubagentStart',
    additionalContext: expect.stringMatching(/explore.*inspect.*change/),
  });
});

test.each([
  ['codex', { hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: 'T' } }],
  ['gemini', { hookSpecificOutput: { hookEventName: 'BeforeAgent', additionalContext: 'T' } }],
  ['vscode', { modifiedTransformedPrompt: 'P\n\nT' }],
  ['antigravity', { injectSteps: [{ systemMessage: { systemMessage: 'T' } }] }],
  ['cursor', { continue: true }],
])("a prompt's context for %s uses its format", (host, expected) => {
  expect(JSON.parse(formatHookOutput(host, 'prompt', 'T', { transformedPrompt: 'P' }))).toEqual(expected);
});

test("Copilot's prompt is never replaced by the context alone, and Antigravity gets it once a turn", () => {
  expect(formatHookOutput('vscode', 'prompt', 'T', { prompt: 'P' })).toBe('{}');
  expect([0, 1].map((invocationNum) => isRepeatedStart('prompt', { invocationNum }))).toEqual([false, true]);
});

test('Gemini CLI is told about its escaping, and the brief that it prepends is not part of the prompt', () => {
  expect(formatHookOutput('gemini', 'prompt', 'a < b')).toContain('HTML-escapes');
  const input = { prompt: `<hook_context>ctxos: current state\nFocus: refunds</hook_context>\n\n${PROMPT}` };
  expect(parseHookCall('gemini', 'prompt', input, '/').prompt).toBe(PROMPT);
});

test('a question gets its answer once, even if it is too short for a search', async () => {
  const project = createProject({
    ...FILES,
    'src/main.ts': "import { sendInvoice } from './mail';\nsendInvoice('a');\n",
  });
  expect(await listSearchedPrompts(project, { prompt: 'What is this repo?' })).toHaveLength(1);
  expect((await findCode(project, 'What is this repo?')).text).toContain('\nOverview of ');
  const answer = await findCode(project, 'Who calls sendInvoice? Change nothing.');
  expect(answer.text).toContain("callers of src/mail.ts#sendInvoice:\nsrc/main.ts\n 2: sendInvoice('a');");
  await answer.recordDelivery();
  expect(await findCode(project, 'Who calls sendInvoice?')).toBeUndefined();
  expect((await findCode(project, 'How is the cart total computed?')).text).toMatch(/\nMain path for .*return price;/s);
  expect(await findCode(project, 'What is the tallest mountain of the Andes?')).toBeUndefined();
});

test('a prompt that arrives after the search deadline is still captured', async () => {
  const project = createProject(FILES);
  await runPromptHook(project, 1);
  expect((await project.call('chat.list', {}, { via: 'cli', client: 'cli' })).data.total).toBe(1);
});
