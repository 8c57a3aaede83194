// Answers the requests of hooks that need the code index or the memory store. It usually runs in the shared server.
import {
  createCache,
  discardOverwrittenCaches,
  runShutdownHooks,
  SerialQueue,
  snapshotOpenCaches,
} from '../../platform/index.ts';
import { createContext } from '../../services.ts';
import { type ContextProvider, composePromptContext, type PromptContextKind, runHookJob } from '../../session/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { provideCode } from './code-provider.ts';
import type { ContextRequest, PromptQuery } from './context-protocol.ts';
import { provideMemories } from './memory-provider.ts';

const PROVIDERS: Record<PromptContextKind, ContextProvider> = { memories: provideMemories, code: provideCode };
/** Its result is discarded. It loads the index, the history and the providers before the first real prompt. */
const WARM_UP_QUERY: Pick<PromptQuery, 'prompt' | 'limit'> = {
  prompt: { text: 'Fix the default value of the config option', isFirst: true },
  limit: { maxCharacters: 10_000, maxTokens: 2500 },
};

export const WARM_UP_CALLER = { via: 'system', client: 'warm-up', agent: 'warm-up' } as const;

/** Sends `text` to the hook. Returns whether the hook accepted it. */
type DeliverText = (text: string) => Promise<boolean>;

/** By chat and kind of context. A chat's prompts run one at a time, so that a hook that runs twice for one prompt attaches the code once. */
const promptQueues = createCache<SerialQueue>(100);

async function answerPrompt(context: OperationContext, query: PromptQuery | undefined, deliverText: DeliverText) {
  const { prompt, limit } = query ?? WARM_UP_QUERY;
  const providers = query ? [PROVIDERS[query.kind]] : Object.values(PROVIDERS);
  const { text, recordDelivery } = await composePromptContext(context, prompt, limit, providers);
  if (query && (await deliverText(text))) await recordDelivery();
}

/** Returns the result of `request.job`. The text for `request.query` goes to `deliverText`. */
export async function answerHookRequest(
  { directory, caller, query, job }: ContextRequest,
  isForwarded: boolean,
  deliverText: DeliverText = async () => false,
): Promise<unknown> {
  // The work continues after the hook's timeout, so that the next prompt finds the index complete.
  const signal = new AbortController().signal;
  const options = {
    cwd: directory,
    caller: query || job ? caller : WARM_UP_CALLER,
    longLived: isForwarded,
    isForwarded,
    signal,
    progress() {},
  };
  const context = createContext(options, undefined);
  discardOverwrittenCaches();
  try {
    if (job) return await runHookJob(context, job);
    const queueKey = `${query?.kind} ${caller.agent}`;
    const queue = promptQueues.get(queueKey) ?? new SerialQueue();
    promptQueues.set(queueKey, queue);
    return await queue.run(() => answerPrompt(context, query, deliverText));
  } finally {
    snapshotOpenCaches();
  }
}

/** Answers `request` in the hook's own process. Returns undefined if `signal` aborts first. */
export async function answerHookInProcess(request: ContextRequest, signal: AbortSignal): Promise<unknown> {
  let deliveredText: string | undefined;
  const { promise: timeout, resolve: stopWaiting } = Promise.withResolvers<undefined>();
  signal.addEventListener('abort', () => stopWaiting(undefined));
  const deliverText = async (text: string) => {
    if (!signal.aborted) deliveredText = text;
    return !signal.aborted;
  };
  const result = await Promise.race([answerHookRequest(request, false, deliverText), timeout]);
  // Saves the part of the index that is complete, for the next prompt.
  await runShutdownHooks();
  return deliveredText ?? result;
}
