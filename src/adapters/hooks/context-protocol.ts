// What a hook asks of the shared server.
import type { ChatPrompt, ContextLimit, HookJob, PromptContextKind } from '../../session/index.ts';
import type { Caller } from '../../workspace/index.ts';

export interface PromptQuery {
  readonly kind: PromptContextKind;
  readonly prompt: ChatPrompt;
  readonly limit: ContextLimit;
  /** The time at which the hook stops waiting, in epoch milliseconds. */
  readonly deadline: number;
}

export interface ContextRequest {
  readonly directory: string;
  readonly caller: Caller;
  /** Without `query` or `job`, the server only prepares for the next prompt. */
  readonly query?: PromptQuery;
  /** The reply is the job's result. */
  readonly job?: HookJob;
}
