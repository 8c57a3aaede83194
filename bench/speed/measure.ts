import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type MeasuredServer, type ProcessOptions, runCommand, startServer } from '../support/program.ts';
import { computeMedian } from '../support/report.ts';
import { countTokens } from '../support/tokens.ts';
import { cloneRepository, createTempDirectory, runBenchGit } from '../support/workspace.ts';
import { createProbeBranch, generateQuestions, type Probe, writeProbeFile } from './inputs.ts';
import type { BenchmarkTarget } from './targets.ts';

/** Lower is better for each. */
type Metrics = Map<string, number>;

const QUESTION_COUNT = 21;
export const START_COUNT = 3;
const EDIT_COUNT = 10;
const BRANCH_SIZES = [10, 100];
const IDLE_POLL_MS = 1500;
const IDLE_MS = 10_000;
const EDIT_PAUSE_MS = 500;
const STALE_POLL_MS = 50;
const STALE_TIMEOUT_MS = 60_000;

/** Waits until the server's background work is finished. Returns its total CPU time in ms. */
export async function waitUntilIdle({ meter }: MeasuredServer): Promise<number> {
  for (;;) {
    const before = meter.sample().cpuMs;
    await sleep(IDLE_POLL_MS);
    const after = meter.sample().cpuMs;
    if (after - before < IDLE_POLL_MS / 30) return after;
  }
}

export async function measureFirstAnswer(
  target: BenchmarkTarget,
  processOptions: ProcessOptions,
  question: string,
  samplesMemory = false,
) {
  const server = await startServer(target.program, target.serveArgs, processOptions);
  // Periodic sampling would compete with the start-up that is timed.
  if (!samplesMemory) server.meter.pause();
  await target.explore(server, question);
  return { server, wallMs: performance.now() - server.startedAt, ...server.meter.sample() };
}

/** Measures the time to the first answer with no index, including the index command if `target.needsIndex`. */
async function measureColdStart(target: BenchmarkTarget, processOptions: ProcessOptions, question: string) {
  const index = target.needsIndex ? await runCommand(target.program, target.indexArgs, processOptions) : undefined;
  const { server, wallMs, cpuMs } = await measureFirstAnswer(target, processOptions, question);
  await server.close();
  return { index, wallMs: wallMs + (index?.wallMs ?? 0), cpuMs: cpuMs + (index?.cpuMs ?? 0) };
}

/** `firstReplyMs` is the time to the first reply, which may be stale. */
async function waitUntilFresh(target: BenchmarkTarget, server: MeasuredServer, { question, declaration }: Probe) {
  const startedAt = performance.now();
  let reply = await target.explore(server, question);
  const [firstReplyMs, isStale] = [reply.wallMs, !reply.text.includes(declaration)];
  while (!reply.text.includes(declaration)) {
    if (performance.now() - startedAt > STALE_TIMEOUT_MS)
      throw new Error(`No answer contained "${declaration}" within ${STALE_TIMEOUT_MS} ms.`);
    await sleep(STALE_POLL_MS);
    reply = await target.explore(server, question);
  }
  return { isStale, firstReplyMs, wallMs: performance.now() - startedAt };
}

function recordFreshness(metrics: Metrics, name: string, results: Awaited<ReturnType<typeof waitUntilFresh>>[]): void {
  metrics.set(`${name}, ms to a fresh answer`, computeMedian(results.map(({ wallMs }) => wallMs)));
  metrics.set(`${name}, ms to any reply`, computeMedian(results.map(({ firstReplyMs }) => firstReplyMs)));
  metrics.set(`${name}, stale first replies of ${results.length}`, results.filter(({ isStale }) => isStale).length);
}

/** The first edit creates a file, and the others extend it. */
async function measureEdits(target: BenchmarkTarget, server: MeasuredServer, cwd: string, metrics: Metrics) {
  const probe = writeProbeFile(cwd, 'Edit');
  const results = [await waitUntilFresh(target, server, probe)];
  for (const tag of ['Second', 'Third', 'Fourth', 'Fifth']) {
    await sleep(EDIT_PAUSE_MS);
    results.push(await waitUntilFresh(target, server, writeProbeFile(cwd, tag, probe.path)));
  }
  recordFreshness(metrics, 'after an edit', results);
  rmSync(join(cwd, probe.path));
}

async function measureWarmCalls(
  target: BenchmarkTarget,
  server: MeasuredServer,
  questions: string[],
  metrics: Metrics,
): Promise<void> {
  const before = await waitUntilIdle(server);
  const answers = [];
  for (const question of questions) answers.push(await target.explore(server, question));
  metrics.set('warm explore, median wall ms', computeMedian(answers.map(({ wallMs }) => wallMs)));
  metrics.set('warm explore, mean CPU ms', (server.meter.sample().cpuMs - before) / answers.length);
  metrics.set('warm explore, median tokens', computeMedian(answers.map(({ text }) => countTokens(text))));
}

async function measureIdleUsage(server: MeasuredServer, metrics: Metrics): Promise<void> {
  await sleep(IDLE_MS);
  const idleStart = server.meter.sample();
  await sleep(IDLE_MS);
  const idleEnd = server.meter.sample();
  metrics.set(`idle, CPU ms in ${IDLE_MS / 1000} s`, idleEnd.cpuMs - idleStart.cpuMs);
  metrics.set('idle, MB', idleEnd.memoryMb);
}

/**
 * Measures `change` and `verify`, which only ctxos has. With a no-op command, `verify` mainly computes two tree hashes.
 */
async function measureEditCalls(server: MeasuredServer, cwd: string, metrics: Metrics): Promise<void> {
  const { path } = writeProbeFile(cwd, 'Change');
  const changes = [];
  const receipts = [];
  for (let edit = 0; edit < EDIT_COUNT; edit++) {
    changes.push((await server.call('change', { path, find: 'return ', replace: `return ${edit} + ` })).wallMs);
    receipts.push((await server.call('verify', { command: 'exit 0' })).wallMs);
  }
  metrics.set('change, median wall ms', computeMedian(changes));
  metrics.set('verify of `exit 0` after it, median wall ms', computeMedian(receipts));
  rmSync(join(cwd, path));
}

/** Measures `inspect` with a pattern beside ripgrep, which must be on the PATH. The first search is reported apart. */
async function measurePatternSearch(server: MeasuredServer, cwd: string, questions: string[], metrics: Metrics) {
  const [durationsMs, ripgrepDurationsMs]: [number[], number[]] = [[], []];
  for (const pattern of questions.flatMap((question) => /^fix (\w+)$/.exec(question)?.[1] ?? [])) {
    durationsMs.push((await server.call('inspect', { pattern })).wallMs);
    const startedAt = performance.now();
    execFileSync('rg', ['--line-number', pattern, '.'], { cwd, maxBuffer: 2 ** 28 });
    ripgrepDurationsMs.push(performance.now() - startedAt);
  }
  metrics.set('first pattern search, wall ms', durationsMs.shift() ?? Number.NaN);
  metrics.set('later pattern search, median wall ms', computeMedian(durationsMs));
  metrics.set('ripgrep, median wall ms', computeMedian(ripgrepDurationsMs));
}

/** Measures `target` on a fresh clone of `repository`. `isQuick` omits the slow metrics that have no goal. */
export async function measureTarget(
  target: BenchmarkTarget,
  repository: string,
  { canEdit, isQuick }: { canEdit: boolean; isQuick: boolean },
): Promise<Metrics> {
  const metrics: Metrics = new Map();
  const cwd = cloneRepository(repository);
  const [firstQuestion = '', ...questions] = generateQuestions(cwd, QUESTION_COUNT);
  const branches = BRANCH_SIZES.slice(0, isQuick ? 1 : undefined).map((size) => ({
    size,
    probe: createProbeBranch(cwd, `Branch${size}`, size),
  }));
  const processOptions = { cwd, env: target.createEnvironment() };

  const cold = await measureColdStart(
    target,
    target.needsIndex ? processOptions : { cwd, env: target.createEnvironment() },
    firstQuestion,
  );
  const index = cold.index ?? (await runCommand(target.program, target.indexArgs, processOptions));
  metrics.set('whole cold index, wall ms', index.wallMs).set('whole cold index, CPU ms', index.cpuMs);
  metrics.set('whole cold index, peak MB', index.peakMb);
  metrics.set('first answer, never seen, wall ms', cold.wallMs).set('first answer, never seen, CPU ms', cold.cpuMs);

  // Closing an agent ends the shared server that it started, so each of these starts with none.
  const starts = [];
  for (let start = 0; start < START_COUNT; start++) {
    await starts.at(-1)?.server.close();
    await sleep(1000);
    starts.push(await measureFirstAnswer(target, processOptions, firstQuestion));
  }
  metrics.set('first answer, index present, wall ms', computeMedian(starts.map(({ wallMs }) => wallMs)));
  metrics.set('first answer, index present, CPU ms', computeMedian(starts.map(({ cpuMs }) => cpuMs)));

  const server = starts.at(-1)?.server;
  if (!server) throw new Error('No server was started.');
  try {
    metrics.set('tool list and instructions, tokens', await server.countToolListTokens());
    await measureWarmCalls(target, server, questions, metrics);
    if (!isQuick) await measureIdleUsage(server, metrics);
    if (canEdit) await measurePatternSearch(server, cwd, questions, metrics);
    const laterStarts = [];
    for (const question of questions.slice(0, START_COUNT)) {
      laterStarts.push(await measureFirstAnswer(target, processOptions, question));
      await laterStarts.at(-1)?.server.close();
    }
    metrics.set('first answer beside a running agent, wall ms', computeMedian(laterStarts.map(({ wallMs }) => wallMs)));
    metrics.set('first answer beside a running agent, CPU ms', computeMedian(laterStarts.map(({ cpuMs }) => cpuMs)));
    await measureEdits(target, server, cwd, metrics);
    if (canEdit && !isQuick) await measureEditCalls(server, cwd, metrics);
    for (const { size, probe } of branches) {
      const before = await waitUntilIdle(server);
      runBenchGit(cwd, 'switch', '--quiet', `Branch${size}`);
      recordFreshness(metrics, `switch of ${size} files`, [await waitUntilFresh(target, server, probe)]);
      metrics.set(`switch of ${size} files, CPU ms until quiet`, (await waitUntilIdle(server)) - before);
      runBenchGit(cwd, 'checkout', '--quiet', '-');
    }
  } finally {
    await server.close();
  }

  if (isQuick) return metrics;
  const secondWorktree = createTempDirectory('work-tree');
  runBenchGit(cwd, 'worktree', 'add', '--quiet', secondWorktree, `Branch${BRANCH_SIZES[0]}`);
  const { wallMs } = await measureColdStart(target, { ...processOptions, cwd: secondWorktree }, firstQuestion);
  return metrics.set('first answer in a second work tree, wall ms', wallMs).set('installed, MB', target.installedMb);
}
