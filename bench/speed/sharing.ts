// Measures what the shared server saves: the time of a command and a hook, and the memory of eight agents.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import {
  type MeasuredServer,
  type ProcessOptions,
  type Program,
  runCommand,
  startServer,
  stopHomeServers,
} from '../support/program.ts';
import { computeMedian, describeHardware, formatMarkdownTable } from '../support/report.ts';
import { listSharedServerPids, measureMemoryMb } from '../support/usage.ts';
import { cloneRepository, createIsolatedEnvironment, selectCtxos } from '../support/workspace.ts';
import { generateQuestions, writeProbeFile } from './inputs.ts';

const USAGE = `node bench/speed/sharing.ts REPOSITORY... [--baseline SCRIPT] [--executable PATH | --built]
  --baseline  the dist/js/ctxos.js of another build, to measure beside this one
  --executable  an installed ctxos to measure, instead of packing and installing this checkout
  --built     use the existing dist/ instead of packing and installing`;

const AGENT_COUNT = 8;
const CALLS_PER_AGENT = 3;
const ROUND_COUNT = 11;
const START_COUNT = 3;
/** Lets a server start, or finish its deferred writes. */
const PAUSE_MS = 2000;

type Metrics = Map<string, number>;

function timeCommand([command, ...args]: Program, options: ProcessOptions, input = '') {
  const startedAt = performance.now();
  const { status, stderr } = spawnSync(command, args, { ...options, input, encoding: 'utf8' });
  if (status !== 0 || stderr) throw new Error(`${args.join(' ')} exited with ${status}: ${stderr}`);
  return performance.now() - startedAt;
}

async function measureWithoutServer(program: Program, options: ProcessOptions, question: string, metrics: Metrics) {
  const [commandsMs, agentsMs]: [number[], number[]] = [[], []];
  for (let start = 0; start < START_COUNT; start++) {
    commandsMs.push(timeCommand([...program, 'explore', question], options));
    await sleep(PAUSE_MS);
    await stopHomeServers(options);
    const agent = await startServer(program, ['mcp'], options);
    await agent.call('explore', { intent: question });
    agentsMs.push(performance.now() - agent.startedAt);
    await sleep(PAUSE_MS);
    await agent.close();
  }
  metrics.set('no server: CLI `explore`, ms', computeMedian(commandsMs));
  metrics.set('no server: first MCP answer, ms', computeMedian(agentsMs));
}

/** Starts agents that each search, edit and verify. Returns them still connected. */
async function measureAgents(program: Program, options: ProcessOptions, questions: string[], metrics: Metrics) {
  const [agents, firstAnswersMs]: [MeasuredServer[], number[]] = [[], []];
  const { path } = writeProbeFile(options.cwd, 'Agents');
  for (let index = 0; index < AGENT_COUNT; index++) {
    const agent = await startServer(program, ['mcp'], options);
    agents.push(agent);
    for (const [callIndex, intent] of questions
      .slice(index * CALLS_PER_AGENT, (index + 1) * CALLS_PER_AGENT)
      .entries()) {
      await agent.call('explore', { intent });
      if (callIndex === 0) firstAnswersMs.push(performance.now() - agent.startedAt);
    }
    await agent.call('change', { path, find: 'return ', replace: `return ${index} + `, verify: 'exit 0' });
    // Sampling would compete with the commands that are timed next.
    agent.meter.pause();
  }
  await sleep(PAUSE_MS);
  const { rssMb, pssMb } = measureMemoryMb([
    ...agents.map(({ pid }) => pid),
    ...listSharedServerPids(options.env.CTXOS_HOME),
  ]);
  metrics.set('first MCP answer beside a running agent, ms', computeMedian(firstAnswersMs.slice(1)));
  metrics.set(`${AGENT_COUNT} agents, PSS MB`, pssMb).set(`${AGENT_COUNT} agents, RSS MB`, rssMb);
  return agents;
}

function measureCommands(program: Program, options: ProcessOptions, questions: string[], metrics: Metrics) {
  const [executable, ...leadingArgs] = program;
  // An older baseline has no prompt hook.
  const hasPromptHook =
    spawnSync(executable, [...leadingArgs, 'hook', 'prompt'], { ...options, input: '{}' }).status === 0;
  const timePrompt = (prompt: string) =>
    timeCommand([...program, 'hook', 'prompt'], options, JSON.stringify({ session_id: randomUUID(), prompt }));
  const rounds = questions.map((question) => ({
    bareMs: timeCommand([process.execPath, '-e', '0'], options),
    exploreMs: timeCommand([...program, 'explore', question], options),
    promptMs: hasPromptHook ? timePrompt(`Please look at this: ${question}`) : 0,
  }));
  const getMedian = (name: keyof (typeof rounds)[number]) => computeMedian(rounds.map((round) => round[name]));
  metrics.set('`node -e 0`, ms', getMedian('bareMs'));
  metrics.set('CLI `explore`, times `node -e 0`', getMedian('exploreMs') / getMedian('bareMs'));
  if (hasPromptHook) metrics.set('`prompt` hook, times `node -e 0`', getMedian('promptMs') / getMedian('bareMs'));
}

async function measureBuild(program: Program, repository: string): Promise<Metrics> {
  const metrics: Metrics = new Map();
  const options = { cwd: cloneRepository(repository), env: createIsolatedEnvironment() };
  const [firstQuestion = '', ...questions] = generateQuestions(
    options.cwd,
    1 + ROUND_COUNT + AGENT_COUNT * CALLS_PER_AGENT,
  );
  await runCommand(program, ['index'], options);
  await measureWithoutServer(program, options, firstQuestion, metrics);
  const agents = await measureAgents(program, options, questions.slice(ROUND_COUNT), metrics);
  try {
    measureCommands(program, options, questions.slice(0, ROUND_COUNT), metrics);
  } finally {
    for (const agent of agents) await agent.close();
  }
  return metrics;
}

const { values, positionals: repositories } = parseArgs({
  allowPositionals: true,
  options: { baseline: { type: 'string' }, executable: { type: 'string' }, built: { type: 'boolean' } },
});
if (repositories.length === 0) {
  console.error(USAGE);
  process.exit(2);
}

const program = selectCtxos(values);
console.log(describeHardware());
for (const repository of repositories) {
  const metrics = await measureBuild(program, repository);
  const baseline = values.baseline
    ? await measureBuild([process.execPath, resolve(values.baseline)], repository)
    : undefined;
  const rows = [...metrics].map(([name, value]) => [name, value, baseline?.get(name) ?? '']);
  console.log(`\n${formatMarkdownTable([basename(resolve(repository)), 'ctxos', 'baseline'], rows)}`);
}
