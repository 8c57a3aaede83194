// node bench/redaction/false-positives.ts [--executable PATH] [--show] PATH...
// Counts the lines of ordinary text that the installed `verify` alters in its log. A git repository gives its recent
// diffs and its documentation, and any other directory gives its files. `--show` prints each altered line.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { stripTerminalControls } from '../../src/execution/output-sanitizer.ts';
import { listFilesRecursive } from '../../src/platform/walk.ts';
import { type Program, startServer } from '../support/program.ts';
import { formatMarkdownTable } from '../support/report.ts';
import { createEmptyRepository } from '../support/stores.ts';
import { createIsolatedEnvironment, installCtxos } from '../support/workspace.ts';
import { runVerifyToEnd } from './run-verify.ts';

const COMMIT_COUNT = 300;
const MAX_CORPUS_BYTES = 12 * 2 ** 20;
/** The log splits a much longer line, which would misalign the comparison. */
const MAX_LINE_LENGTH = 50_000;
const DOCUMENT_PATTERNS = ['*.md', '*.rst', '*.adoc', 'docs/*.txt'];

/** Returns the first `MAX_CORPUS_BYTES` of the output. */
function readGitOutput(repository: string, ...args: string[]): string {
  const { stdout } = spawnSync('git', ['-C', repository, ...args], { maxBuffer: MAX_CORPUS_BYTES, encoding: 'utf8' });
  if (!stdout) throw new Error(`git ${args[0]} printed nothing in ${repository}.`);
  return stdout;
}

function readCorpora(path: string): [kind: string, text: string][] {
  if (!['.git', 'HEAD'].some((name) => existsSync(join(path, name))))
    return [
      [
        'files',
        readdirSync(path)
          .map((name) => readFileSync(join(path, name), 'utf8'))
          .join('\n'),
      ],
    ];
  return [
    ['diffs', readGitOutput(path, 'log', '-p', '--no-renames', `-${COMMIT_COUNT}`)],
    ['documentation', readGitOutput(path, 'grep', '-hI', '', 'HEAD', '--', ...DOCUMENT_PATTERNS)],
  ];
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { executable: { type: 'string' }, show: { type: 'boolean' } },
});
const program: Program = values.executable ? [values.executable] : installCtxos().program;
const [root, env] = [createEmptyRepository(), createIsolatedEnvironment()];
const server = await startServer(program, ['mcp'], { cwd: root, env });

/** Prints `lines` through `verify`, and returns the lines of its log. */
async function readLoggedLines(lines: readonly string[]): Promise<string[]> {
  writeFileSync(join(root, 'corpus.txt'), `${lines.join('\n')}\n`);
  await runVerifyToEnd(server, 'cat corpus.txt');
  const home = env.CTXOS_HOME ?? '';
  const logPath = join(home, listFilesRecursive(home).find((path) => /\br\d+\.log$/.test(path)) ?? '');
  const loggedLines = readFileSync(logPath, 'utf8').split('\n').slice(0, -1);
  rmSync(logPath);
  if (loggedLines.length !== lines.length)
    throw new Error(`The log has ${loggedLines.length} of ${lines.length} lines.`);
  return loggedLines;
}

const totalsByKind = new Map<string, { lineCount: number; alteredCount: number }>();
for (const [kind, text] of positionals.values().flatMap(readCorpora)) {
  const lines = stripTerminalControls(text)
    .split('\n')
    .map((line) => line.slice(0, MAX_LINE_LENGTH).toWellFormed());
  const redactedLines = await readLoggedLines(lines);
  const totals = totalsByKind.getOrInsert(kind, { lineCount: 0, alteredCount: 0 });
  totals.lineCount += lines.length;
  for (const [index, line] of lines.entries()) {
    if (line === redactedLines[index]) continue;
    totals.alteredCount++;
    if (values.show)
      console.log(`${kind}\t${line.trim().slice(0, 200)}\t${redactedLines[index]?.trim().slice(0, 200)}`);
  }
}
await server.close();
const rows = [...totalsByKind].map(([kind, { lineCount, alteredCount }]) => [
  kind,
  lineCount,
  alteredCount,
  ((alteredCount / lineCount) * 10_000).toFixed(2),
]);
console.log(formatMarkdownTable(['text', 'lines', 'altered', 'per 10,000'], rows));
