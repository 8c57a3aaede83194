// With capture off, the stop hook must ask for an offload. The same chats start a subagent.
import { setTimeout as sleep } from 'node:timers/promises';
import { APPROVE_CODEX_TOOLS, type BenchEditor } from './editors.ts';
import { callEditorTool, countOccurrences, type Harness } from './harness.ts';
import { readArchivedTurns } from './hooks.ts';
import type { ModelStep } from './mock-model.ts';

const SUBAGENT_INPUT = { description: 'Count', prompt: 'Count the teas' };
const SUBAGENT_STEPS: Partial<Record<BenchEditor, ModelStep>> = {
  'claude-code': callEditorTool('Agent', { ...SUBAGENT_INPUT, run_in_background: false }),
  copilot: callEditorTool('task', { ...SUBAGENT_INPUT, name: 'count', agent_type: 'explore' }),
  'opencode-1': callEditorTool('task', { ...SUBAGENT_INPUT, subagent_type: 'explore' }),
  'opencode-2': callEditorTool('subagent', { ...SUBAGENT_INPUT, agent: 'explore' }),
};

export async function checkOffload({ editors, editorNames, runStage, createChecks }: Harness): Promise<void> {
  await editors.runCtxos('install', '--yes', '--no-capture');
  await editors.approveCodexHooks();
  for (const editor of editorNames) {
    const subagentStep = SUBAGENT_STEPS[editor];
    const steps = [
      ...(subagentStep ? [subagentStep] : []),
      { tool: 'change', args: { edits: [{ path: `${editor}.txt`, content: 'tea 3\n' }] } },
      'Written.',
      { tool: 'remember', args: { state: { focus: editor }, journal: editor, offload: true } },
    ];
    const expectedRequestCount = steps.length + (subagentStep ? 2 : 1);
    const startEditor = (requests: string[]) =>
      editor === 'opencode-1'
        ? editors.withOpencodeServer(async (post) => {
            await post(`/session/${(await post('/session', {})).id}/message`, {
              parts: [{ type: 'text', text: 'Go on.' }],
            });
            for (let attempt = 0; requests.length < expectedRequestCount && attempt < 60; attempt++) await sleep(500);
          })
        : editors.sendPrompt(editor, 'Go on.', ...(editor === 'codex' ? APPROVE_CODEX_TOOLS : []));
    const { requests, expectContains, expectEqual } = await runStage(`${editor}, capture off`, steps, startEditor, {
      [SUBAGENT_INPUT.prompt]: ['Three.'],
    });
    if (subagentStep)
      expectContains('the subagent is told of the tools', requests[1], 'in place of Grep', SUBAGENT_INPUT.prompt);
    expectEqual(
      'the stop hook asks for one offload, which is saved',
      [requests.length, countOccurrences(requests.at(-1), 'Offloaded.')],
      [expectedRequestCount, 1],
    );
  }
  createChecks('capture off').expectEqual('no turn is stored', readArchivedTurns(editors.ctxosHome), []);
}
