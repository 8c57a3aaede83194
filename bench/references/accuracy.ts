// node bench/references/accuracy.ts REPOSITORY... [--tsconfig NAME] [--truth DIRECTORY] [--sample N] [--ctxos PATH] [--misses]
// Compares the `callers` and `implementations` views of the MCP server with the compiler of each repository.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createLineLookup } from '../../src/code/languages/lines.ts';
import { parseSource } from '../../src/code/languages/parse.ts';
import { getFileRole } from '../../src/code/search/file-role.ts';
import { formatSymbolSelector } from '../../src/code/targets/symbol-selector.ts';
import { type MeasuredServer, type Program, startServer } from '../support/program.ts';
import { describeHardware, formatMarkdownTable } from '../support/report.ts';
import { cloneRepository, createIsolatedEnvironment, installCtxos } from '../support/workspace.ts';

type Relation = 'calls' | 'values' | 'implementations';
type CheckedFile = { readonly path: string } & Record<Relation, readonly { line: number; targets: string[] }[]>;

interface Target {
  readonly selector: string;
  readonly kind: string;
  /** `path:line:name`, as in the compiler's output. There is one per overload. */
  readonly locations: string[];
}

const { values: options, positionals: repositories } = parseArgs({
  allowPositionals: true,
  options: {
    tsconfig: { type: 'string', default: 'tsconfig.json' },
    truth: { type: 'string' },
    sample: { type: 'string', default: '300' },
    ctxos: { type: 'string' },
    misses: { type: 'boolean' },
  },
});
const program: Program = options.ctxos ? [process.execPath, resolve(options.ctxos)] : installCtxos().program;

function readCompilerOutput(repository: string): CheckedFile[] {
  const cachePath = options.truth && join(options.truth, `${basename(repository)}.truth`);
  const [command = '', ...args] = existsSync(join(repository, 'go.mod'))
    ? ['go', 'run', join(import.meta.dirname, 'go-calls.go')]
    : [process.execPath, join(import.meta.dirname, 'typescript-calls.mjs'), options.tsconfig];
  const output =
    cachePath && existsSync(cachePath)
      ? readFileSync(cachePath, 'utf8')
      : execFileSync(command, args, { cwd: repository, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (cachePath) writeFileSync(cachePath, output);
  return output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** Lists the named declarations of the source files among `paths`, in an order that is random but repeatable. */
async function listTargets(root: string, paths: readonly string[]): Promise<Target[]> {
  const targets = new Map<string, Target>();
  for (const path of paths.filter((filePath) => getFileRole(filePath) === 'source')) {
    const text = readFileSync(join(root, path), 'utf8');
    const [declarations, getLineNumber] = [(await parseSource(path, text))?.declarations ?? [], createLineLookup(text)];
    for (const declaration of declarations) {
      const { kind, name, qualifiedName, nameStart, signature } = declaration;
      // The compiler lists no calls for an accessor.
      if (!/^(?!(constructor|default|_)$)#?[\w$]+$/.test(name) || /^(\w+ )*[gs]et \w/.test(signature)) continue;
      const selector = `${path}#${formatSymbolSelector(declarations, declaration)}`;
      const target = targets.getOrInsert(`${path}#${qualifiedName} ${kind}`, { selector, kind, locations: [] });
      target.locations.push(`${path}:${getLineNumber(nameStart)}:${name}`);
    }
  }
  const getHash = ({ selector }: Target) => createHash('sha256').update(selector).digest('hex');
  return [...targets.values()].sort((a, b) => (getHash(a) < getHash(b) ? -1 : 1));
}

/** Returns the `path:line` locations in the groups of a reply whose heading matches `headings`. */
function parseLocations(reply: string, headings: RegExp): string[] {
  let [heading, path] = ['', ''];
  const locations: string[] = [];
  for (const line of reply.split('\n').slice(1)) {
    const [, hitLine] = line.match(/^ (\d+): /) ?? [];
    if (!hitLine && /^[a-z ]+:$/.test(line)) heading = line;
    else if (!hitLine) path = line.replace(/:\d.*/, '');
    const lineNumber = hitLine ?? line.match(/^\S+:(\d+) /)?.[1];
    if (lineNumber && headings.test(heading)) locations.push(`${path}:${lineNumber}`);
  }
  return locations;
}

/** Returns the number of expected locations, the precision and the recall of `view` for `targets`. */
async function measureView(
  server: MeasuredServer,
  files: readonly CheckedFile[],
  view: 'callers' | 'implementations',
  targets: readonly Target[],
): Promise<(number | string)[]> {
  const relations: Relation[] = view === 'callers' ? ['calls', 'values'] : ['implementations'];
  const expectedByTarget = new Map<string, string[]>();
  for (const file of files)
    for (const { line, targets: locations } of relations.flatMap((relation) => file[relation]))
      for (const location of locations) expectedByTarget.getOrInsert(location, []).push(`${file.path}:${line}`);
  const checkedPaths = new Set(files.map(({ path }) => path));
  const totals = { expected: 0, reported: 0, correct: 0 };
  for (const { selector, locations } of targets) {
    const { text } = await server.call('inspect', { paths: [selector], view, budget: 25_000 });
    const expected = new Set(locations.flatMap((location) => expectedByTarget.get(location) ?? []));
    // What the reply marks as doubtful counts as not reported.
    const reported = new Set(
      parseLocations(text, /^(|used without a call:|in tests and examples:)$/).filter((location) =>
        checkedPaths.has(location.replace(/:\d+$/, '')),
      ),
    );
    totals.expected += expected.size;
    totals.reported += reported.size;
    totals.correct += reported.intersection(expected).size;
    const errors = { wrong: [...reported.difference(expected)], missed: [...expected.difference(reported)] };
    for (const [label, list] of options.misses ? Object.entries(errors) : [])
      if (list.length > 0) console.log(`${list.length} ${label} ${view} ${selector}: ${list.slice(0, 2).join(' ')}`);
  }
  const toPercent = (total: number) => (total > 0 ? ((100 * totals.correct) / total).toFixed(1) : '-');
  return [String(totals.expected), toPercent(totals.reported), toPercent(totals.expected)];
}

const rows: (number | string)[][] = [];
for (const repository of repositories) {
  const [files, root] = [readCompilerOutput(repository), cloneRepository(repository)];
  const targets = await listTargets(
    root,
    files.map(({ path }) => path),
  );
  const sampleTargets = (kinds: RegExp) =>
    targets.filter(({ kind }) => kinds.test(kind)).slice(0, Number(options.sample));
  const server = await startServer(program, ['mcp'], { cwd: root, env: createIsolatedEnvironment() });
  rows.push([
    basename(repository),
    ...(await measureView(server, files, 'callers', sampleTargets(/^(function|method)$/))),
    ...(await measureView(server, files, 'implementations', sampleTargets(/^(interface|class)$/))),
  ]);
  await server.close();
}
const scoreColumns = ['precision %', 'recall %'];
console.log(
  formatMarkdownTable(['repository', 'calling lines', ...scoreColumns, 'implementations', ...scoreColumns], rows),
);
console.log(describeHardware());
