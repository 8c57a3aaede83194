// node bench/gateway/main.ts [tokens|flood|overhead] [--built]
import assert from 'node:assert';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type MeasuredServer, startServer } from '../support/program.ts';
import { computeMedian, describeHardware, formatMarkdownTable } from '../support/report.ts';
import { countTokens } from '../support/tokens.ts';
import {
  BUILT_CTXOS,
  createIsolatedEnvironment,
  createTempDirectory,
  installCtxos,
  runBenchGit,
} from '../support/workspace.ts';
import { SUITES } from './suites.ts';

const args = process.argv.slice(2);
const program = args.includes('--built') ? BUILT_CTXOS : installCtxos().program;
const FIXTURE_DIRECTORY = fileURLToPath(new URL('../../src/execution/diagnostics/fixtures', import.meta.url));

function writeFiles(directory: string, files: Record<string, string>, result = ''): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), text.replace('RESULT', result));
  }
}

async function withServer<T>(callback: (server: MeasuredServer, cwd: string) => Promise<T>): Promise<T> {
  const cwd = createTempDirectory('project');
  runBenchGit(cwd, 'init', '-q');
  writeFiles(cwd, { '.gitignore': 'target\nCargo.lock\nnode_modules\n__pycache__\n*.log\n' });
  const toolchains = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };
  const server = await startServer(program, ['mcp'], {
    cwd,
    env: createIsolatedEnvironment({ ...toolchains, CTXOS_WAIT_SECONDS: '900' }),
  });
  return callback(server, cwd).finally(() => server.close());
}

async function measureTokens(): Promise<string> {
  const rows = [];
  for (const { name, command, files, failingFile } of SUITES) {
    const row = await withServer(async (server, cwd) => {
      writeFiles(cwd, files, '5');
      const { text } = await server.call('verify', { command: `${command} 2>&1 | tee raw.log` });
      const raw = readFileSync(join(cwd, 'raw.log'), 'utf8');
      console.error(`${text}\n`);
      for (const expectedPattern of [
        /^FAIL/,
        /halves_total/,
        /\b5\b[\s\S]*\b10\b/,
        new RegExp(`^${failingFile}:\\d+\\S* \\| .*10`, 'm'),
      ])
        assert.match(text, expectedPattern);
      writeFiles(cwd, files, '10');
      const passingReply = (await server.call('verify', { command })).text;
      assert.match(passingReply, /^PASS.*$/);
      const reduction = `${(100 - (100 * countTokens(text)) / countTokens(raw)).toFixed(2)}%`;
      return [name, raw.split('\n').length, countTokens(raw), countTokens(text), reduction, countTokens(passingReply)];
    });
    rows.push(row);
  }
  return formatMarkdownTable(
    ['runner', 'log lines', 'log tokens', 'reply tokens', 'smaller by', 'passing reply'],
    rows,
  );
}

/** Reads the user and system CPU time of process `pid`, excluding its children. */
function readProcessCpuSeconds(pid: string): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

async function measureThroughput(): Promise<string> {
  const outputs = {
    '`tick` lines': 'tick',
    'a server log': '2027-01-05T10:00:00.123Z INFO request id=48213 GET /api/carts/771?page=2 status=200 took=3ms',
    'coloured test lines': '\x1b[32m✓\x1b[39m src/lexer.test.ts > reads the next token \x1b[2m3ms\x1b[22m',
    'all fixtures, mixed': readdirSync(FIXTURE_DIRECTORY)
      .map((name) => readFileSync(join(FIXTURE_DIRECTORY, name), 'utf8'))
      .join(''),
  };
  const rows = [];
  for (const [name, sample] of Object.entries(outputs)) {
    for (const megabytes of [100, 1000]) {
      const row = await withServer(async (server, cwd) => {
        writeFiles(cwd, { 'sample.log': sample });
        // The command's shell runs two levels below the wrapper that the server starts.
        const buildParentPidExpression = (pid: string) => `$(cut -d' ' -f4 /proc/${pid}/stat)`;
        const pid =
          (
            await server.call('verify', {
              command: `echo ${buildParentPidExpression(buildParentPidExpression('$PPID'))}`,
            })
          ).text.split('\n')[1] ?? '';
        const cpuBefore = readProcessCpuSeconds(pid);
        const command = `yes "$(cat sample.log)" | head -c ${megabytes}000000; echo; echo 'Error: disk quota'; exit 1`;
        const { text, wallMs } = await server.call('verify', { command });
        assert.match(text, /^FAIL r2 exit 1[\s\S]*Error: disk quota/);
        const peakMb = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
        return [
          name,
          megabytes,
          megabytes / (readProcessCpuSeconds(pid) - cpuBefore),
          megabytes / (wallMs / 1000),
          peakMb,
          countTokens(text),
        ];
      });
      rows.push(row);
    }
  }
  return formatMarkdownTable(
    ['output', 'MB', 'MB a CPU second', 'MB a second', "server's peak MB", 'reply tokens'],
    rows,
  );
}

function measureOverhead(): Promise<string> {
  return withServer(async (server) => {
    await server.call('verify', { command: 'true' });
    const cpuBefore = server.meter.sample().cpuMs;
    const durationsMs = [];
    for (let call = 0; call < 50; call++) durationsMs.push((await server.call('verify', { command: 'true' })).wallMs);
    return formatMarkdownTable(
      ['call', 'median ms', 'CPU ms'],
      [['`verify true`', computeMedian(durationsMs), (server.meter.sample().cpuMs - cpuBefore) / 50]],
    );
  });
}

const benchmarks = Object.entries({ tokens: measureTokens, flood: measureThroughput, overhead: measureOverhead });
const selected = benchmarks.filter(([name]) => args.includes(name));
for (const [, runBenchmark] of selected.length > 0 ? selected : benchmarks) console.log(`${await runBenchmark()}\n`);
console.log(describeHardware());
