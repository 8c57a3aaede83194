// npm run bench [-- REPOSITORY...] [--codegraph DIRECTORY] [--memory-peers DIRECTORY] [--only NAME]
// Runs the benchmarks that need no data set. List the repositories smallest first; the default is this repository.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { codegraph: { type: 'string' }, 'memory-peers': { type: 'string' }, only: { type: 'string' } },
});
// npm runs scripts in the package directory. `INIT_CWD` is the user's working directory.
const resolveUserPath = (path: string) => resolve(process.env.INIT_CWD ?? '.', path);
const repositories = positionals.length > 0 ? positionals.map(resolveUserPath) : ['.'];
const forwardOption = (name: 'codegraph' | 'memory-peers') =>
  values[name] ? [`--${name}`, resolveUserPath(values[name])] : [];

const BENCHMARKS: Record<string, string[]> = {
  code: ['speed/main.ts', ...repositories, ...forwardOption('codegraph')],
  sharing: ['speed/sharing.ts', ...repositories],
  large: ['speed/main.ts', ...repositories, '--large', '50000'],
  actions: ['actions/main.ts', repositories[0] ?? '.', repositories.at(-1) ?? '.'],
  'app-map': ['actions/app-map.ts'],
  'app-memories': ['actions/app-memories.ts'],
  gateway: ['gateway/main.ts'],
  bytecode: ['bytecode/main.ts'],
  hooks: ['hooks/run.ts', ...repositories],
  vault: ['memory/run.ts'],
  archive: ['memory/archive.ts', ...forwardOption('memory-peers')],
  hub: ['hub/main.ts'],
};

const selected = Object.entries(BENCHMARKS).filter(([name]) => name === (values.only ?? name));
if (selected.length === 0) throw new Error(`--only must be one of ${Object.keys(BENCHMARKS).join(', ')}.`);
for (const [name, [script = '', ...args]] of selected) {
  console.log(`\n## ${name}\n`);
  const path = fileURLToPath(new URL(script, import.meta.url));
  if (spawnSync(process.execPath, [path, ...args], { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
