// Measures the hooks that capture one new turn of a 50 MB transcript, against a bare Node start.
// Usage: node bench/hooks/capture.ts [--built]
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { computeMedian, describeHardware, formatMarkdownTable, formatNumber } from '../support/report.ts';
import { readReapedChildrenCpuMs } from '../support/usage.ts';
import {
  BUILT_CTXOS,
  createIsolatedEnvironment,
  createTempDirectory,
  installCtxos,
  runBenchGit,
} from '../support/workspace.ts';

const TRANSCRIPT_BYTES = 50_000_000;
/** Hooks extend the bytecode cache at random, so it takes some runs to fill. */
const WARM_UP_ROUNDS = 15;
const ROUNDS = 40;

const [command, ...leadingArgs] = process.argv.includes('--built') ? BUILT_CTXOS : installCtxos().program;
const [cwd, env, sessionId] = [createTempDirectory('project'), createIsolatedEnvironment(), randomUUID()];
const transcriptPath = join(createTempDirectory('transcripts'), `${sessionId}.jsonl`);
runBenchGit(cwd, 'init', '-q');
for (let index = 0; index < 200; index++)
  writeFileSync(join(cwd, `module-${index}.js`), `export const id = ${index};\n`);
runBenchGit(cwd, 'add', '.');

let parentUuid: string | null = null;
function formatRecord(role: string, content: unknown): string {
  const record = {
    type: role,
    parentUuid,
    uuid: randomUUID(),
    sessionId,
    timestamp: new Date(),
    message: { role, content },
  };
  parentUuid = record.uuid;
  return `${JSON.stringify(record)}\n`;
}

const formatPrompt = (index: number) => `ok, then do the same for batch ${index}`;

/** Appends a prompt, three tool calls with 8 KB results and an answer of 1 KB. Returns the answer. */
function appendTurn(index: number): string {
  const answer = `Batch ${index} is done. ${'The importer retries a failed batch twice, and then logs it. '.repeat(16)}`;
  const records = [formatRecord('user', formatPrompt(index))];
  for (const id of ['a', 'b', 'c']) {
    records.push(
      formatRecord('assistant', [{ type: 'tool_use', id, name: 'Read', input: { file_path: 'module-1.js' } }]),
    );
    records.push(
      formatRecord('user', [{ type: 'tool_result', tool_use_id: id, content: 'const value = 1;\n'.repeat(480) }]),
    );
  }
  appendFileSync(transcriptPath, records.join('') + formatRecord('assistant', [{ type: 'text', text: answer }]));
  return answer;
}

function timeCommand(executable: string, args: readonly string[], input = '') {
  const [startedAt, cpuBefore] = [performance.now(), readReapedChildrenCpuMs()];
  const { stdout, stderr, status } = spawnSync(executable, args, { cwd, env, input, encoding: 'utf8' });
  if (status !== 0 || stderr) throw new Error(`${args.join(' ')}: ${stderr}`);
  return { wall: performance.now() - startedAt, cpu: readReapedChildrenCpuMs() - cpuBefore, stdout };
}

function timeHook(event: string, fields: object = {}) {
  const input = JSON.stringify({ cwd, session_id: sessionId, transcript_path: transcriptPath, ...fields });
  return timeCommand(command, [...leadingArgs, 'hook', event, '--host', 'claude-code'], input);
}

let turnCount = 0;
do appendTurn(turnCount++);
while (statSync(transcriptPath).size < TRANSCRIPT_BYTES);
const firstCapture = timeHook('stop');

const rounds = Array.from({ length: WARM_UP_ROUNDS + ROUNDS }, () => {
  const [bareStart, promptHook] = [
    timeCommand(process.execPath, ['-e', '0']),
    timeHook('prompt', { prompt: formatPrompt(turnCount) }),
  ];
  appendFileSync(join(cwd, 'module-1.js'), '// edited\n');
  return [bareStart, promptHook, timeHook('stop', { last_assistant_message: appendTurn(turnCount++) })];
}).slice(WARM_UP_ROUNDS);

const [chat] = JSON.parse(timeCommand(command, [...leadingArgs, 'chat', 'list', '--json']).stdout).chats;
if (chat.turnCount !== turnCount * 2) throw new Error(`${chat.turnCount} messages were captured, of ${turnCount * 2}.`);

const getMedianWallMs = (column: number) => computeMedian(rounds.map((round) => round[column]?.wall ?? 0));
// CPU time has a resolution of 10 ms, so the mean is more precise than the median.
const getMeanCpuMs = (column: number) => rounds.reduce((sum, round) => sum + (round[column]?.cpu ?? 0), 0) / ROUNDS;
const formatRow = (label: string, getCost: typeof getMeanCpuMs, firstCost: number) => [
  label,
  formatNumber(getCost(0)),
  ...[1, 2].map((column) => `${formatNumber(getCost(column))} (${(getCost(column) / getCost(0)).toFixed(2)}x)`),
  formatNumber(firstCost),
];
const rows = [formatRow('wall', getMedianWallMs, firstCapture.wall), formatRow('CPU', getMeanCpuMs, firstCapture.cpu)];
console.log(
  `${formatMarkdownTable(['ms', '`node -e 0`', 'prompt', 'stop', 'first stop, all 50 MB'], rows)}\n\n${describeHardware()}`,
);
