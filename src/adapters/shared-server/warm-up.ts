// The work that a new shared server does before its first call, and between its first calls.
import {
  buildWorkingSet,
  collectEvidence,
  generateSampleQueries,
  hasTreeSnapshot,
  isQuestion,
  loadCommitHistory,
  MAX_DEFAULT_BUDGET,
  MAX_RANKED_FILES,
  openCodeIndex,
  parseSource,
  rankFiles,
} from '../../code/index.ts';
import { loadOperation } from '../../operations/index.ts';
import { type Base, isProject } from '../../workspace/index.ts';
import type { Preparation } from './client.ts';

const SAMPLE_QUESTION = 'Who calls main?';
const [MAX_SAMPLE_QUERIES, MAX_SAMPLE_QUERIES_MS] = [40, 2000];

/** Evaluates the modules of `explore`, and opens the index if `preparation` allows it. Returns whether it did. */
export async function loadIndex(base: Base, preparation: Preparation): Promise<boolean> {
  const mayIndex = hasTreeSnapshot(base) || (preparation === 'build' && isProject(base));
  await Promise.all([
    mayIndex && loadCommitHistory(base),
    mayIndex && openCodeIndex(base, { longLived: true }),
    loadOperation('explore'),
  ]);
  return mayIndex;
}

/** Runs a search and discards its result, which loads the history, the parsers and the memories. */
export async function runWarmUpQuery({ root }: Base): Promise<void> {
  const { answerHookRequest, WARM_UP_CALLER } = await import('../hooks/context-requests.ts');
  await answerHookRequest({ directory: root, caller: WARM_UP_CALLER }, true);
}

/**
 * Searches for recently changed code and discards the results. Otherwise a chat's first searches, which are most of its
 * searches, would run before V8 has optimized the ranker and before the likeliest files are tokenized.
 * `waitUntilIdle` resolves when no call is running or has just run.
 */
export async function runSampleQueries(base: Base, waitUntilIdle: () => Promise<void>): Promise<void> {
  await waitUntilIdle();
  if (!hasTreeSnapshot(base)) return;
  const { formatWorkingSet } = await import('../../formatters/working-set.ts');
  const index = await openCodeIndex(base, { longLived: true });
  let [queryCount, elapsedMs] = [0, 0];
  for await (const { path, intent } of generateSampleQueries(index)) {
    await waitUntilIdle();
    const startedAt = performance.now();
    // Compiles the patterns of questions. V8 does so on a pattern's first run, and again on its second.
    if (queryCount < 2) isQuestion(SAMPLE_QUESTION);
    // Loads the grammar that the first edit is likeliest to need.
    if (queryCount === 0) await parseSource(path, index.readText(path) ?? '');
    // No memory is read, since the audit log would record that.
    const ranked = await rankFiles(index, intent, { limit: MAX_RANKED_FILES });
    const evidence = await collectEvidence(index, await loadCommitHistory(base), intent, ranked);
    const budget = MAX_DEFAULT_BUDGET;
    const workingSet = await buildWorkingSet(index, evidence, { budget, needsTestExample: true, passedCommands: [] });
    formatWorkingSet({ ...workingSet, intent, budget, memoryLines: [], sentBlocks: new Set() }, new Map());
    elapsedMs += performance.now() - startedAt;
    if (++queryCount === MAX_SAMPLE_QUERIES || elapsedMs > MAX_SAMPLE_QUERIES_MS) return;
  }
}
