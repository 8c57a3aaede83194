// Measures the prompt hook's wall time with a cold and a warm index. Usage: node bench/hooks/prompt-latency.ts REPOSITORY...
import { spawnSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runCommand } from '../support/program.ts';
import { computeMedian, describeHardware, formatMarkdownTable, formatNumber } from '../support/report.ts';
import { cloneRepository, createIsolatedEnvironment, installCtxos, runBenchGit } from '../support/workspace.ts';

const WARM_ROUNDS = 10;
/** Lets the shared server finish the previous prompt's writes. */
const PAUSE_MS = 1000;

const { program } = installCtxos();
const rows: string[][] = [];
for (const repository of process.argv.slice(2)) {
  const processOptions = { cwd: cloneRepository(repository), env: createIsolatedEnvironment() };
  const fileCount = runBenchGit(processOptions.cwd, 'ls-files').trim().split('\n').length;
  const commitSubjects = runBenchGit(processOptions.cwd, 'log', '-i', '--grep=^fix', `-${WARM_ROUNDS}`, '--format=%s');
  const prompts = commitSubjects.trim().split('\n');
  await runCommand(program, ['install', '--host', 'claude-code', '--yes'], processOptions);
  const launcher = join(processOptions.env.CTXOS_HOME ?? '', 'launcher', 'ctxos');

  const timeCommand = (command: string, args: string[], input = '') => {
    const startedAt = performance.now();
    const { stdout, stderr, status } = spawnSync(command, args, { ...processOptions, input, encoding: 'utf8' });
    if (status !== 0 || stderr) throw new Error(`${args.join(' ')}: ${stderr}`);
    return { wallMs: performance.now() - startedAt, hasContext: stdout.includes('additionalContext') };
  };
  const timePrompt = (prompt = '') =>
    timeCommand(launcher, ['hook', 'prompt'], JSON.stringify({ session_id: crypto.randomUUID(), prompt }));

  const cold = timePrompt(prompts[0]);
  await runCommand(program, ['index'], processOptions);
  const rounds = [];
  for (const prompt of prompts) {
    await sleep(PAUSE_MS);
    const [bare, smallTalk] = [timeCommand(process.execPath, ['-e', '0']), timePrompt('thanks, looks good')];
    rounds.push({ bare: bare.wallMs, smallTalk: smallTalk.wallMs, ...timePrompt(prompt) });
  }
  const warmTimes = rounds.map(({ wallMs }) => wallMs);
  rows.push([
    `${basename(repository)}, ${formatNumber(fileCount)} files`,
    formatNumber(computeMedian(rounds.map(({ bare }) => bare))),
    formatNumber(computeMedian(rounds.map(({ smallTalk }) => smallTalk))),
    `${formatNumber(cold.wallMs)}, ${cold.hasContext ? 'attached' : 'silent'}`,
    `${formatNumber(computeMedian(warmTimes))} (${formatNumber(Math.max(...warmTimes))})`,
    `${rounds.filter(({ hasContext }) => hasContext).length} of ${rounds.length}`,
  ]);
}
const headings = ['Repository, ms', '`node -e 0`', 'Small talk', 'Cold', 'Warm: median (max)', 'Attached'];
console.log(`${formatMarkdownTable(headings, rows)}\n\n${describeHardware()}`);
