// node bench/redaction/leaks.ts [--executable PATH] [--only TOOL] [--second] [--cases N] [--seed N]
// Sends generated secrets through the installed server's verify, remember and inspect, and counts those that leak.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { walkDirectory } from '../../src/platform/walk.ts';
import { countMasks } from '../../src/text/redaction/mask-table.ts';
import { type MeasuredServer, type Program, startServer } from '../support/program.ts';
import { formatMarkdownTable } from '../support/report.ts';
import { createIsolatedEnvironment, createTempDirectory, installCtxos, runBenchGit } from '../support/workspace.ts';
import { PRIMARY_FORMS } from './forms.ts';
import { generateCases, isLeaked, type SecretCase } from './generator.ts';
import { runVerifyToEnd } from './run-verify.ts';
import { SECOND_FORMS } from './second-forms.ts';

const BATCH_SIZE = 20;
const CASE_HEADING = /^Case (\d+)$/m;
/** Writes a file in small chunks that end anywhere in a line, and pauses long enough for timed flushes. */
const WRITER_SCRIPT = `const bytes = require('node:fs').readFileSync('cases.txt');
(async () => {
  for (let offset = 0; offset < bytes.length; offset += 997) {
    await new Promise((resolve) => process.stdout.write(bytes.subarray(offset, offset + 997), resolve));
    await require('node:timers/promises').setTimeout(10);
  }
  process.exitCode = 1;
})();`;

const { values } = parseArgs({
  options: {
    executable: { type: 'string' },
    only: { type: 'string' },
    second: { type: 'boolean' },
    cases: { type: 'string', default: '10000' },
    seed: { type: 'string', default: '1' },
  },
});
const program: Program = values.executable ? [values.executable] : installCtxos().program;
const cases = generateCases(values.second ? SECOND_FORMS : PRIMARY_FORMS, Number(values.cases), Number(values.seed));
const formatCase = (index: number) => `Case ${index}\n${cases[index]?.text}\n`;
const batches = Object.values(Object.groupBy(cases.keys(), (index) => Math.floor(index / BATCH_SIZE))) as number[][];
const filterLeaked = (indexes: Iterable<number>, output: string) =>
  [...indexes].filter((index) => isLeaked(cases[index] as SecretCase, output));

/** Checks each case against its own section of `text`. Throws if a section is missing, which would hide a leak. */
function findLeakedSections(text: string): number[] {
  const [, ...parts] = text.split(CASE_HEADING);
  const sections = new Map<number, string>();
  for (let offset = 0; offset < parts.length; offset += 2) sections.set(Number(parts[offset]), parts[offset + 1] ?? '');
  if (sections.size !== cases.length) throw new Error(`Found ${sections.size} of ${cases.length} stored cases.`);
  return [...sections].flatMap(([index, section]) => filterLeaked([index], section));
}

function readFiles(directory: string, pathPattern: RegExp): string[] {
  return [...walkDirectory(directory)]
    .filter(({ path, dirent }) => dirent.isFile() && pathPattern.test(path))
    .map(({ path }) => readFileSync(join(directory, path), 'utf8'));
}

type Measurement = (server: MeasuredServer, root: string, home: string) => Promise<number[]>;

const MEASUREMENTS: Record<string, Measurement> = {
  async verify(server, root, home) {
    writeFileSync(join(root, 'cases.txt'), [...cases.keys()].map(formatCase).join(''));
    writeFileSync(join(root, 'writer.cjs'), WRITER_SCRIPT);
    const text = await runVerifyToEnd(server, 'node writer.cjs');
    return [...filterLeaked(cases.keys(), text), ...findLeakedSections(readFiles(home, /\.log$/).join('\n'))];
  },
  async remember(server, root) {
    const leaked: number[] = [];
    for (const batch of batches) {
      const { text } = await server.call('remember', { facts: batch.map((index) => ({ text: formatCase(index) })) });
      leaked.push(...filterLeaked(batch, text));
    }
    // Front matter is omitted, since its random ids can equal part of a hexadecimal secret.
    const bodies = readFiles(root, /memory_objects.*\.md$/).map((file) => file.slice(file.search(CASE_HEADING)));
    return [...leaked, ...findLeakedSections(bodies.join('\n'))];
  },
  async inspect(server, root) {
    const leaked: number[] = [];
    for (const batch of batches) {
      const paths = batch.map((index, position) => {
        const { fileName, text } = cases[index] as SecretCase;
        mkdirSync(join(root, `c${position}`), { recursive: true });
        writeFileSync(join(root, `c${position}`, fileName), `${text}\n`);
        return `c${position}/${fileName}`;
      });
      const { text } = await server.call('inspect', { paths, budget: 8000 });
      const batchLeaks = filterLeaked(batch, text);
      if (countMasks(text) + batchLeaks.length < batch.length) throw new Error(`The reply omits a file:\n${text}`);
      leaked.push(...batchLeaks);
    }
    return leaked;
  },
};

const rows: (string | number)[][] = [];
for (const [tool, measureLeaks] of Object.entries(MEASUREMENTS)) {
  if (tool !== (values.only ?? tool)) continue;
  const [root, env] = [createTempDirectory('project'), createIsolatedEnvironment()];
  runBenchGit(root, 'init', '--quiet');
  const server = await startServer(program, ['mcp'], { cwd: root, env });
  const leaked = new Set(await measureLeaks(server, root, env.HOME ?? '').finally(() => server.close()));
  for (const index of leaked) console.error(`${tool} leaked ${cases[index]?.family}: ${cases[index]?.text}`);
  if (leaked.size > 0) process.exitCode = 1;
  rows.push([tool, cases.length, leaked.size]);
}
console.log(formatMarkdownTable(['tool', 'secrets', 'leaked'], rows));
