// Runs the sync simulation: through an installed ctxos, or with --source in this process, which needs a build.
// Usage: node bench/hub/simulation/main.ts [--hub sqlite|postgres|workerd] [--seeds N] [--first N]
//   [--executable PATH | --source]
import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import * as z from 'zod';
import { describeHardware, formatMarkdownTable } from '../../support/report.ts';
import { createIsolatedEnvironment, createTempDirectory, selectCtxos } from '../../support/workspace.ts';
import { HUB_KINDS, startSimulatedHub } from './hubs.ts';
import { startInstalledMembers } from './installed-members.ts';
import { runSimulation } from './simulation.ts';

const { values } = parseArgs({
  options: {
    hub: { type: 'string', default: 'sqlite' },
    seeds: { type: 'string', default: '500' },
    first: { type: 'string', default: '1' },
    executable: { type: 'string' },
    source: { type: 'boolean' },
  },
});
const [seedCount, firstSeed] = [Number(values.seeds), Number(values.first)];
const program = values.source ? undefined : selectCtxos(values);
const startMembers = program && startInstalledMembers.bind(undefined, program);
Object.assign(process.env, createIsolatedEnvironment({ CTXOS_HUB_TOKEN: '' }));

const hub = await startSimulatedHub(z.enum(HUB_KINDS).parse(values.hub), createTempDirectory('hub'), program);
const totals = new Map<string, number>();
let failureCount = 0;
for (let seed = firstSeed; seed < firstSeed + seedCount; seed++) {
  const directory = createTempDirectory('team');
  try {
    for (const [name, count] of Object.entries(await runSimulation(hub, seed, directory, startMembers)))
      totals.set(name, (totals.get(name) ?? 0) + count);
  } catch (error) {
    failureCount++;
    console.error(`seed ${seed}:`, error);
  }
  // An empty backup deletes the project, so that the database does not grow with the number of seeds.
  await hub.restoreBackup(`simulation-${seed}`, new Map());
  rmSync(directory, { recursive: true });
  if (seed % 10 === 0) console.error(`up to seed ${seed}: ${failureCount} failed`);
}
await hub.parts.stop?.();

const events = [...totals].sort();
console.log(`${describeHardware()}\n`);
console.log(
  formatMarkdownTable(
    ['hub', 'seeds', 'failed', ...events.map(([name]) => name)],
    [[values.hub, seedCount, failureCount, ...events.map(([, count]) => count)]],
  ),
);
process.exit(failureCount > 0 ? 1 : 0);
