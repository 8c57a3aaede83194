// node bench/references/moves.ts REPOSITORY --check COMMAND [--include REGEX] [--seed N] [--count N] [--ctxos PATH]
import { posix } from 'node:path';
import { formatMarkdownTable } from '../support/report.ts';
import { hasErrorNear, openRefactorProject, parseListedLocations, type Trial } from './refactor-project.ts';

const project = await openRefactorProject(30);
const paths = project.paths
  .filter((path) => !/(^|\/)__(init|main)__\.py$|\.d\.ts$/.test(path))
  .sort((a, b) => project.getRandomKey(a).localeCompare(project.getRandomKey(b)));
const directories = [...new Set(project.paths.map((path) => posix.dirname(path)))];

/** Picks a new name, another existing directory, or a new subdirectory. A file that is drawn again gets the next kind. */
function pickDestination(path: string, round: number): string {
  const { dir: directory, base: fileName } = posix.parse(path);
  const randomNumber = Number.parseInt(project.getRandomKey(`destination ${path}`).slice(0, 8), 16);
  const otherDirectories = directories.filter((other) => other !== directory);
  const otherDirectory = otherDirectories[(randomNumber >>> 8) % otherDirectories.length] ?? `${directory}/other`;
  const newName = fileName.replace('.', '_moved.');
  const isTaken = project.paths.some((other) => other !== path && posix.basename(other) === fileName);
  const destinations = [
    posix.join(directory, newName),
    posix.join(otherDirectory, isTaken ? `${posix.basename(directory)}_${newName}` : fileName),
    posix.join(directory, 'nested', fileName),
  ];
  return destinations[(randomNumber + round) % destinations.length] ?? '';
}

const rounds: Trial[][] = [];
for (let index = 0; index < project.count; index++) {
  const [path = '', round] = [paths[index % paths.length], Math.floor(index / paths.length)];
  const moveTo = pickDestination(path, round);
  rounds[round] = [
    ...(rounds[round] ?? []),
    { label: `${path} -> ${moveTo}`, keyword: posix.parse(path).name, edit: { path, moveTo } },
  ];
}

let [failureCount, listedCount] = [0, 0];
for (const trials of rounds) {
  for (const { trial, output } of await project.findFailures(trials)) {
    project.reset();
    const reply = await project.applyEdit(trial.edit);
    const isListed = parseListedLocations(reply, /^(Imports|Strings)/).some((location) =>
      hasErrorNear(output, location),
    );
    failureCount++;
    listedCount += Number(isListed);
    console.log(
      `\nbroken ${trial.label}: ${isListed ? 'listed' : 'NOT LISTED'}\n${reply.slice(0, 1200)}\n${output.slice(0, 900)}`,
    );
  }
}
await project.close();

const row = {
  repository: project.name,
  seed: project.seed,
  moves: project.count,
  pass: project.count - failureCount,
  'fail with locations listed': listedCount,
  'fail with none listed': failureCount - listedCount,
};
console.log(formatMarkdownTable(Object.keys(row), [Object.values(row)]));
