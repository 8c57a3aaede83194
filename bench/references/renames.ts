// node bench/references/renames.ts REPOSITORY --check COMMAND [--include REGEX] [--seed N] [--count N] [--ctxos PATH]
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSource } from '../../src/code/languages/parse.ts';
import { formatSymbolSelector } from '../../src/code/targets/symbol-selector.ts';
import { formatMarkdownTable } from '../support/report.ts';
import { hasErrorNear, openRefactorProject, parseListedLocations, type Trial } from './refactor-project.ts';

const project = await openRefactorProject(50);

const candidates = [];
for (const path of project.paths) {
  const declarations = (await parseSource(path, readFileSync(join(project.root, path), 'utf8')))?.declarations ?? [];
  for (const declaration of declarations) {
    const { kind, name, parent, qualifiedName } = declaration;
    const isConstructor = kind === 'method' && name === declarations[parent]?.name;
    if (isConstructor || /^(test|section|impl)$/.test(kind) || !/^(?!(default|_)$)#?[\w$]+$/.test(name)) continue;
    const symbol = formatSymbolSelector(declarations, declaration);
    const rename = name + (/^[A-Z_\d]+$/.test(name) ? '_RENAMED' : name.includes('_') ? '_renamed' : 'Renamed');
    const label = `${path}#${symbol}`;
    // Renaming a module moves its file, so it must follow the edits in that file and in its directory.
    const depth = kind === 'module' ? -1 / path.split('/').length : qualifiedName.split('.').length;
    candidates.push({ label, keyword: name, depth, edit: { path, symbol, rename } });
  }
}
candidates.sort((a, b) => project.getRandomKey(a.label).localeCompare(project.getRandomKey(b.label)));

/** Lists the `path:line` of each whole-word match of `name`, by git. */
function listRemainingMatches(name: string): string[] {
  const { stdout } = spawnSync('git', ['grep', '--untracked', '-Inwz', '-F', name], {
    cwd: project.root,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  return stdout.split('\n').flatMap((line) => (line ? line.split('\0', 2).join(':') : []));
}

const trials: (Trial & { reply: string; depth: number; edit: { rename: string } })[] = [];
const usedNames = new Set<string>();
let [refusedCount, matchCount, unlistedMatchCount] = [0, 0, 0];
for (const candidate of candidates) {
  // One declaration for each name keeps the trials independent.
  if (trials.length === project.count || usedNames.has(candidate.keyword)) continue;
  usedNames.add(candidate.keyword);
  project.reset();
  try {
    const reply = await project.applyEdit(candidate.edit);
    const listedLines = new Set(parseListedLocations(reply).map((location) => location.split(':', 2).join(':')));
    const matches = listRemainingMatches(candidate.keyword);
    const unlistedMatches = matches.filter((location) => !listedLines.has(location));
    if (unlistedMatches.length > 0)
      console.log(`not listed for ${candidate.label}: ${unlistedMatches.length}, such as ${unlistedMatches[0]}`);
    matchCount += matches.length;
    unlistedMatchCount += unlistedMatches.length;
    trials.push({ ...candidate, reply });
  } catch (error) {
    refusedCount++;
    console.log(`refused ${candidate.label}: ${(error as Error).message}`);
  }
}

/** True if `output` reports an error at a line that the reply of `trial` lists. */
const hasListedError = ({ reply }: { reply: string }, output: string) =>
  parseListedLocations(reply, /^(?!In comments)/).some((location) => hasErrorNear(output, location));

async function isRepairedByPossibleUses({ reply, edit, keyword }: (typeof trials)[number]): Promise<boolean> {
  const at = parseListedLocations(reply, /^Possible uses/);
  if (at.length === 0) return false;
  project.reset();
  await project.applyEdit(edit);
  await project.applyEdit({ find: keyword, rename: edit.rename, at });
  return project.runCheck() === undefined;
}

// Members go first, so that the selectors of later trials stay valid.
const failures = await project.findFailures(
  trials.toSorted((a, b) => b.depth - a.depth),
  hasListedError,
);
let listedCount = 0;
for (const { trial, output } of failures) {
  const isListed = hasListedError(trial, output) || (await isRepairedByPossibleUses(trial));
  listedCount += Number(isListed);
  console.log(
    `broken ${trial.label}: ${isListed ? 'listed' : `NOT LISTED\n${trial.reply.slice(0, 1200)}\n${output.slice(0, 900)}`}`,
  );
}
await project.close();

const row = {
  repository: project.name,
  seed: project.seed,
  refused: refusedCount,
  applied: trials.length,
  pass: trials.length - failures.length,
  'fail, location listed': listedCount,
  'fail, not listed': failures.length - listedCount,
  'matches listed': `${matchCount - unlistedMatchCount} of ${matchCount}`,
};
console.log(formatMarkdownTable(Object.keys(row), [Object.values(row)]));
