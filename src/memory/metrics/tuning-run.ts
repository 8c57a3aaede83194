import { type OperationContext, readFeedback } from '../../workspace/index.ts';
import { createRecallSources } from '../recall/router.ts';
import { DEFAULT_ROUTING, readRouting, writeRouting } from '../recall/routing.ts';
import { openMemoryService } from '../service.ts';
import { buildRegressionQueries, isRegressionPassing, type RegressionQuery } from './regressions.ts';
import { tuneRouting } from './tune.ts';

export interface RegressionSummary {
  /** From 0 to 1. */
  readonly meanScore: number;
  readonly failing: readonly RegressionQuery[];
}

export type TuningReport =
  | { readonly status: 'reset' }
  | { readonly status: 'noQueries' }
  | {
      readonly status: 'tuned';
      readonly queryCount: number;
      readonly before: RegressionSummary;
      readonly after: RegressionSummary;
      readonly changes: readonly string[];
      readonly applied: boolean;
    };

/** Tunes the routing on the logged regression queries, and saves it if `apply` is set. `reset` saves the defaults instead. */
export async function runTuning(
  context: OperationContext,
  { apply = false, reset = false }: { apply?: boolean | undefined; reset?: boolean | undefined },
): Promise<TuningReport> {
  const { base } = context;
  if (reset) {
    writeRouting(base, DEFAULT_ROUTING);
    return { status: 'reset' };
  }
  const memoryService = await openMemoryService(context);
  const regressions = buildRegressionQueries(memoryService, readFeedback(base));
  if (regressions.length === 0) return { status: 'noQueries' };

  const { routing, changes, before, after } = tuneRouting(
    readRouting(base),
    regressions,
    createRecallSources(memoryService),
  );
  const summarizeScores = (scores: readonly number[]): RegressionSummary => ({
    meanScore: scores.reduce((sum, score) => sum + score, 0) / scores.length,
    failing: regressions.filter((regression, index) => !isRegressionPassing(regression, scores[index] ?? 0)),
  });
  const applied = apply && changes.length > 0;
  if (applied) writeRouting(base, routing);
  return {
    status: 'tuned',
    queryCount: regressions.length,
    before: summarizeScores(before),
    after: summarizeScores(after),
    changes,
    applied,
  };
}
