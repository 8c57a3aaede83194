// Runs every operation on a populated project, once for each mode that has its own result shape.
import { onTestFinished, vi } from 'vitest';
import { CLI_CALLER, createProject } from './project.ts';
import { FILES } from './scenario/inputs.ts';
import { runMapSteps } from './scenario/map-steps.ts';
import { runChatSteps, runMemorySteps, runModelSteps, runSessionSteps } from './scenario/memory-steps.ts';
import { runEditorSteps, runHubSteps, runTransferSteps } from './scenario/transfer-steps.ts';
import { runCodeSteps, runCommandSteps } from './scenario/work-steps.ts';

/** Returns `{ name, operation, text, data }` for each step in order. `name` is `operation` or `operation (mode)`. */
export async function runScenario() {
  onTestFinished(() => vi.unstubAllEnvs());
  const steps = [];
  const getOperationName = (name) => name.split(' ')[0];
  const record = (name, { text, data }) => steps.push({ name, operation: getOperationName(name), text, data });
  const createStepRunner =
    (project) =>
    async (name, input = {}, caller = CLI_CALLER, contextOverrides = {}) => {
      const result = await project.call(getOperationName(name), input, caller, contextOverrides).catch((cause) => {
        throw new Error(`Step "${name}" failed`, { cause });
      });
      record(name, result);
      return result.data;
    };
  const project = createProject(FILES);
  const scenario = { project, step: createStepRunner(project), createStepRunner, record };

  await scenario.step('init', { name: 'Shop', goal: 'Sell books', yes: true });
  for (const runSteps of [
    runCodeSteps,
    runCommandSteps,
    runMemorySteps,
    runSessionSteps,
    runChatSteps,
    runMapSteps,
    runTransferSteps,
    runModelSteps,
    runHubSteps,
    runEditorSteps,
  ])
    await runSteps(scenario);
  return steps;
}
