import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { computeMedian, describeHardware, formatMarkdownTable, formatNumber } from '../support/report.ts';
import { selectCtxos } from '../support/workspace.ts';
import { generateLargeTree, generateQuestions, writeProbeFile } from './inputs.ts';
import { measureFirstAnswer, measureTarget, START_COUNT, waitUntilIdle } from './measure.ts';
import { type BenchmarkTarget, createCodegraphTarget, createCtxosTarget } from './targets.ts';

const USAGE = `node bench/speed/main.ts REPOSITORY... [--codegraph DIRECTORY] [--large FILES] [--quick] [--executable PATH | --built]
  --codegraph  the directory where @colbymchenry/codegraph is installed; without it ctxos runs alone
  --large      measure only ctxos, on a tree of FILES source files generated from the repositories
  --quick      omit the slow measures that have no goal
  --executable an installed ctxos to measure, instead of packing and installing this checkout
  --built      use the existing dist/ instead of packing and installing`;

async function compareTargets(
  target: BenchmarkTarget,
  peer: BenchmarkTarget | undefined,
  repository: string,
  isQuick: boolean,
): Promise<string> {
  const metrics = await measureTarget(target, repository, { canEdit: true, isQuick });
  const peerMetrics = peer && (await measureTarget(peer, repository, { canEdit: false, isQuick }));
  const rows = [...metrics].map(([name, value]) => {
    const peerValue = peerMetrics?.get(name);
    return [name, value, peerValue ?? '', peerValue && value ? `${formatNumber(peerValue / value)}×` : ''];
  });
  return formatMarkdownTable([basename(resolve(repository)), 'ctxos', 'codegraph', 'ratio'], rows);
}

async function measureAtScale(target: BenchmarkTarget, repositories: string[], fileCount: number): Promise<string> {
  const { directory, sizeMb } = generateLargeTree(repositories, fileCount);
  const [firstQuestion = '', ...questions] = generateQuestions(repositories[0] ?? '.', 21);
  const processOptions = { cwd: directory, env: target.createEnvironment() };
  const cold = await measureFirstAnswer(target, processOptions, firstQuestion, true);
  const totalCpuMs = await waitUntilIdle(cold.server);
  const { peakMb } = cold.server.meter.sample();
  await cold.server.close();
  const starts = [];
  for (let start = 0; start < START_COUNT; start++) {
    await starts.at(-1)?.server.close();
    starts.push(await measureFirstAnswer(target, processOptions, firstQuestion));
  }
  const { server } = starts.at(-1) ?? cold;
  await waitUntilIdle(server);
  const warmDurationsMs = [];
  for (const question of questions) warmDurationsMs.push((await target.explore(server, question)).wallMs);
  const second = await measureFirstAnswer(target, processOptions, questions[0] ?? '');
  await second.server.close();
  const edit = await target.explore(server, writeProbeFile(directory, 'Edit').question);
  await server.close();
  return formatMarkdownTable(
    [`${formatNumber(fileCount)} source files, ${formatNumber(sizeMb)} MB`, 'ctxos'],
    [
      ['first answer, never seen, wall ms', cold.wallMs],
      ['first answer, never seen, CPU ms', cold.cpuMs],
      ['peak MB before the first answer', cold.peakMb],
      ['CPU ms until all files are parsed', totalCpuMs],
      ['peak MB until all files are parsed', peakMb],
      ['warm explore, median wall ms', computeMedian(warmDurationsMs)],
      ['first answer, index present, wall ms', computeMedian(starts.map(({ wallMs }) => wallMs))],
      ['first answer beside a running agent, wall ms', second.wallMs],
      ['first answer after an edit, wall ms', edit.wallMs],
    ],
  );
}

const { values, positionals: repositories } = parseArgs({
  allowPositionals: true,
  options: {
    codegraph: { type: 'string' },
    large: { type: 'string' },
    quick: { type: 'boolean', default: false },
    executable: { type: 'string' },
    built: { type: 'boolean' },
  },
});
if (repositories.length === 0 || (values.large !== undefined && !(Number(values.large) > 0))) {
  console.error(USAGE);
  process.exit(2);
}

const target = createCtxosTarget(selectCtxos(values));
const peer = values.codegraph === undefined ? undefined : createCodegraphTarget(values.codegraph);
console.log(describeHardware());
if (values.large) console.log(`\n${await measureAtScale(target, repositories, Number(values.large))}`);
else
  for (const repository of repositories)
    console.log(`\n${await compareTargets(target, peer, repository, values.quick)}`);
