// Runs every measurement that has a goal in docs/benchmarks/speed.md, except the hub's.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { selectCtxos } from '../support/workspace.ts';

const USAGE = `node bench/speed/goals.ts REPOSITORY... --codegraph DIRECTORY [--baseline SCRIPT] [--only NAME,...] [--executable PATH | --built]
  List the repositories smallest first.
  --codegraph   the directory where @colbymchenry/codegraph is installed
  --baseline    the dist/js/ctxos.js of a build to compare the memory of eight agents with
  --only        some of code, sharing, vault and large
  --executable  an installed ctxos to measure, instead of packing and installing this checkout
  --built       use the existing dist/ instead of packing and installing`;

const { values, positionals: repositories } = parseArgs({
  allowPositionals: true,
  options: {
    codegraph: { type: 'string' },
    baseline: { type: 'string' },
    only: { type: 'string' },
    executable: { type: 'string' },
    built: { type: 'boolean' },
  },
});
const forwardOption = (name: 'codegraph' | 'baseline') => (values[name] ? [`--${name}`, values[name]] : []);
const SECTIONS: Record<string, string[]> = {
  code: ['main.ts', ...repositories, '--quick', ...forwardOption('codegraph')],
  sharing: ['sharing.ts', ...repositories.slice(-1), ...forwardOption('baseline')],
  vault: ['../memory/run.ts', '--quick'],
  large: ['main.ts', ...repositories, '--large', '50000'],
};
const names = values.only?.split(',') ?? Object.keys(SECTIONS);
if (repositories.length === 0 || names.some((name) => !Object.hasOwn(SECTIONS, name))) {
  console.error(USAGE);
  process.exit(2);
}

const executable = selectCtxos(values).at(-1) ?? '';
for (const name of names) {
  const [script = '', ...args] = SECTIONS[name] ?? [];
  console.log(`\n## ${name}\n`);
  const command = [fileURLToPath(new URL(script, import.meta.url)), ...args, '--executable', executable];
  if (spawnSync(process.execPath, command, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
