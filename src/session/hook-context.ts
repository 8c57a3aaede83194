// Builds the text that hooks add without a search: the brief, a subagent's pinned rules, and a touched file's memories.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import {
  type ChatFact,
  type ChatFacts,
  createEmptyChatFacts,
  type FactQuery,
  getStorePaths,
  listExistingArchives,
  listNominatedInstructions,
  MEMORY_SCOPES,
  OBJECTS_DIRECTORY,
  readCachedChatFacts,
} from '../memory/index.ts';
import { followLinks, ignoreErrors, ignoreErrorsAsync, isWithin } from '../platform/index.ts';
import { formatCount, TokenBudget } from '../text/index.ts';
import { type Base, type Caller, recordAuditEvent, UNTRUSTED_ORIGIN_NOTICES } from '../workspace/index.ts';
import { findCurrentTask, listActiveTasks } from './active-task.ts';
import { BRIEF_FACT_QUERY, composeBrief, formatChatFact, MAX_BRIEF_TOKENS } from './brief.ts';
import { createInstructionItems } from './brief-chats.ts';
import { clearCompaction, takeCompaction } from './compaction.ts';
import { getTextDeliveryKey, readDeliveredKeys, recordDeliveredKeys } from './delivered-context.ts';
import { toSanitizedLine } from './escape-markdown.ts';
import type { HookJobs } from './hook-jobs.ts';
import { type ChatPrompt, mayNeedMemories } from './prompt-context-filter.ts';
import { mayHaveNewRules } from './rule-scopes.ts';

export interface HookJobRunner {
  /** Runs a job in another process. Returns undefined if it fails or times out. */
  runJob<Name extends keyof HookJobs>(
    name: Name,
    input: HookJobs[Name]['input'],
  ): Promise<HookJobs[Name]['result'] | undefined>;
}

const BRIEF_PREAMBLE = 'ctxos: current state of the work. Continue from it, in its persona if it has one.';
const OVERFLOW_PREAMBLE = "ctxos: the user's older instructions, newest first. Those given earlier override them:";
const PREAMBLE_TOKENS = 25;
const MAX_PINNED_TOKENS = 1000;
const MAX_ANCHORED_TOKENS = 600;
const FOOTER_TOKENS = 30;
const MAX_TOOL_PATHS = 50;
/** With the brief, the chat starts with at most 2,500 tokens. */
const MAX_OVERFLOW_TOKENS = 600;
/** Entries in the record of delivered context: the brief omitted instructions, and a prompt has since carried them. */
const OVERFLOW_KEYS = { pending: '!overflow', sent: '!overflow-sent' };

async function readChatFacts(base: Base, caller: Caller, query: FactQuery, runner: HookJobRunner): Promise<ChatFacts> {
  const facts =
    (await readCachedChatFacts(base, caller, query)) ?? (await ignoreErrorsAsync(() => runner.runJob('facts', query)));
  return (
    facts ??
    createEmptyChatFacts(base, caller, 'Memories are still being indexed, so none is shown. recall searches them.')
  );
}

/** Returns the brief for a new or compacted chat, or ''. The chat's record of delivered context restarts from it. */
export async function buildHookBrief(base: Base, caller: Caller, runner: HookJobRunner): Promise<string> {
  const tasks = listActiveTasks(base);
  const { text, deliveryKeys, omitsInstructions } = await composeBrief({
    base,
    caller,
    writable: true,
    maxTokens: MAX_BRIEF_TOKENS - PREAMBLE_TOKENS,
    task: findCurrentTask(tasks, caller),
    tasks,
    chatFacts: await readChatFacts(base, caller, BRIEF_FACT_QUERY, runner),
  });
  clearCompaction(base, caller);
  recordDeliveredKeys(base, caller, [...deliveryKeys, ...(omitsInstructions ? [OVERFLOW_KEYS.pending] : [])], {
    reset: true,
  });
  return text && `${BRIEF_PREAMBLE}\n${text}`;
}

/** Returns the brief if the chat was compacted and no session start followed, else ''. */
export async function buildBriefAfterCompaction(
  base: Base,
  {
    caller,
    transcriptPath,
    canAttachText,
  }: { caller: Caller; transcriptPath: string | undefined; canAttachText: boolean },
  runner: HookJobRunner,
): Promise<string> {
  return canAttachText && takeCompaction(base, caller, transcriptPath) ? buildHookBrief(base, caller, runner) : '';
}

/** Returns the newest of the instructions that the chat's brief omitted, once, or ''. */
export function buildInstructionOverflow(base: Base, caller: Caller): string {
  const deliveredKeys = readDeliveredKeys(base, caller);
  if (!deliveredKeys.has(OVERFLOW_KEYS.pending) || deliveredKeys.has(OVERFLOW_KEYS.sent)) return '';
  const instructions = listNominatedInstructions(base).filter(
    ({ text }) => !deliveredKeys.has(getTextDeliveryKey(text)),
  );
  const items = createInstructionItems(instructions);
  const lines = new TokenBudget(MAX_OVERFLOW_TOKENS).takeLines(
    [OVERFLOW_PREAMBLE, ...items.map(({ line }) => line)],
    FOOTER_TOKENS,
  );
  const shownKeys = items.slice(0, lines.length - 1).flatMap(({ deliveryKey }) => deliveryKey ?? []);
  recordDeliveredKeys(base, caller, [...shownKeys, OVERFLOW_KEYS.sent]);
  const omittedCount = instructions.length - shownKeys.length;
  if (omittedCount > 0) lines.push(`${omittedCount} more: ops instruction.list.`);
  return shownKeys.length > 0 ? lines.join('\n') : '';
}

/** Returns false if a search for the memories of `prompt` would find nothing, so that no process is started for it. */
export function mayHavePromptMemories(base: Base, { agent }: Caller, prompt: ChatPrompt): boolean {
  if (!mayNeedMemories(prompt)) return false;
  const paths = [
    ...MEMORY_SCOPES.map((scope) => join(getStorePaths(scope, base).directory, OBJECTS_DIRECTORY)),
    join(base.storeDir, 'JOURNAL.md'),
  ];
  const otherChatSql = 'SELECT 1 FROM conversations WHERE name NOT IN (SELECT name FROM chats WHERE agent = ?) LIMIT 1';
  return (
    paths.some((path) => existsSync(path)) ||
    listExistingArchives(base).some((archive) => ignoreErrors(() => archive.database.get(otherChatSql, agent)))
  );
}

/** Takes the lines of the leading `facts` that fit in `budget`, and records their read in the audit log. */
async function takeFacts(base: Base, caller: Caller, facts: readonly ChatFact[], budget: TokenBudget) {
  const notices = budget.takeLines(
    facts.some(({ isUntrusted }) => isUntrusted) ? [UNTRUSTED_ORIGIN_NOTICES.repository] : [],
  );
  const lines = budget.takeLines(facts.map(formatChatFact), FOOTER_TOKENS);
  const shownFacts = facts.slice(0, lines.length);
  if (lines.length === 0) return { lines, shownFacts };
  await recordAuditEvent(
    { base, caller },
    'read',
    shownFacts.map(({ id }) => id),
  );
  return { lines: [...notices, ...lines], shownFacts };
}

/** Returns the pinned facts for a subagent, which gets no brief, or ''. */
export async function buildPinnedContext(base: Base, caller: Caller, runner: HookJobRunner): Promise<string> {
  const query = { kind: 'pinned', maxCharacters: MAX_PINNED_TOKENS * 4 } as const;
  const { facts, omittedCounts } = await readChatFacts(base, caller, query, runner);
  const { lines, shownFacts } = await takeFacts(base, caller, facts, new TokenBudget(MAX_PINNED_TOKENS));
  const omittedCount = omittedCounts.pinned + facts.length - shownFacts.length;
  const footer = omittedCount > 0 ? [`Left out: ${formatCount(omittedCount, 'pinned fact')} (recall).`] : [];
  return lines.length > 0 ? ['Pinned for this project:', ...lines, ...footer].join('\n') : '';
}

/** Returns the memories and rules anchored to `toolPaths` (absolute) that the chat has not been given, or ''. */
export async function buildAnchoredContext(
  base: Base,
  { caller, toolPaths, canAttachText }: { caller: Caller; toolPaths: readonly string[]; canAttachText: boolean },
  runner: HookJobRunner,
): Promise<string> {
  const paths = toolPaths
    .slice(0, MAX_TOOL_PATHS)
    .map((path) => (isWithin(base.root, path) ? path : followLinks(path)))
    .flatMap((path) => (isWithin(base.root, path) ? relative(base.root, path).replaceAll('\\', '/') : []));
  if (paths.length === 0 || !canAttachText) return '';
  const deliveredKeys = readDeliveredKeys(base, caller);
  const query = {
    kind: 'anchored',
    paths,
    maxCharacters: MAX_ANCHORED_TOKENS * 4,
    excludedKeys: [...deliveredKeys],
  } as const;
  const { facts, omittedCounts } = await readChatFacts(base, caller, query, runner);
  const rules = mayHaveNewRules(base, paths, deliveredKeys) ? await runner.runJob('rules', paths) : undefined;
  // The hooks of parallel tool calls run concurrently, so the record is read again.
  const latestKeys = facts.length > 0 || rules ? readDeliveredKeys(base, caller) : deliveredKeys;
  const isNew = ({ deliveryKey }: { deliveryKey: string }) => !latestKeys.has(deliveryKey);
  const [newFacts, newRules] = [facts.filter(isNew), rules?.filter(isNew) ?? []];
  if (newFacts.length + newRules.length === 0) return '';

  const budget = new TokenBudget(MAX_ANCHORED_TOKENS);
  const ruleLines = budget.takeLines(
    newRules.map(({ line }) => line),
    newFacts.length > 0 ? MAX_ANCHORED_TOKENS / 2 : 0,
  );
  const { lines, shownFacts } = await takeFacts(base, caller, newFacts, budget);
  const shownItems = [...newRules.slice(0, ruleLines.length), ...shownFacts];
  recordDeliveredKeys(
    base,
    caller,
    shownItems.map(({ deliveryKey }) => deliveryKey),
  );
  const omittedCount = omittedCounts.other + newFacts.length + newRules.length - shownItems.length;
  const subject = paths.length === 1 ? toSanitizedLine(paths[0] ?? '', 200) : 'these files';
  const footer = omittedCount > 0 ? [`${omittedCount} more: ops memory.list {about: path}, ops doc.list.`] : [];
  return [`ctxos: remembered about ${subject}:`, ...ruleLines, ...lines, ...footer].join('\n');
}
