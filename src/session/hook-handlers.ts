import type { NominatedInstruction } from '../memory/index.ts';
import { ignoreErrors, ignoreErrorsAsync, memoizeResult, runWithUnoptimizedRegExps } from '../platform/index.ts';
import {
  type Base,
  type Caller,
  findBase,
  findDisablingDirectory,
  isOutsideProjects,
  isPromptHookEnabled,
  isRegistered,
  refreshRegistration,
  registerBase,
} from '../workspace/index.ts';
import {
  createActiveTask,
  findCurrentTask,
  listActiveTasks,
  MAX_TASK_PATHS,
  saveActiveTask,
  setTouchedPaths,
} from './active-task.ts';
import { updateBlackboard } from './blackboard.ts';
import { type ChatRecorder, openChatRecorder } from './chat-recorder.ts';
import { recordCompaction } from './compaction.ts';
import { parseOffsetTimestamp, STALE_AFTER_MS } from './freshness.ts';
import type { HookJobRunner } from './hook-context.ts';
import type { HookEvent } from './hook-events.ts';
import {
  claimOffloadRequest,
  getLastRecordedTime,
  type HookSession,
  readHookSession,
  saveHookSession,
  startHookSession,
} from './hook-sessions.ts';
import type { PromptContextKind } from './prompt-context.ts';
import { type ChatPrompt, getMinConfidence } from './prompt-context-filter.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';
import { isLargeTree, listFilesModifiedSince } from './recent-edits.ts';
import { resetSentCode } from './sent-code.ts';
import { readStateMarker } from './state.ts';
import { formatTaskWithinTokens, MAX_TASK_TOKENS } from './task-summary.ts';
import { recordUserRequests } from './user-request.ts';

export interface HookCall {
  readonly event: HookEvent;
  readonly directory: string;
  readonly caller: Caller;
  /** The chat that started `caller`, if `caller` is a subagent. */
  readonly parentCaller?: Caller | undefined;
  /** The user's prompt, or '' if the event has none. */
  readonly prompt: string;
  /** False if the editor drops the text of this event's reply. */
  readonly canAttachText: boolean;
  /** The assistant's last message, or ''. The transcript may not contain it yet. */
  readonly answer: string;
  readonly transcriptPath: string | undefined;
  /** The absolute paths of the files that the editor's own tool read or edited. */
  readonly toolPaths: readonly string[];
  /** True if a stop hook triggered this turn, or if the turn was aborted or failed. */
  readonly suppressOffloadRequest: boolean;
}

export interface SearchControls {
  /** Abandons the search, whose context is then not recorded as delivered. */
  readonly signal: AbortSignal;
  /** Runs when the search has been requested, and before its result is accepted. */
  onRequested(): void;
}

/** The work that needs the code index, which the adapter runs in another process. */
export interface HookServices extends HookJobRunner {
  /** Returns the context of this `kind` for `prompt`, or ''. All calls share one deadline. */
  findPromptContext(prompt: ChatPrompt, kind: PromptContextKind, controls?: SearchControls): Promise<string>;
  /** Starts to build or refresh the index, without waiting for it. */
  startIndexing(): Promise<void>;
}

/** The stop hook runs after every turn and reads no memories, so it does not evaluate their modules. */
const loadHookContext = () => import('./hook-context.ts');

/** Only the start of a longer prompt is searched for. */
const MAX_PROMPT_CHARACTERS = 20_000;
const LARGE_TREE_SCAN_INTERVAL_MS = 5 * 60_000;
// The stop hook fires after every turn, and each offload request costs an extra turn.
const OFFLOAD_REQUEST_INTERVAL_MS = 30 * 60_000;

// A subagent gets no MCP instructions in some editors. Editors may treat an order here as prompt injection.
const SUBAGENT_GUIDE =
  'This project has the ctxos MCP tools. explore(intent) returns the code, tests and memories for a task or question ' +
  'in one call, in place of Grep, Glob and Read. inspect reads or searches many files and symbols at once. change ' +
  'applies all edits and runs the tests (verify) in one call. Code in their replies is the current text of the files.';
const OFFLOAD_REQUEST =
  "ctxos: this work isn't recorded yet. Call ctxos remember once with state {focus, next}, a one-line journal, " +
  'any lasting facts, and offload: true if all the state is then current. Then stop, without repeating your answer.';

const MAX_NOTICE_RULES = 3;

/** Editors treat an order in a hook's text as possible prompt injection, so this states only facts. */
function formatNominationNotice(nominations: readonly NominatedInstruction[]): string {
  if (nominations.length === 0) return '';
  const quotations = nominations.slice(0, MAX_NOTICE_RULES).map(({ id, text }) => `${id} "${text}"`);
  return (
    `ctxos: this prompt may state a lasting rule: ${quotations.join('; ')}. If it does, ctxos remember ` +
    `{facts: [{text, type: "preference", source: "${nominations[0]?.id}"}]}, sent alongside the next tool call, saves it as a fact. ` +
    'With scope: "personal", it applies in every project. It needs no turn of its own.'
  );
}

/**
 * Adds files modified outside ctxos to the current task, so that later chats see them, and all files modified since the
 * last scan to the chat of `recorder`. Returns the updated `session`.
 */
async function recordExternalEdits(
  base: Base,
  caller: Caller,
  session: HookSession,
  mayStartTask: boolean,
  recorder?: ChatRecorder,
): Promise<HookSession> {
  const now = Date.now();
  if (isLargeTree(base) && now - (session.scannedAt ?? 0) < LARGE_TREE_SCAN_INTERVAL_MS) return session;
  const existingTask = findCurrentTask(listActiveTasks(base), caller);
  const isOpen = existingTask && !existingTask.shipped;
  if (!isOpen && !mayStartTask) return session;
  const since = isOpen
    ? Math.max(existingTask.updatedAt, existingTask.workedAt ?? 0)
    : Math.max(session.startedAt, existingTask?.updatedAt ?? 0);
  const taskSince = mayStartTask ? Math.max(since, session.startedAt) : since;
  const chatSince = recorder ? (session.scannedAt ?? session.startedAt) : Infinity;
  const allEdits = listFilesModifiedSince(base, Math.min(taskSince, chatSince));
  const paths = allEdits.flatMap(({ path, time }) => (time > chatSince ? path : [])).slice(0, MAX_TASK_PATHS);
  if (paths.length > 0) ignoreErrors(() => recorder?.addEvent({ kind: 'files', paths }));
  const edits = allEdits.filter(({ time }) => time > taskSince);
  const [latestEdit] = edits;
  if (latestEdit) {
    registerBase(base);
    // A server process may have updated the task during the scan.
    const current = findCurrentTask(listActiveTasks(base), caller);
    const task = current && !current.shipped ? current : { ...createActiveTask(base, caller), agents: [] };
    setTouchedPaths(task, [...edits.map(({ path }) => path), ...task.touched]);
    if (task.verdict && task.verdict.at < latestEdit.time) task.verdict.outdated = true;
    saveActiveTask(base, {
      ...task,
      workedAt: latestEdit.time,
      updatedAt: Math.max(task.updatedAt, Math.ceil(latestEdit.time)),
    });
    await ignoreErrorsAsync(() => updateBlackboard(base));
  }
  return { ...session, scannedAt: now };
}

async function handleSessionStart(
  base: Base,
  caller: Caller,
  services: HookServices,
  recorder: ChatRecorder | undefined,
): Promise<string> {
  ignoreErrors(() => recorder?.captureMissedTurns());
  await ignoreErrorsAsync(async () => {
    const session = readHookSession(base, caller) ?? startHookSession(base, caller);
    if (!isLargeTree(base)) await recordExternalEdits(base, caller, session, false);
  });
  return (await loadHookContext()).buildHookBrief(base, caller, services);
}

/** If no session-start hook ran, the time of the last state or journal write approximates the session's start. */
function getSessionOrDefault(base: Base, caller: Caller): HookSession {
  const startedAt = Math.max(
    getLastRecordedTime(base) || listActiveTasks(base)[0]?.startedAt || Date.now(),
    Date.now() - STALE_AFTER_MS,
  );
  return readHookSession(base, caller) ?? { startedAt };
}

/** Records the chat's new turns, its task and its edits. Returns the updated session, which is not saved yet. */
function recordProgress(base: Base, call: HookCall, recorder: ChatRecorder | undefined): Promise<HookSession> {
  const session = getSessionOrDefault(base, call.caller);
  const captureTurns = () => {
    const { newPrompts = [] } = recorder?.captureTurns(call) ?? {};
    recordUserRequests(base, call.caller, newPrompts, session.scannedAt ?? session.startedAt);
  };
  ignoreErrors(() => runWithUnoptimizedRegExps(captureTurns));
  return recordExternalEdits(base, call.caller, session, true, recorder);
}

async function handlePreCompact(base: Base, call: HookCall, recorder: ChatRecorder | undefined): Promise<string> {
  const { caller } = call;
  saveHookSession(base, caller, await recordProgress(base, call, recorder));
  const task = findCurrentTask(listActiveTasks(base), caller);
  return task && !task.shipped ? formatTaskWithinTokens(task, undefined, MAX_TASK_TOKENS).join('\n') : '';
}

/** With `isCaptured`, the archive has the chat, so only stale state is worth a turn. */
function needsOffload(base: Base, caller: Caller, { startedAt, askedAt }: HookSession, isCaptured: boolean): boolean {
  const now = Date.now();
  const lastRecordedAt = getLastRecordedTime(base);
  const task = findCurrentTask(listActiveTasks(base), caller);
  const workedAt = task?.workedAt ?? 0;
  if (now - workedAt >= STALE_AFTER_MS) return false;
  // An ignored request is repeated only after 12 hours, and only if files changed since.
  const intervalMs = askedAt !== undefined && lastRecordedAt < askedAt ? STALE_AFTER_MS : OFFLOAD_REQUEST_INTERVAL_MS;
  if (askedAt !== undefined && (now - askedAt < intervalMs || workedAt < askedAt)) return false;
  if (!isCaptured && workedAt > lastRecordedAt && !task?.shipped) return true;
  // In a long session, request an offload when state that was fresh during the session becomes stale.
  const state = readStoreMarkdown(base, 'STATE.md', 2 ** 16);
  const staleAt = ((state && parseOffsetTimestamp(readStateMarker(state, 'offload') ?? '')) || 0) + STALE_AFTER_MS;
  return staleAt > Math.max(startedAt, askedAt ?? 0) && workedAt >= staleAt;
}

async function handleStop(base: Base, call: HookCall, recorder: ChatRecorder | undefined): Promise<string> {
  const { caller, suppressOffloadRequest } = call;
  const scannedSession = await recordProgress(base, call, recorder);
  const isCaptured = ignoreErrors(() => recorder?.hasPrompt()) === true;
  const session = { ...scannedSession, ...readHookSession(base, caller), scannedAt: scannedSession.scannedAt };
  if (!suppressOffloadRequest && needsOffload(base, caller, session, isCaptured))
    return claimOffloadRequest(base, caller, session) ? OFFLOAD_REQUEST : '';
  saveHookSession(base, caller, session);
  return '';
}

/** Captures the prompt and its task. Returns the notice of the rules that it states, or ''. */
function capturePrompt(base: Base, { caller, prompt, canAttachText }: HookCall, recorder: ChatRecorder): string {
  if (!prompt) return '';
  const { newPrompts, newNominations } = recorder.capturePrompt(prompt);
  recordUserRequests(base, caller, newPrompts, Date.now());
  return canAttachText && isPromptHookEnabled() ? formatNominationNotice(newNominations) : '';
}

const joinParagraphs = (...texts: (string | undefined)[]) => texts.filter(Boolean).join('\n\n');

/** Returns the context for the prompt. `captureOnce` runs while another process searches, and returns the rules' notice. */
async function handlePrompt(
  base: Base,
  { caller, prompt, canAttachText }: HookCall,
  services: HookServices,
  notice: string | undefined,
  captureOnce: () => string,
): Promise<string> {
  if (!prompt || !canAttachText || !isPromptHookEnabled()) return '';
  const session = readHookSession(base, caller) ?? startHookSession(base, caller);
  const isFirst = !session.hasPrompt;
  if (isFirst) saveHookSession(base, caller, { ...session, hasPrompt: true });
  const chatPrompt = { text: prompt.slice(0, MAX_PROMPT_CHARACTERS), isFirst, ...(notice && { notice }) };
  // Memories are a request of their own, so that they survive a code search that misses the deadline.
  const kinds: PromptContextKind[] = [];
  if ((await loadHookContext()).mayHavePromptMemories(base, caller, chatPrompt)) kinds.push('memories');
  if (runWithUnoptimizedRegExps(() => getMinConfidence(chatPrompt)) !== undefined) kinds.push('code');
  if (!kinds[0]) return '';
  const controller = new AbortController();
  const onRequested = () => void (captureOnce() && controller.abort());
  const firstText = await services.findPromptContext(chatPrompt, kinds[0], { signal: controller.signal, onRequested });
  // The rules' notice takes part of the editor's limit, so the first search is repeated with it.
  const texts = controller.signal.aborted ? [] : [firstText];
  for (const kind of kinds.slice(texts.length)) {
    const precedingText = joinParagraphs(notice, captureOnce(), ...texts);
    texts.push(await services.findPromptContext({ ...chatPrompt, notice: precedingText }, kind));
  }
  return joinParagraphs(...texts);
}

async function dispatchEvent(
  base: Base,
  call: HookCall,
  services: HookServices,
  recorder: ChatRecorder | undefined,
): Promise<string> {
  const { event, caller } = call;
  if (event === 'session-start' || event === 'subagent-start') resetSentCode(base);
  switch (event) {
    case 'session-start':
      // A smaller tree can be indexed within the prompt hook's timeout.
      if (isLargeTree(base) && isPromptHookEnabled()) await ignoreErrorsAsync(() => services.startIndexing());
      return handleSessionStart(base, caller, services, recorder);
    case 'prompt': {
      const { buildBriefAfterCompaction, buildInstructionOverflow } = await loadHookContext();
      const mayAttachText = call.canAttachText && isPromptHookEnabled();
      // The two do not fit in one reply, so the overflow of a repeated brief waits for the next prompt.
      const brief =
        (await buildBriefAfterCompaction(base, call, services)) ||
        (mayAttachText ? ignoreErrors(() => buildInstructionOverflow(base, caller)) : '');
      const captureOnce = memoizeResult(
        () =>
          (recorder && ignoreErrors(() => runWithUnoptimizedRegExps(() => capturePrompt(base, call, recorder)))) ?? '',
      );
      const text = await handlePrompt(base, call, services, brief, captureOnce).finally(captureOnce);
      return joinParagraphs(brief, captureOnce(), text);
    }
    case 'post-tool':
      return (
        (await (await loadHookContext()).buildBriefAfterCompaction(base, call, services)) ||
        (await loadHookContext()).buildAnchoredContext(base, call, services)
      );
    case 'subagent-start':
      return `${SUBAGENT_GUIDE}\n${await (await loadHookContext()).buildPinnedContext(base, caller, services)}`.trimEnd();
    case 'pre-compact':
      recordCompaction(base, caller, call.transcriptPath);
      return handlePreCompact(base, call, recorder);
    case 'stop':
      return handleStop(base, call, recorder);
  }
}

/** Handles a hook event, and returns the text for the model or ''. For start-up time, it must not import zod or yaml. */
export async function handleHook(call: HookCall, services: HookServices): Promise<string> {
  const base = findBase(call.directory);
  if (isOutsideProjects(base) || findDisablingDirectory(base)) return '';
  refreshRegistration(base);
  if (!isRegistered(base)) ignoreErrors(() => registerBase(base));
  const { event, caller } = call;
  const openRecorder = () =>
    ignoreErrorsAsync(() => openChatRecorder(base, call.parentCaller ?? caller, services, event === 'session-start'));
  // These events capture nothing, and mostly add no text.
  const isPassive = event === 'post-tool' || event === 'subagent-start';
  const recorder = isPassive ? undefined : await openRecorder();
  const text = await dispatchEvent(base, call, services, recorder);
  if (!text || !call.canAttachText) return text;
  const textRecorder = isPassive ? await openRecorder() : recorder;
  ignoreErrors(() => textRecorder?.addEvent({ kind: 'context', hook: event, text }));
  return text;
}
