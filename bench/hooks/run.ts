// Measures hook latency against a bare Node start. Usage: node bench/hooks/run.ts REPOSITORY...
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { runCommand } from '../support/program.ts';
import { computeMedian, describeHardware, formatMarkdownTable, formatNumber } from '../support/report.ts';
import { countTokens } from '../support/tokens.ts';
import { readReapedChildrenCpuMs } from '../support/usage.ts';
import { cloneRepository, createIsolatedEnvironment, installCtxos, runBenchGit } from '../support/workspace.ts';

const ROUNDS = 30;
const EVENTS = ['session-start', 'pre-compact', 'stop'];

/** Writes about 150 KB to each of three core files, to simulate a year of manual notes. */
function writeLargeStore(root: string): void {
  const generateLines = (formatLine: (index: number) => string) =>
    Array.from({ length: 1500 }, (_, index) => formatLine(index)).join('\n');
  const formatNote = (index: number) =>
    `- Note ${index}: the importer retries a failed batch twice, and then writes it to the reject folder.`;
  const files = {
    'README.md': '# Shop\n\n## Persona\n\nYou maintain the shop. Be brief.\n',
    'STATE.md': `# State\n\n## Current focus\n\nRefunds\n\n## Threads\n\n${generateLines(formatNote)}\n`,
    'MEMORY.md': `# Memory\n\n## Gotchas\n\n${generateLines(formatNote)}\n`,
    'JOURNAL.md': `# Journal\n\n${generateLines((index) => `## 2026-03-01\n${formatNote(index)}`)}\n`,
  };
  mkdirSync(join(root, '.agent-context'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, '.agent-context', name), text);
}

const { program } = installCtxos();
const rows: string[][] = [];
for (const repository of process.argv.slice(2)) {
  const processOptions = { cwd: cloneRepository(repository), env: createIsolatedEnvironment() };
  const fileCount = runBenchGit(processOptions.cwd, 'ls-files').trim().split('\n').length;
  writeLargeStore(processOptions.cwd);
  await runCommand(program, ['install', '--host', 'claude-code', '--yes'], processOptions);
  await runCommand(program, ['explore', 'add a note to the readme'], processOptions);
  await runCommand(program, ['index'], processOptions);

  const timeCommand = (command: string, args: string[], input = '') => {
    const [startedAt, cpuBefore] = [performance.now(), readReapedChildrenCpuMs()];
    const { stdout, stderr, status } = spawnSync(command, args, { ...processOptions, input, encoding: 'utf8' });
    if (status !== 0 || stderr) throw new Error(`${args.join(' ')}: ${stderr}`);
    return { wall: performance.now() - startedAt, cpu: readReapedChildrenCpuMs() - cpuBefore, stdout };
  };
  const launcher = join(processOptions.env.CTXOS_HOME ?? '', 'launcher', 'ctxos');
  // Each round is a new chat with edits. The bare start is interleaved, so that all columns see the same system load.
  const rounds = Array.from({ length: ROUNDS }, (_, round) => [
    timeCommand(process.execPath, ['-e', '0']),
    ...EVENTS.map((event) => {
      appendFileSync(join(processOptions.cwd, 'notes.txt'), 'x\n');
      return timeCommand(
        launcher,
        ['hook', event, '--host', 'claude-code'],
        JSON.stringify({ session_id: `s${round}`, cwd: processOptions.cwd }),
      );
    }),
  ]);
  const getMedianWallMs = (column: number) => computeMedian(rounds.map((round) => round[column]?.wall ?? 0));
  // CPU time has a resolution of 10 ms, so the mean is more precise than the median.
  const getMeanCpuMs = (column: number) => rounds.reduce((sum, round) => sum + (round[column]?.cpu ?? 0), 0) / ROUNDS;
  const brief = JSON.parse(rounds.at(-1)?.[1]?.stdout ?? '').hookSpecificOutput.additionalContext;
  const formatCell = (getCost: typeof getMedianWallMs, column: number) =>
    `${formatNumber(getCost(column))}${column > 0 ? ` (${(getCost(column) / getCost(0)).toFixed(2)}x)` : ''}`;
  for (const [label, getCost] of [
    ['wall', getMedianWallMs],
    ['CPU', getMeanCpuMs],
  ] as const) {
    rows.push([
      `${basename(repository)}, ${formatNumber(fileCount)} files`,
      label,
      ...[0, 1, 2, 3].map((column) => formatCell(getCost, column)),
      String(countTokens(brief)),
    ]);
  }
}
console.log(
  `${formatMarkdownTable(['Repository', 'ms', '`node -e 0`', ...EVENTS, 'Brief, tokens'], rows)}\n\n${describeHardware()}`,
);
