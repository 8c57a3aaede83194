// Scores working sets in this process, without checkouts. Published figures come from replies.ts.
// Usage: node bench/finding/working-set.ts DATA CASES_PER_REPO SET_OR_REPO... [--misses]
import { buildWorkingSet } from '../../src/code/working-set/working-set.ts';
import { formatWorkingSet } from '../../src/formatters/working-set.ts';
import { getMaxReplyTokens } from '../../src/workspace/client-limits.ts';
import { countTokens } from '../support/tokens.ts';
import { computeAccuracy, Scoreboard } from './scores.ts';
import { iterateWorkingSetCases } from './working-set-cases.ts';
import {
  listChangedHunks,
  listChangedTests,
  parseFindingPaths,
  scoreHunks,
  scoreHunksByText,
} from './working-set-scores.ts';

const BUDGETS = [getMaxReplyTokens({ client: 'bench' }), 2200];

const [dataDirectory = '.', casesPerRepo, ...filter] = process.argv.slice(2);
const scoreboard = new Scoreboard();
for await (const { benchCase, kind, intent, index, evidence } of iterateWorkingSetCases(
  dataDirectory,
  filter,
  Number(casesPerRepo),
)) {
  if (kind === 'unrelated') continue;
  const [hunks, changedTests] = [listChangedHunks(benchCase), listChangedTests(benchCase)];
  for (const budget of BUDGETS) {
    const workingSet = await buildWorkingSet(index, evidence, { budget, needsTestExample: true, passedCommands: [] });
    const { text, shownBlocks } = formatWorkingSet(
      { ...workingSet, intent, budget, memoryLines: [], sentBlocks: new Set() },
      new Map(),
    );
    const spans = shownBlocks.map(({ file, first, last }) => ({ path: file.path, first, last }));
    const group = `${benchCase.set} ${kind} ${budget}`;
    const tokensByRole = Object.groupBy(shownBlocks, ({ role }) => role);
    const countRoleTokens = (role: keyof typeof tokensByRole) =>
      countTokens(tokensByRole[role]?.map((block) => block.text).join('\n') ?? '');
    scoreboard.record(group, {
      ...computeAccuracy(parseFindingPaths(text), Object.keys(benchCase.gold)),
      ...scoreHunks(hunks, spans),
      ...scoreHunksByText(benchCase, text),
      confidence: workingSet.confidence * 100,
      tokens: countTokens(text),
      candidates: countRoleTokens('candidate'),
      imports: countRoleTokens('imports'),
    });
    if (changedTests.length > 0)
      scoreboard.record(`${group} tests`, { 'test file': changedTests.some((path) => text.includes(path)) });
    if (!filter.includes('--misses') || budget !== BUDGETS[0]) continue;
    const missedHunks = hunks.filter((hunk) => !scoreHunks([hunk], spans)['some hunk']);
    for (const { path, requirements } of missedHunks.slice(0, 3)) {
      const fileRank = evidence.sources.findIndex(({ file }) => file.path === path);
      console.log(
        `${benchCase.id}: ${path}:${requirements[0]}, file rank ${fileRank + 1}, ${missedHunks.length} of ${hunks.length} missed`,
      );
    }
    if (changedTests.length > 0 && !changedTests.some((path) => text.includes(path)))
      console.log(`${benchCase.id}: expected ${changedTests.slice(0, 3)}, named ${workingSet.tests}`);
  }
}
console.log(`${scoreboard}\n${(process.cpuUsage().user / 1e6).toFixed(0)} CPU s`);
