// node bench/hooks/memories.ts [--built] [--objects 10000]
// The cost of the hooks that give memories, beside a bare Node start.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runCommand } from '../support/program.ts';
import { computeMedian, describeHardware, formatMarkdownTable } from '../support/report.ts';
import { createEmptyRepository, generateWords, writeMemories } from '../support/stores.ts';
import { BUILT_CTXOS, createIsolatedEnvironment, installCtxos } from '../support/workspace.ts';

const { values } = parseArgs({
  options: { built: { type: 'boolean' }, objects: { type: 'string', default: '10000' } },
});
const program = values.built ? BUILT_CTXOS : installCtxos().program;
const [WARM_UP_COUNT, RUN_COUNT] = [6, 15];
// A timeout would report the limit instead of the cost.
const processOptions = {
  cwd: createEmptyRepository(),
  env: createIsolatedEnvironment({ CTXOS_PROMPT_TIMEOUT_MS: '60000' }),
};
const rows: (string | number)[][] = [];
let sessionNumber = 0;

function runHook(event: string, input: object = {}) {
  const stdin = JSON.stringify({ cwd: processOptions.cwd, session_id: `chat-${++sessionNumber}`, ...input });
  return runCommand(program, ['hook', event, '--host', 'claude-code'], { ...processOptions, stdin });
}

async function measureRuns(name: string, run: () => ReturnType<typeof runCommand>): Promise<void> {
  const results = [];
  for (let index = 0; index < WARM_UP_COUNT + RUN_COUNT; index++) results.push(await run());
  const measured = results.slice(WARM_UP_COUNT);
  const columns = [
    measured.map(({ wallMs }) => wallMs),
    measured.map(({ cpuMs }) => cpuMs),
    measured.map(({ stdout }) => stdout.length),
  ];
  rows.push([name, ...columns.map(computeMedian)]);
}

const readInput = { tool_name: 'Read', tool_input: { file_path: join(processOptions.cwd, 'a.ts') } };
await measureRuns('bare Node', () => runCommand([process.execPath], ['-e', ''], processOptions));
await runCommand(program, ['init'], processOptions);
await measureRuns('session-start, no memories', () => runHook('session-start'));
await measureRuns('post-tool, no memories', () => runHook('post-tool', readInput));
const memories = writeMemories(processOptions.cwd, Number(values.objects));
await runCommand(program, ['recall', generateWords(3)], processOptions);
await measureRuns('session-start', () => runHook('session-start'));
await measureRuns('post-tool, none anchored', () => runHook('post-tool', readInput));
await measureRuns('prompt that needs no code', () => runHook('prompt', { prompt: `${generateWords(2)}?` }));
console.log(`${describeHardware()}; ${memories.length} memories\n`);
console.log(formatMarkdownTable(['median', 'wall ms', 'CPU ms', 'output bytes'], rows));
