// A project with ctxos installed in every editor, and the table of checks that the scenarios fill.
import type { Program } from '../support/program.ts';
import { createTempDirectory, runBenchGit } from '../support/workspace.ts';
import { type BenchEditor, createEditorDrivers, writeFiles } from './editors.ts';
import { type ModelStep, startMockModel } from './mock-model.ts';

export const buildCartSource = (body: string) => `export function total(price, count) {\n  return ${body};\n}\n`;
export const VERIFY_COMMAND = 'node check.mjs';
export const TOOL_NAMES = ['explore', 'inspect', 'change', 'verify', 'remember', 'recall', 'ship', 'ops'];

export interface HarnessOptions {
  readonly installDirectory: string;
  readonly ctxos: Program;
  /** The editors that run in the scenarios that treat each editor alike. */
  readonly editorNames: readonly BenchEditor[];
  /** Receives the requests of each stage. */
  readonly outputDirectory: string | undefined;
  /** The stage, description and result of each check. */
  readonly rows: string[][];
}

export const callEditorTool = (tool: string, args: object): ModelStep => ({ tool, args, isEditorTool: true });
export const countOccurrences = (text: string | undefined, substring: string) =>
  (text ?? '').split(substring).length - 1;

export async function createHarness({ installDirectory, ctxos, editorNames, outputDirectory, rows }: HarnessOptions) {
  const project = createTempDirectory('shop');
  writeFiles(project, {
    'cart.mjs': buildCartSource('price'),
    'check.mjs':
      "import assert from 'node:assert';\nimport { total } from './cart.mjs';\nassert.equal(total(3, 4), 12);\n",
  });
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'start'],
  ])
    runBenchGit(project, ...args);
  const model = await startMockModel();
  const editors = createEditorDrivers(installDirectory, ctxos, project, model.url);

  const createChecks = (stage: string) => {
    const recordResult = (description: string, failure: string | false) => {
      rows.push([stage, description, failure ? `NO: ${failure}` : 'yes']);
      if (failure) process.exitCode = 1;
    };
    return {
      expectContains(description: string, text: string | undefined, ...expectedSubstrings: string[]) {
        const missing = expectedSubstrings.filter((substring) => !text?.includes(substring));
        recordResult(description, missing.length > 0 && `lacks ${missing.join(', ')}`);
      },
      expectEqual(description: string, actual: unknown, expected: unknown) {
        const [actualJson, expectedJson] = [JSON.stringify(actual), JSON.stringify(expected)];
        recordResult(description, actualJson !== expectedJson && `${actualJson}, not ${expectedJson}`);
      },
    };
  };

  /** Scripts the model, runs `startEditor`, and returns the model's requests with the checks of `stage`. */
  async function runStage(
    stage: string,
    steps: ModelStep[],
    startEditor: (requests: string[]) => Promise<unknown>,
    subagentSteps?: Record<string, ModelStep[]>,
  ) {
    console.error(stage);
    const { requests, auxiliaryRequests } = model.setSteps(steps, subagentSteps);
    await startEditor(requests);
    if (outputDirectory)
      writeFiles(outputDirectory, { [`${stage}.jsonl`]: [...requests, ...auxiliaryRequests].join('\n') });
    return { requests, auxiliaryRequests, ...createChecks(stage) };
  }

  return {
    project,
    editors,
    editorNames,
    installOutput: await editors.runCtxos('install', '--yes'),
    createChecks,
    runStage,
    runChat: (stage: string, editor: BenchEditor, prompt: string, steps: ModelStep[], ...args: string[]) =>
      runStage(stage, steps, () => editors.sendPrompt(editor, prompt, ...args)),
  };
}

export type Harness = Awaited<ReturnType<typeof createHarness>>;
