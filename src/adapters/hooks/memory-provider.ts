// The prompt hook's context provider for memories and past turns.
import { retryOnCacheCorruption } from '../../platform/index.ts';
import { type ContextProvider, findPromptMemories, getMinConfidence } from '../../session/index.ts';

/** A prompt that may need code leaves most of the editor's limit to the code provider, which runs next. */
const MAX_TOKENS = { besideCode: 320, alone: 600 };

export const provideMemories: ContextProvider = (context, prompt, limit) => {
  const ownTokens = getMinConfidence(prompt) === undefined ? MAX_TOKENS.alone : MAX_TOKENS.besideCode;
  const maxTokens = Math.min(ownTokens, limit.maxTokens, limit.maxCharacters / 4);
  return retryOnCacheCorruption(() => findPromptMemories(context, prompt, maxTokens));
};
