// Agents in several work trees of one repository.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runBenchGit } from '../support/workspace.ts';
import { buildCartSource, callEditorTool, type Harness, VERIFY_COMMAND } from './harness.ts';

export async function checkWorkTrees({ project, editors, runStage, runChat }: Harness): Promise<void> {
  const createEditSteps = (body: string) => [
    {
      tool: 'change',
      args: { edits: [{ path: 'cart.mjs', find: 'return price', replace: `return ${body}` }], verify: VERIFY_COMMAND },
    },
  ];
  const shipStep = { tool: 'ship', args: { summary: 'Totals' } };
  const subagentInput = {
    description: 'Fix',
    prompt: 'Multiply in cart.mjs',
    isolation: 'worktree',
    run_in_background: false,
  };
  const { requests, expectContains, expectEqual } = await runStage(
    'claude-code, work trees',
    [
      callEditorTool('EnterWorktree', { name: 'sum' }),
      ...createEditSteps('price + count'),
      callEditorTool('Agent', subagentInput),
      shipStep,
    ],
    () => editors.sendPrompt('claude-code', 'Go on.'),
    { [subagentInput.prompt]: [...createEditSteps('price * count'), shipStep] },
  );
  const workTrees = runBenchGit(project, 'worktree', 'list', '--porcelain').match(/(?<=^worktree ).*/gm) ?? [];
  expectEqual(
    "the main checkout, the subagent's tree and the chat's tree each have their own edit",
    workTrees.map((workTree) => readFileSync(join(workTree, 'cart.mjs'), 'utf8')),
    ['price', 'price * count', 'price + count'].map(buildCartSource),
  );
  const findLastRequest = (text: string) => requests.findLast((request) => request.includes(text));
  expectContains('the subagent ships on its own receipt', findLastRequest(`Work tree: ${workTrees[1]}`), 'Shipped');
  expectContains(
    "the chat cannot ship on the subagent's receipt",
    findLastRequest(`Work tree: ${workTrees[2]}`),
    'FAIL',
    'REFUSED',
  );

  const copilotChat = await runChat('copilot, work trees', 'copilot', 'Go on.', createEditSteps('count'));
  copilotChat.expectContains(
    'its hook names the work tree, so a write is not refused',
    copilotChat.requests[1],
    'Applied',
    `Work tree: ${project}"`,
  );
}
