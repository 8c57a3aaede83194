// Finds the memories, instructions and past turns that bear on a prompt, and that its chat has not been given.
import {
  createRecallSources,
  ExcerptBuilder,
  formatFactLine,
  formatLocalDate,
  getDeliveryKey,
  listNominatedInstructions,
  loadChatFacts,
  type MemoryService,
  mayBeLastingRemark,
  measureTermMatch,
  openMemoryService,
  type RecallHit,
  type RecallQuery,
  readLastChat,
  readRouting,
  recordHitReads,
  resolveMemoryAnchors,
  searchSources,
  selectRelevantMemoryHits,
  toSingleLine,
} from '../memory/index.ts';
import { TokenBudget } from '../text/index.ts';
import { createOriginResolver, type OperationContext, UNTRUSTED_ORIGIN_NOTICES } from '../workspace/index.ts';
import { formatChatFact } from './brief.ts';
import { getTextDeliveryKey, readDeliveredKeys, recordDeliveredKeys } from './delivered-context.ts';
import { toSanitizedLine } from './escape-markdown.ts';
import type { PromptContext } from './prompt-context.ts';
import {
  type ChatPrompt,
  isSelfContainedPrompt,
  mayNeedMemories,
  removeProcessSentences,
} from './prompt-context-filter.ts';
import { findTimeline } from './timeline.ts';

interface PromptItem {
  readonly line: string;
  readonly deliveryKey: string;
  readonly isUntrusted?: boolean;
  /** Undefined for an item that is not recorded in the audit log by its hit. */
  readonly hit?: RecallHit;
}

interface PromptSearch {
  readonly context: OperationContext;
  readonly memoryService: MemoryService;
  readonly text: string;
  readonly deliveredKeys: ReadonlySet<string>;
}

// Editors treat an order in a hook's text as possible prompt injection, so this states only facts.
const PREAMBLE = 'ctxos: from memory and earlier chats, possibly relevant to this prompt:';
const MAX_EXCERPT_LENGTH = 280;
const [MAX_TURNS, MAX_INSTRUCTIONS, MAX_EXAMINED_TURNS] = [2, 4, 8];
/** The fraction of the prompt's term weight that a turn's excerpt must match, unless it matches `SUFFICIENT_TERM_COUNT`. */
const [MIN_TURN_COVERAGE, SUFFICIENT_TERM_COUNT] = [0.55, 6];
const MIN_INSTRUCTION_COVERAGE = 0.25;
const [MIN_REMARK_COVERAGE, MIN_SINGLE_TERM_COVERAGE] = [0.15, 0.25];

const extractExcerpt = (text: string, { terms }: RecallQuery) =>
  toSanitizedLine(new ExcerptBuilder(text, terms).extract(MAX_EXCERPT_LENGTH), MAX_EXCERPT_LENGTH + 20);

/** Returns the pinned facts that the chat lacks: those pinned since its brief, or all if it had no brief. */
async function findPinnedItems({ context, deliveredKeys }: PromptSearch, maxTokens: number): Promise<PromptItem[]> {
  const query = { kind: 'pinned', maxCharacters: maxTokens * 4, excludedKeys: [...deliveredKeys] } as const;
  return (await loadChatFacts(context, query)).facts.map((fact) => ({ ...fact, line: formatChatFact(fact) }));
}

function findMemoryItems({ context, memoryService, text, deliveredKeys }: PromptSearch): Promise<PromptItem[]> {
  const { query, hits } = selectRelevantMemoryHits(memoryService, text, (memory) =>
    deliveredKeys.has(getDeliveryKey(memory)),
  );
  return Promise.all(
    hits.map(async (hit) => {
      const { memory } = hit;
      const resolutions = await resolveMemoryAnchors(context, memory);
      const line = formatFactLine(memoryService, memory, resolutions, extractExcerpt(memory.text, query));
      const isUntrusted = memory.fromRepository;
      return { line: isUntrusted ? `> ${line}` : line, deliveryKey: getDeliveryKey(memory), isUntrusted, hit };
    }),
  );
}

function formatTurnLine(hit: RecallHit & { kind: 'turn' }, excerpt: string): string {
  const { speaker, time } = hit.turn;
  const label = [toSingleLine(speaker, 40), time && formatLocalDate(time)].filter(Boolean).join(' ');
  return `[${toSingleLine(hit.citation, 120)}] ${label}: "${excerpt}"`;
}

/** Returns the assistant's reply to the user's turn `hit`, if there is one. */
function findAnswerHit(hit: RecallHit & { kind: 'turn' }): (RecallHit & { kind: 'turn' }) | undefined {
  const turn = hit.archive
    .getAdjacentTurns(hit.turn)
    .find(({ seq, speaker }) => seq > hit.turn.seq && speaker === 'assistant');
  return turn && { ...hit, turn, text: turn.text, citation: `${turn.conversation}/${turn.id}` };
}

function findChatItems(
  { context, memoryService, text, deliveredKeys }: PromptSearch,
  includesTurns: boolean,
): PromptItem[] {
  const { base, caller } = context;
  const sources = createRecallSources(memoryService, { type: 'chat' });
  if (sources.length === 0) return [];
  const { query, hits } = searchSources(text, { sources, routing: readRouting(base), limit: MAX_EXAMINED_TURNS });
  const lastChat = readLastChat(base, caller);
  const currentChat = lastChat?.isCurrent ? lastChat.chat : undefined;
  const canReadInstructions = memoryService.isAllowed('read', {
    type: 'artifact',
    scope: 'base',
    sensitivity: 'internal',
  });
  // Newest first, so that an instruction is never shown without a later one that matches too.
  const instructionItems = (canReadInstructions ? listNominatedInstructions(base) : [])
    .filter(
      (instruction) => instruction.chat !== currentChat && !deliveredKeys.has(getTextDeliveryKey(instruction.text)),
    )
    .filter((instruction) => measureTermMatch(instruction.text, query.terms).coverage >= MIN_INSTRUCTION_COVERAGE)
    .slice(0, MAX_INSTRUCTIONS)
    .map((instruction) => ({
      line: `user ${formatLocalDate(instruction.date)}: "${toSanitizedLine(instruction.text, 400)}"`,
      deliveryKey: getTextDeliveryKey(instruction.text),
    }));

  const turnItems = new Map<string, PromptItem>();
  const addTurn = (hit: RecallHit & { kind: 'turn' }, excerpt: string) => {
    const deliveryKey = getTextDeliveryKey(hit.text);
    if (!deliveredKeys.has(deliveryKey))
      turnItems.set(deliveryKey, { line: formatTurnLine(hit, excerpt), deliveryKey, hit });
  };
  const minTermCount = text.trimEnd().endsWith('?')
    ? Math.min(2, query.terms.filter(({ kind }) => kind === 'plain').length)
    : 3;
  let matchCount = 0;
  for (const hit of hits) {
    if (hit.kind !== 'turn' || hit.turn.conversation === currentChat) continue;
    // A nominated sentence is shown only as an instruction, and only while it is in force.
    const nominatedTexts = hit.archive.database.all<{ text: string }>(
      'SELECT text FROM nominations WHERE turn = ?',
      hit.turn.seq,
    );
    const turnText = nominatedTexts.reduce((rest, row) => rest.replace(row.text, '…'), hit.text.replace(/\s+/g, ' '));
    const excerpt = extractExcerpt(turnText, query);
    const { coverage, termCount } = measureTermMatch(excerpt, query.terms);
    const isStrongMatch =
      termCount >= Math.max(1, minTermCount) && (coverage >= MIN_TURN_COVERAGE || termCount >= SUFFICIENT_TERM_COUNT);
    // A rule or fact that was not nominated has few terms to match, and costs few tokens.
    const isRemarkMatch =
      coverage >= (termCount > 1 ? MIN_REMARK_COVERAGE : MIN_SINGLE_TERM_COVERAGE) &&
      hit.turn.speaker === 'user' &&
      nominatedTexts.length === 0 &&
      mayBeLastingRemark(hit.text);
    if (!isRemarkMatch && !(isStrongMatch && includesTurns)) continue;
    // An earlier question is useful only for its answer.
    const isQuestion = hit.turn.speaker === 'user' && hit.text.trimEnd().endsWith('?');
    const answerHit = isQuestion ? findAnswerHit(hit) : undefined;
    if (answerHit) addTurn(answerHit, extractExcerpt(answerHit.text, query));
    else if (!isQuestion && hit.text.trim() !== text.trim()) addTurn(hit, excerpt);
    if (++matchCount === MAX_TURNS) break;
  }
  const getTime = ({ hit }: PromptItem) => (hit?.kind === 'turn' && Date.parse(hit.turn.time ?? '')) || 0;
  return [
    ...instructionItems,
    ...turnItems
      .values()
      .toArray()
      .sort((a, b) => getTime(b) - getTime(a)),
  ];
}

/** Returns the journal entries and turns that answer a question about a period, or undefined for any other prompt. */
async function findTimelineItems({
  context,
  memoryService,
  text,
  deliveredKeys,
}: PromptSearch): Promise<PromptItem[] | undefined> {
  const timeline = findTimeline(memoryService, text);
  if (!timeline?.isComplete) return undefined;
  const getOrigin = await createOriginResolver(context.base);
  const lastChat = readLastChat(context.base, context.caller);
  return timeline.hits
    .filter((hit) => hit.kind !== 'turn' || !lastChat?.isCurrent || hit.turn.conversation !== lastChat.chat)
    .map((hit): PromptItem => {
      const [excerpt, deliveryKey] = [toSanitizedLine(hit.text, MAX_EXCERPT_LENGTH), getTextDeliveryKey(hit.text)];
      if (hit.kind === 'turn') return { line: formatTurnLine(hit, excerpt), deliveryKey, hit };
      const isUntrusted = hit.kind === 'document' && getOrigin(hit.path) !== 'own';
      return { line: `${isUntrusted ? '> ' : ''}[${hit.citation}] ${excerpt}`, deliveryKey, isUntrusted, hit };
    })
    .filter(({ deliveryKey }) => !deliveredKeys.has(deliveryKey));
}

/** Returns the context for `prompt` within `maxTokens`, or undefined if nothing new bears on it. It records nothing. */
export async function findPromptMemories(
  context: OperationContext,
  prompt: ChatPrompt,
  maxTokens: number,
): Promise<PromptContext | undefined> {
  const { base, caller } = context;
  if (!mayNeedMemories(prompt)) return undefined;
  const memoryService = await openMemoryService(context);
  const search = {
    context,
    memoryService,
    text: removeProcessSentences(prompt.text),
    deliveredKeys: readDeliveredKeys(base, caller),
  };
  const lacksPinnedFact = memoryService.stores
    .flatMap(({ catalog }) => catalog.ranks.listPinnedRanks())
    .flatMap(({ id }) => memoryService.retrieve(id) ?? [])
    .some((memory) => !search.deliveredKeys.has(getDeliveryKey(memory)));
  const pinnedItems = lacksPinnedFact ? await findPinnedItems(search, maxTokens / 2) : [];
  const relevantItems = [
    ...(await findMemoryItems(search)),
    ...((await findTimelineItems(search)) ?? findChatItems(search, isSelfContainedPrompt(prompt))),
  ];
  const items = new Map([...pinnedItems, ...relevantItems].map((item) => [item.deliveryKey, item])).values().toArray();

  const budget = new TokenBudget(maxTokens);
  const headerLines = [
    PREAMBLE,
    ...(items.some(({ isUntrusted }) => isUntrusted) ? [UNTRUSTED_ORIGIN_NOTICES.repository] : []),
  ];
  if (budget.takeLines(headerLines).length < headerLines.length) return undefined;
  // An item longer than the whole budget must not hide the items after it.
  const shownItems = items.filter(({ line }) => line.length < maxTokens * 3);
  shownItems.length = budget.takeLines(shownItems.map(({ line }) => line)).length;
  if (shownItems.length === 0) return undefined;
  return {
    text: [...headerLines, ...shownItems.map(({ line }) => line)].join('\n'),
    async recordDelivery() {
      recordDeliveredKeys(
        base,
        caller,
        shownItems.map(({ deliveryKey }) => deliveryKey),
      );
      await recordHitReads(shownItems.flatMap(({ hit }) => hit ?? []));
      await memoryService.recordAudit(
        'read',
        shownItems.flatMap(({ hit, deliveryKey }) => (hit ? [] : (deliveryKey.match(/^m_\w+/) ?? []))),
      );
    },
  };
}

const getLineMemoryId = (line: string) => line.match(/^\[(m_\w+)\]/)?.[1];

/** Removes the lines of a working set that show a memory or a rule which the chat has, or which `prompt` already carries. */
export function omitDeliveredLines(
  { base, caller }: OperationContext,
  prompt: ChatPrompt,
  lines: readonly string[],
): string[] {
  const deliveredIds = new Set(
    readDeliveredKeys(base, caller)
      .values()
      .map((key) => key.replace(/:.*/, '')),
  );
  return lines.filter((line) => {
    const id = getLineMemoryId(line);
    return id
      ? !deliveredIds.has(id) && !prompt.notice?.includes(`[${id}]`)
      : !deliveredIds.has(getTextDeliveryKey(line));
  });
}

/** Records the memories and rules that `lines` of a working set show as delivered. */
export async function recordDeliveredLines(context: OperationContext, lines: readonly string[]): Promise<void> {
  const memoryService = lines.some(getLineMemoryId) ? await openMemoryService(context) : undefined;
  const keys = lines.map((line) => {
    const memory = memoryService?.get(getLineMemoryId(line) ?? '');
    return memory ? getDeliveryKey(memory) : getTextDeliveryKey(line);
  });
  recordDeliveredKeys(context.base, context.caller, keys);
}
