// node bench/actions/main.ts SMALL LARGE [--executable PATH | --built] [--sizes 1,2,3]
// Times the tools and actions through MCP, the app's API, the command line and hooks: on a small repository with 100
// memories, a large one with 1,000, and ten times the large one with 10,000.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { generateLargeTree, generateQuestions, listSourceFiles } from '../speed/inputs.ts';
import { waitUntilIdle } from '../speed/measure.ts';
import { runCommand, startServer } from '../support/program.ts';
import { computeMedian, describeHardware, formatMarkdownTable, formatNumber } from '../support/report.ts';
import { writeMemories } from '../support/stores.ts';
import { countTokens } from '../support/tokens.ts';
import { cloneRepository, createIsolatedEnvironment, createTempDirectory, selectCtxos } from '../support/workspace.ts';
import { startApp } from './app.ts';
import { type ActionCall, buildHookCalls, buildRoundCalls, buildScreenCalls, buildUserOnlyCalls } from './calls.ts';

const TOOLS = ['explore', 'inspect', 'change', 'verify', 'ship', 'remember', 'recall'];
const ROUNDS = 3;

const {
  values,
  positionals: [smallRepository = '.', largeRepository = smallRepository],
} = parseArgs({
  allowPositionals: true,
  options: { built: { type: 'boolean' }, executable: { type: 'string' }, sizes: { type: 'string', default: '1,2,3' } },
});
const program = selectCtxos(values);

type CallResult = { text: string; wallMs: number; cpuMs?: number; peakMb?: number };
type Adapter = (name: string, input: object) => Promise<CallResult>;

async function runCalls(calls: readonly ActionCall[], adapter: Adapter, results = new Map<string, CallResult[]>()) {
  let id = '';
  for (const [label, input = {}] of calls) {
    const result = await adapter(label.replace(/ \(.*/, ''), typeof input === 'function' ? input(id) : input);
    id = /\bm_\w{8}/.exec(result.text)?.[0] ?? id;
    results.set(label, [...(results.get(label) ?? []), result]);
  }
  return results;
}

async function measureActions(cwd: string, memoryCount: number): Promise<string> {
  const [processOptions, files] = [{ cwd, env: createIsolatedEnvironment() }, listSourceFiles(cwd)];
  let round = 0;
  // Even questions are `fix NAME`, and odd ones are sentences.
  const questions = generateQuestions(cwd, 24);
  const getSubject = () => ({
    file: files[files.length >> 1] ?? '',
    symbol: questions[2 * round]?.replace('fix ', '') ?? '',
    question: questions[2 * round + 1] ?? '',
  });
  const buildNextRound = () => buildRoundCalls(++round, getSubject());
  writeFileSync(join(cwd, 'check.sh'), '', { mode: 0o755 });
  await runCommand(program, ['init'], processOptions);
  writeMemories(cwd, memoryCount);
  await runCommand(program, ['index'], processOptions);

  const server = await startServer(program, ['mcp'], processOptions);
  const callOverMcp: Adapter = (name, args) =>
    TOOLS.includes(name) ? server.call(name, args) : server.call('ops', { action: name, args });
  await runCalls(buildNextRound(), callOverMcp);
  await waitUntilIdle(server);
  const mcpResults = new Map<string, CallResult[]>();
  for (let repetition = 0; repetition < ROUNDS; repetition++) await runCalls(buildNextRound(), callOverMcp, mcpResults);
  const { peakMb } = server.meter.sample();

  // The agent stays connected, so the app and the command line find the shared server warm.
  const app = await startApp(program, processOptions);
  const runAppRound = () => runCalls([...buildNextRound(), ...buildScreenCalls(getSubject())], app.call);
  const apiResults = await runAppRound().then(runAppRound).finally(app.close);
  const cliResults = new Map<string, CallResult[]>();
  const callOverCli: Adapter = async (name, input) => {
    const stdin = JSON.stringify(input);
    const args = name.startsWith('hook ') ? name.split(' ') : [name, '--input', stdin];
    const result = await runCommand(program, args, { ...processOptions, stdin });
    return { ...result, text: result.stdout };
  };
  for (let repetition = 0; repetition < ROUNDS; repetition++)
    await runCalls(buildHookCalls(++round, cwd, getSubject()), callOverCli, cliResults);
  // `runCommand` kills a command's remaining child processes, including hosted ones, so skip the `process.*` actions.
  const callsWithoutProcesses = buildNextRound().filter(([name]) => !name.startsWith('process.'));
  await runCalls(
    [...callsWithoutProcesses, ...buildUserOnlyCalls(join(createTempDirectory('out'), 'all.zip'))],
    callOverCli,
    cliResults,
  );
  await server.close();

  const computeMedianCell = (
    results: CallResult[] | undefined,
    getValue: (result: CallResult) => number | undefined,
  ) => (results ? computeMedian(results.map((result) => getValue(result) ?? Number.NaN)) : '');
  const rows = [...new Set([...mcpResults.keys(), ...apiResults.keys(), ...cliResults.keys()])].map((name) => [
    name,
    ...[mcpResults, apiResults, cliResults].map((adapter) =>
      computeMedianCell(adapter.get(name), ({ wallMs }) => wallMs),
    ),
    computeMedianCell(cliResults.get(name), ({ cpuMs }) => cpuMs),
    computeMedianCell(cliResults.get(name), (result) => result.peakMb),
    computeMedianCell(mcpResults.get(name) ?? cliResults.get(name), ({ text }) => countTokens(text)),
  ]);
  const title = `${formatNumber(files.length)} source files, ${formatNumber(memoryCount)} memories`;
  const header = [title, 'MCP ms', 'app ms', 'CLI ms', 'CLI CPU ms', 'CLI peak MB', 'reply tokens'];
  return `${formatMarkdownTable(header, rows)}\n\nPeak memory of the MCP server and the shared server: ${formatNumber(peakMb)} MB.`;
}

const inputs = [
  () => cloneRepository(smallRepository),
  () => cloneRepository(largeRepository),
  () => generateLargeTree([largeRepository], listSourceFiles(largeRepository).length * 10).directory,
];
console.log(describeHardware());
for (const [index, createCheckout] of inputs.entries())
  if (values.sizes.includes(String(index + 1)))
    console.log(`\n${await measureActions(createCheckout(), 100 * 10 ** index)}`);
