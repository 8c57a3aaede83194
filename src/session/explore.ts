import {
  type Answer,
  answerQuestion,
  type CodeFinding,
  DEFAULT_ANSWER_BUDGET,
  findRelevantCode,
  isLocationQuestion,
  isQuestion,
  MAX_DEFAULT_BUDGET,
  toStepFinding,
} from '../code/index.ts';
import { getMaxReplyTokens, type OperationContext } from '../workspace/index.ts';
import { createPathFilter } from './explore-targets.ts';
import { recordTaskIntent } from './task-tracking.ts';
import { findContextLines, findWorkingSet, type IntentWorkingSet } from './working-set.ts';

export interface ExploreRequest {
  readonly intent: string;
  /** Targets that limit the search. */
  readonly paths?: readonly string[];
  /** In tokens. The default depends on the client and on the kind of reply. */
  readonly budget?: number;
}

export interface FoundLocations {
  readonly findings: readonly CodeFinding[];
  readonly memoryLines: readonly string[];
}

export interface FoundAnswer extends Answer {
  /** The map context, rules and memories of the code that `explanation` shows. */
  readonly memoryLines: readonly string[];
  readonly budget: number;
}

/** `locations` replies to a "where" question that names no symbol, and `answer` to any other question. */
export type Exploration =
  | ({ readonly kind: 'answer' } & FoundAnswer)
  | ({ readonly kind: 'locations' } & FoundLocations)
  | ({ readonly kind: 'workingSet' } & IntentWorkingSet);

/** The default budget of a list of locations, an outline or a brief. */
export const DEFAULT_LIST_BUDGET = 2000;

/** Finds the code and memories for `intent`. Unless it is a question, it also becomes the caller's active task. */
export async function exploreIntent(
  context: OperationContext,
  { intent, paths, budget }: ExploreRequest,
): Promise<Exploration> {
  const pathFilter = await createPathFilter(context, paths);
  const maxTokens = budget ?? Math.min(DEFAULT_ANSWER_BUDGET, getMaxReplyTokens(context.caller));
  const explainsProse = !isLocationQuestion(intent);
  const answer = await answerQuestion(context, intent, { maxTokens, pathFilter, explainsProse });
  if (answer) {
    const findings = answer.explanation?.steps.map(toStepFinding);
    const memoryLines = findings ? await findContextLines(context, intent, findings) : [];
    return { kind: 'answer', ...answer, memoryLines, budget: maxTokens };
  }
  if (isLocationQuestion(intent)) {
    const findings = await findRelevantCode(context, intent, pathFilter);
    return { kind: 'locations', findings, memoryLines: await findContextLines(context, intent, findings) };
  }
  const codeBudget = budget ?? Math.min(MAX_DEFAULT_BUDGET, getMaxReplyTokens(context.caller));
  const workingSet = await findWorkingSet(context, { intent, budget: codeBudget, pathFilter });
  if (!isQuestion(intent)) await recordTaskIntent(context, intent);
  return { kind: 'workingSet', ...workingSet };
}
