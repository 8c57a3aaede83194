// node bench/memory/run.ts [--executable PATH | --built] [--objects 10000] [--quick]
// `--quick` measures only `remember` and `recall`.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createMemory } from '../../src/memory/memory.ts';
import { type ProcessOptions, runCommand, startServer } from '../support/program.ts';
import { computeMedian, computeP95, describeHardware, formatMarkdownTable } from '../support/report.ts';
import { createEmptyRepository, generateWords, writeMemories, writeMemory } from '../support/stores.ts';
import { createIsolatedEnvironment, selectCtxos } from '../support/workspace.ts';
import { runWriterCrashTest } from './writers.ts';

const { values } = parseArgs({
  options: {
    executable: { type: 'string' },
    quick: { type: 'boolean' },
    built: { type: 'boolean' },
    objects: { type: 'string', default: '10000' },
  },
});
const program = selectCtxos(values);
const CALL_COUNT = 300;

const createProcessOptions = (): ProcessOptions => ({ cwd: createEmptyRepository(), env: createIsolatedEnvironment() });

const processOptions = createProcessOptions();
await runCommand(program, ['init'], processOptions);
const memories = writeMemories(processOptions.cwd, Number(values.objects));
const commands = [
  [
    'first recall, which reads every file',
    await runCommand(program, ['recall', generateWords(3)], processOptions),
  ] as const,
];
const warmRecall = await runCommand(program, ['recall', generateWords(3)], processOptions);

const server = await startServer(program, ['mcp'], processOptions);
// Periodic sampling would delay the calls that are timed.
server.meter.pause();
const rows: (string | number)[][] = [];
async function measureCalls(name: string, call: (index: number) => Promise<{ wallMs: number }>): Promise<void> {
  const cpuBefore = server.meter.sample().cpuMs;
  const durationsMs: number[] = [];
  for (let index = 0; index < CALL_COUNT; index++) durationsMs.push((await call(index)).wallMs);
  rows.push([
    name,
    computeMedian(durationsMs),
    computeP95(durationsMs),
    (server.meter.sample().cpuMs - cpuBefore) / CALL_COUNT,
  ]);
}
const callRecall = (query: string) => server.call('recall', { query });
const callRemember = (text: string) => server.call('remember', { facts: [{ text }] });
for (let index = 0; index < 3; index++) await callRecall(generateWords(3));
await measureCalls('remember', () => callRemember(generateWords(16)));
await measureCalls('recall', () => callRecall(generateWords(4)));
const formatCallTable = () => formatMarkdownTable(['over MCP', 'median ms', 'p95 ms', 'server CPU ms a call'], rows);
if (values.quick) {
  await server.close();
  console.log(`${describeHardware()}; ${memories.length} objects\n\n${formatCallTable()}`);
  process.exit(0);
}
await measureCalls('recall right after a remember', () =>
  callRemember(generateWords(16)).then(() => callRecall(generateWords(4))),
);
await measureCalls('recall right after a hand edit', async (index) => {
  const memory = memories[index % memories.length] ?? createMemory({ type: '', text: '' });
  writeMemory(processOptions.cwd, { ...memory, text: `${memory.text} edit${index}x` });
  const reply = await callRecall(`edit${index}x`);
  if (!reply.text.includes(memory.id)) throw new Error(`The edit to ${memory.id} was not detected: ${reply.text}`);
  return reply;
});

const id = (await callRemember('The zanzq7 account belongs to the night shift')).text.slice(0, 10);
await callRecall('zanzq7');
const forgetResult = await runCommand(program, ['memory', 'forget', id, '--yes'], processOptions);
const scannedFiles = [processOptions.cwd, processOptions.env.CTXOS_HOME ?? '']
  .flatMap((directory) => readdirSync(directory, { recursive: true, withFileTypes: true }))
  .filter((entry) => entry.isFile());
const remainingMatches = scannedFiles.filter((entry) =>
  readFileSync(join(entry.parentPath, entry.name)).includes('zanzq7'),
);
await server.close();

const costs = [
  ...commands,
  ['later recall', warmRecall] as const,
  ['forget, with the server running', forgetResult] as const,
];
console.log(`${describeHardware()}; ${memories.length} objects\n`);
console.log(`${formatCallTable()}\n`);
console.log(
  formatMarkdownTable(
    ['command line', 'wall ms', 'CPU ms'],
    costs.map(([name, { wallMs, cpuMs }]) => [name, wallMs, cpuMs]),
  ),
);
console.log(`\nAfter forget, ${remainingMatches.length} of ${scannedFiles.length} files contain the word.`);
console.log(
  await runWriterCrashTest(program, createProcessOptions(), { writers: 8, killsPerWriter: 12, maxKillDelayMs: 1500 }),
);
