// The log of one run, and its cost.
import { countTokens } from '../support/tokens.ts';

export const ARMS = ['shell', 'advice', 'ctxos'] as const;
export type Arm = (typeof ARMS)[number];

export interface Transcript {
  readonly taskId: string;
  readonly arm: Arm;
  /** Everything that the agent was given before its first turn, hooks' text and the tool list included. */
  opening: string;
  readonly steps: { readonly input: string; readonly output: string; readonly tools: readonly string[] }[];
  answer?: string;
  isSolved?: boolean;
}

const SYSTEM_PROMPT_TOKENS = 15_000;
/** Prices per token, relative to an uncached input token. */
const PRICES = { cachedInput: 0.1, newInput: 1.25, output: 5 };

/** Returns the billed cost in input-token units. There is one request for each step, and one for the answer. */
export function computeBilledCost({ opening, steps, answer = '' }: Transcript): number {
  let [cachedTokens, newTokens, cost] = [SYSTEM_PROMPT_TOKENS, countTokens(opening), 0];
  for (const { input, output } of [...steps, { input: answer, output: '' }]) {
    const outputTokens = countTokens(input);
    cost += cachedTokens * PRICES.cachedInput + newTokens * PRICES.newInput + outputTokens * PRICES.output;
    cachedTokens += newTokens;
    newTokens = outputTokens + countTokens(output);
  }
  return cost;
}
