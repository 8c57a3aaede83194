// Records what one hook call adds to its chat: turns, nominations, changed files and the hook's own text.
import {
  addChatEvent,
  type CaptureRules,
  type ChatArchive,
  ChatCapture,
  type ChatEvent,
  type ChatRecord,
  type ChatTurn,
  enforceChatPolicy,
  getCaptureRules,
  getChatCutoffTime,
  listRecentChats,
  type MemoryPolicy,
  type NominatedInstruction,
  openArchive,
  readCachedPolicy,
  upsertChat,
} from '../memory/index.ts';
import { type Base, type Caller, getCaptureResumptionTime, isCaptureEnabled } from '../workspace/index.ts';
import { listActiveTasks, removeActiveTask } from './active-task.ts';
import type { HookJobRunner } from './hook-context.ts';
import { withdrawUserRequests } from './user-request.ts';

/** The text that a hook receives. `prompt` and `answer` may be ''. */
export interface ChatInput {
  readonly prompt: string;
  readonly answer: string;
  readonly transcriptPath: string | undefined;
}

export interface CapturedText {
  readonly newPrompts: readonly ChatTurn[];
  readonly newNominations: readonly NominatedInstruction[];
}

/** The number of earlier chats whose transcripts a new chat checks for unread turns. */
const MAX_CAUGHT_UP_CHATS = 3;

export class ChatRecorder {
  readonly #base: Base;
  readonly #caller: Caller;
  readonly #archive: ChatArchive;
  readonly #policy: MemoryPolicy;
  readonly #rules: CaptureRules;
  #chat: ChatRecord | undefined;

  constructor(base: Base, caller: Caller, policy: MemoryPolicy, rules: CaptureRules) {
    [this.#base, this.#caller, this.#policy, this.#rules] = [base, caller, policy, rules];
    this.#archive = openArchive(base, 'base');
  }

  /** Returns undefined if the chat was forgotten. */
  #getChat(): ChatRecord | undefined {
    if (this.#chat) return this.#chat;
    // A commit still survives a killed process. After a power loss, the cursor is lost with the turns that it covers.
    this.#archive.database.connection.exec('PRAGMA synchronous = NORMAL');
    this.#chat = upsertChat(this.#archive, this.#base, this.#caller);
    return this.#chat;
  }

  #readTranscript(capture: ChatCapture, path?: string): void {
    capture.readTranscript(path);
    const [rewoundPrompt] = capture.rewoundPrompts;
    if (!rewoundPrompt) return;
    const prompts = this.#archive.queryTurns("name = ? AND speaker = 'user' ORDER BY seq", rewoundPrompt.conversation);
    withdrawUserRequests(this.#base, capture.rewoundPrompts, [...prompts]);
  }

  /** Captures a prompt that was just submitted, which the transcript does not have yet. */
  capturePrompt(prompt: string): CapturedText {
    const capture = new ChatCapture(this.#archive, this.#getChat()?.name ?? '', this.#rules);
    capture.addMessages({ prompt, answer: '' }, true);
    return capture;
  }

  /** Captures the transcript's unread turns, and then the part of `input` that it lacks. */
  captureTurns(input: ChatInput): CapturedText {
    const capture = new ChatCapture(this.#archive, this.#getChat()?.name ?? '', this.#rules);
    this.#readTranscript(capture, input.transcriptPath);
    capture.addMessages(input, false);
    return capture;
  }

  /** Captures the turns that recent chats wrote after their last completed hook. */
  captureMissedTurns(): void {
    for (const { name, client, agent } of listRecentChats(this.#base, MAX_CAUGHT_UP_CHATS)) {
      const rules = getCaptureRules(this.#policy, { via: 'hook', client, agent });
      if (rules) this.#readTranscript(new ChatCapture(this.#archive, name, { ...rules, since: this.#rules.since }));
    }
  }

  /** Returns whether the chat has a prompt in the archive. */
  hasPrompt(): boolean {
    const [turn] = this.#archive.queryTurns(
      "name = ? AND speaker = 'user' LIMIT 1",
      this.#getChat()?.conversation ?? '',
    );
    return turn !== undefined;
  }

  addEvent(event: ChatEvent): void {
    const chat = this.#getChat();
    if (chat) addChatEvent(this.#archive, chat.name, event);
  }
}

/** Deletes the captured text that has expired: in the archive, and in the tasks that quote a request. */
function enforceRetention(base: Base, policy: MemoryPolicy): void {
  enforceChatPolicy(base, policy);
  const expiredTasks = listActiveTasks(base).filter(
    ({ chat, updatedAt }) => chat && updatedAt < getChatCutoffTime(policy),
  );
  for (const task of expiredTasks) removeActiveTask(base, task);
}

/**
 * Returns undefined if capture is off, or if the policy forbids it or cannot be read. With `enforcesRetention`, expired
 * text is deleted first.
 */
export async function openChatRecorder(
  base: Base,
  caller: Caller,
  runner: HookJobRunner,
  enforcesRetention: boolean,
): Promise<ChatRecorder | undefined> {
  const isEnabled = isCaptureEnabled();
  if (!isEnabled && !enforcesRetention) return undefined;
  const policy = readCachedPolicy(base) ?? (await runner.runJob('policy', null));
  if (!policy) return undefined;
  if (enforcesRetention) enforceRetention(base, policy);
  const rules = isEnabled ? getCaptureRules(policy, caller) : undefined;
  return (
    rules &&
    new ChatRecorder(base, caller, policy, { ...rules, since: Math.max(rules.since, getCaptureResumptionTime(base)) })
  );
}
