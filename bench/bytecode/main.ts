// node bench/bytecode/main.ts [--rounds 200] [--program PATH_TO_CTXOS_JS]
// Makes same-size edits and reverts of a Python module through the MCP server, at random timing, and counts the runs
// that executed stale bytecode.
import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { type Program, startServer } from '../support/program.ts';
import { computeMedian, describeHardware, formatMarkdownTable } from '../support/report.ts';
import { BUILT_CTXOS, createIsolatedEnvironment, createTempDirectory, runBenchGit } from '../support/workspace.ts';

const { values } = parseArgs({ options: { rounds: { type: 'string', default: '200' }, program: { type: 'string' } } });
const program: Program = values.program ? [process.execPath, values.program] : BUILT_CTXOS;
const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
const MAX_DELAY_MS = 400;
const roundCount = Number(values.rounds);
const PRINT_SCRIPT = 'import number; print("value", number.VALUE)';
const formatModule = (value: number) => `VALUE = ${value}\n`;

const cwd = createTempDirectory('project');
const modulePath = join(cwd, 'number.py');
runBenchGit(cwd, 'init', '-q');
writeFileSync(join(cwd, '.gitignore'), '__pycache__\n');
writeFileSync(modulePath, formatModule(1000));
const env = createIsolatedEnvironment({ PYTHONDONTWRITEBYTECODE: '' });
const server = await startServer(program, ['mcp'], { cwd, env });

const totals = { runs: 0, stale: 0, future: 0 };
const callDurationsMs: number[] = [];

function recordRun(output: string, expectedValue: string | undefined): void {
  const value = /^value (\d+)/m.exec(output)?.[1];
  if (!value) throw new Error(`Python printed no value: ${output}`);
  totals.runs++;
  if (value !== expectedValue) totals.stale++;
}

/** Imports the module outside ctxos, and compares its value with the source on disk. */
function checkCurrentModule(): void {
  if (statSync(modulePath).mtimeMs > Date.now() + 1) totals.future++;
  const output = execFileSync(python, ['-c', PRINT_SCRIPT], { cwd, env, encoding: 'utf8' });
  recordRun(output, /\d+/.exec(readFileSync(modulePath, 'utf8'))?.[0]);
}

checkCurrentModule();
for (let index = 0; index < roundCount; index++) {
  const value = 1001 + index;
  const autoRevert = index % 2 === 0;
  const verify = `"${python}" -c '${PRINT_SCRIPT}; exit(${autoRevert ? 1 : 0})'`;
  await sleep(randomInt(MAX_DELAY_MS));
  const { text, wallMs } = await server.call('change', {
    path: 'number.py',
    content: formatModule(value),
    verify,
    autoRevert,
  });
  callDurationsMs.push(wallMs);
  recordRun(text, String(value));
  if (!autoRevert) {
    await sleep(randomInt(MAX_DELAY_MS));
    await server.call('ops', { action: 'change.undo' });
  }
  if (readFileSync(modulePath, 'utf8') !== formatModule(1000))
    throw new Error(`Round ${index} was not reverted: ${text}`);
  checkCurrentModule();
}
await server.close();

console.log(describeHardware());
console.log(
  formatMarkdownTable(
    ['edits and reverts', 'Python runs', 'with stale bytecode', 'files dated in the future', 'median change call, ms'],
    [[roundCount, totals.runs, totals.stale, totals.future, computeMedian(callDurationsMs)]],
  ),
);
if (totals.stale + totals.future > 0) process.exitCode = 1;
