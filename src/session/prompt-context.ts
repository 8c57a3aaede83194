// Composes the text that the prompt hook attaches from context providers.
import { logDebugError } from '../platform/index.ts';
import { countBudgetTokens } from '../text/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import type { ChatPrompt } from './prompt-context-filter.ts';

/** The size of the text that an editor passes from a hook to its model. */
export interface ContextLimit {
  readonly maxCharacters: number;
  readonly maxTokens: number;
}

export type PromptContextKind = 'memories' | 'code';

export interface PromptContext {
  readonly text: string;
  /** Records what the chat now has. It is called only after the hook has accepted `text`. */
  recordDelivery(): void | Promise<void>;
}

/** Returns the context that `prompt` needs, within `limit`, or undefined if it needs none. It must record nothing. */
export type ContextProvider = (
  context: OperationContext,
  prompt: ChatPrompt,
  limit: ContextLimit,
) => Promise<PromptContext | undefined>;

const SEPARATOR = '\n\n';

export function isWithinLimit(text: string, { maxCharacters, maxTokens }: ContextLimit): boolean {
  return text.length <= maxCharacters && countBudgetTokens(text) <= maxTokens;
}

/** Runs `providers` in order, each with the part of `limit` that remains. A provider that throws is omitted. */
export async function composePromptContext(
  context: OperationContext,
  prompt: ChatPrompt,
  limit: ContextLimit,
  providers: readonly ContextProvider[],
): Promise<PromptContext> {
  const sections: PromptContext[] = [];
  for (const provideContext of providers) {
    const usedText = [prompt.notice, ...sections.map(({ text }) => text)]
      .map((text) => (text ? text + SEPARATOR : ''))
      .join('');
    const remainingLimit = {
      maxCharacters: limit.maxCharacters - usedText.length,
      maxTokens: limit.maxTokens - countBudgetTokens(usedText),
    };
    const section = await provideContext(context, { ...prompt, notice: usedText }, remainingLimit).catch(logDebugError);
    if (section && isWithinLimit(section.text, remainingLimit)) sections.push(section);
  }
  return {
    text: sections.map(({ text }) => text).join(SEPARATOR),
    async recordDelivery() {
      for (const section of sections) await section.recordDelivery();
    },
  };
}
