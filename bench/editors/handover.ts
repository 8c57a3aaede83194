// Continues one task across editors, with a model that calls the ctxos tools.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { APPROVE_CODEX_TOOLS } from './editors.ts';
import { callEditorTool, type Harness, VERIFY_COMMAND as verify } from './harness.ts';

const TASK = 'make total multiply by the count';
const PROMPT = 'Go on.';

async function checkCodexWithoutHooks({ runChat }: Harness): Promise<void> {
  const edits = [{ path: 'cart.mjs', find: 'return price', replace: 'return price + count' }];
  const steps = [
    { tool: 'explore', args: { intent: TASK } },
    { tool: 'change', args: { edits, verify } },
  ];
  let chat = await runChat('codex, code mode, no hooks', 'codex', PROMPT, steps, ...APPROVE_CODEX_TOOLS);
  chat.expectContains(
    "the first request has the instructions' opening and the skill",
    chat.requests[0],
    'explore(intent) replaces',
    'ctxos/SKILL.md',
  );
  chat.expectContains('an edit is made and its test fails', chat.requests[2], 'FAIL');

  const rememberStep = { tool: 'remember', args: { persona: 'You keep the till of a tea shop.' } };
  chat = await runChat('codex, no approvals', 'codex', PROMPT, [rememberStep, { tool: 'explore', args: {} }]);
  chat.expectContains(
    '`remember` needs no approval, and `explore()` resumes',
    chat.requests[2],
    'Persona: You keep',
    TASK,
    'Touched: cart.mjs',
    'Verify: FAIL',
  );
}

async function checkOpencodeCompaction({ project, editors, runStage }: Harness): Promise<void> {
  const steps = [
    callEditorTool('write', { filePath: join(project, 'more.txt'), content: 'cup 5\n' }),
    { tool: 'remember', args: { state: { focus: 'Cups are priced' } } },
  ];
  const chat = await runStage('opencode-1, compaction', steps, () =>
    editors.withOpencodeServer(async (post) => {
      const { id } = await post('/session', {});
      const sendPrompt = () => post(`/session/${id}/message`, { parts: [{ type: 'text', text: PROMPT }] });
      await sendPrompt();
      await sleep(3000);
      await post(`/session/${id}/summarize`, { providerID: 'mock', modelID: 'm' });
      await sendPrompt();
    }),
  );
  chat.expectContains('the request for a summary has the task', chat.auxiliaryRequests.at(-1), 'more.txt', 'Touched: ');
  chat.expectContains('the brief is built again afterwards', chat.requests.at(-1), 'Focus: Cups are priced');
}

export async function checkHandover(harness: Harness): Promise<void> {
  const { project, editors, runChat } = harness;
  await checkCodexWithoutHooks(harness);

  const writeStep = callEditorTool('write_file', { file_path: join(project, 'NOTES.md'), content: 'It adds.\n' });
  const stateStep = { tool: 'remember', args: { state: { focus: 'The sum should be a product' } } };
  let chat = await runChat('gemini, handover', 'gemini', PROMPT, [writeStep, stateStep]);
  chat.expectContains(
    "the brief has Codex's task, file, verdict and persona",
    chat.requests[0],
    TASK,
    'Touched: cart.mjs',
    'Verify: FAIL',
    'tea shop',
  );

  chat = await runChat('claude-code, handover', 'claude-code', PROMPT, []);
  chat.expectContains(
    "the brief has the task, and Gemini's state and external edit",
    chat.requests[0],
    TASK,
    'should be a product',
    'NOTES.md',
  );
  chat = await runChat(
    'claude-code, compaction',
    'claude-code',
    '/compact',
    ['<summary>Totals.</summary>'],
    '--continue',
  );
  chat.expectContains('the request for a summary has the task', chat.requests[0], 'Keep this in the summary:');

  const fixStep = { tool: 'change', args: { edits: [{ path: 'cart.mjs', find: '+', replace: '*' }], verify } };
  chat = await runChat('opencode-2, handover', 'opencode-2', PROMPT, [fixStep], '--session', 'ses_fix');
  chat.expectContains('the fix passes', chat.requests[1], 'PASS');
  await editors.compactOpencode2Session('ses_fix');
  chat = await runChat(
    'opencode-2, compaction',
    'opencode-2',
    PROMPT,
    ['## Objective\nTotals.'],
    '--session',
    'ses_fix',
  );
  chat.expectContains('the request for a summary has the task', chat.requests[0], 'Keep this in the summary:');
  chat.expectContains('the next request has the summary and the brief', chat.requests[1], 'Totals.', 'tea shop');
  chat = await runChat('copilot, handover', 'copilot', PROMPT, [
    { tool: 'ship', args: { summary: 'Totals multiply' } },
  ]);
  chat.expectContains("it ships on OpenCode's receipt", chat.requests[1], 'Shipped. Passed');

  await editors.approveCodexHooks();
  chat = await runChat('codex, code mode', 'codex', PROMPT, []);
  chat.expectContains('the brief has the shipped work', chat.requests[0], 'Shipped', 'Totals multiply', 'tea shop');
  await checkOpencodeCompaction(harness);
}
