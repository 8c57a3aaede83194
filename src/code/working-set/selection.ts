// Chooses the candidates to show. It works on numbers only, so a benchmark can replay it quickly.
import { type LineSpan, overlapsSpan } from '../source-text.ts';

export interface SelectableCode extends LineSpan {
  readonly path: string;
  /** The probability that the task changes this code. */
  readonly probability: number;
  /** The probability that an edit elsewhere needs to read it, such as a helper or an import block. */
  readonly supportProbability: number;
  /** Its size in the reply. */
  getTokens(): number;
}

export interface SelectionPolicy {
  /** Code is shown if its probability, divided by its tokens, is at least this. */
  readonly minProbabilityPerToken: number;
  /** Code of at least this probability is shown whatever its size, if it fits. */
  readonly strongProbability: number;
  /** After a candidate is omitted, another needs this fraction of its probability, unless it supports shown code. */
  readonly minRelativeProbability: number;
  /** Less probable code is not shown, however short, unless it supports shown code. */
  readonly minProbability?: number;
}

export const DEFAULT_SELECTION_POLICY: SelectionPolicy = {
  minProbabilityPerToken: 1 / 5500,
  strongProbability: 0.3,
  minRelativeProbability: 1 / 3,
};

/** No heading and code are smaller, so candidates that are too improbable even at this size are not measured. */
const MIN_TOKENS = 25;

/** Selects from `candidates`, most probable first, within `maxTokens`. `initial` is already shown and paid for. */
export function selectCode<Code extends SelectableCode>(
  candidates: readonly Code[],
  initial: readonly Code[],
  maxTokens: number,
  policy: SelectionPolicy,
): { selected: Code[]; isLimitedByBudget: boolean } {
  const { minProbabilityPerToken, strongProbability, minRelativeProbability } = policy;
  const getValue = ({ probability, supportProbability }: Code) => probability + supportProbability;
  let selected = [...initial];
  let [remainingTokens, minProbability, isLimitedByBudget] = [maxTokens, policy.minProbability ?? 0, false];
  for (const candidate of candidates.toSorted((a, b) => getValue(b) - getValue(a))) {
    const { path, first, last, probability, supportProbability } = candidate;
    if (getValue(candidate) < minProbabilityPerToken * MIN_TOKENS) break;
    if (probability < minProbability && supportProbability < probability / 2) continue;
    const overlapping = selected.filter((other) => other.path === path && overlapsSpan(other, candidate));
    if (
      overlapping.some((other) => other.first < first || other.last > last || other.last - other.first === last - first)
    )
      continue;
    const tokens = overlapping.reduce((rest, other) => rest - other.getTokens(), candidate.getTokens());
    const isWorthShowing = getValue(candidate) >= Math.min(strongProbability, minProbabilityPerToken * tokens);
    if (isWorthShowing && tokens <= remainingTokens) {
      selected = [...selected.filter((other) => !overlapping.includes(other)), candidate];
      remainingTokens -= tokens;
    } else {
      isLimitedByBudget ||= probability >= strongProbability && isWorthShowing;
      if (overlapping.length === 0) minProbability = Math.max(minProbability, probability * minRelativeProbability);
    }
  }
  return { selected, isLimitedByBudget };
}
