// The prompt hook's context provider for code.
import { addOptionalBlock, answerQuestion, type CodeView, isQuestion } from '../../code/index.ts';
import { formatAnswer, formatWorkingSet } from '../../formatters/index.ts';
import { retryOnCacheCorruption } from '../../platform/index.ts';
import {
  type ContextLimit,
  type ContextProvider,
  findSentCode,
  findWorkingSet,
  getMinConfidence,
  type IntentWorkingSet,
  isWithinLimit,
  listActiveTasks,
  omitDeliveredLines,
  recordDeliveredLines,
  recordSentCode,
  recordTaskIntent,
  removeProcessSentences,
} from '../../session/index.ts';
import { countBudgetTokens } from '../../text/index.ts';
import { type Base, isCaptureEnabled, isProject } from '../../workspace/index.ts';

// Editors treat an order in a hook's text as possible prompt injection, so this states only facts.
const PREAMBLE = "ctxos searched the repository for this prompt. The code below is the files' current text.\n";
const EDITING_NOTE =
  '\n\nThe code above is usually enough to finish in one ctxos change call, with no reading first: any of it works as ' +
  '`find`, and path + symbol + append adds a test after one that is shown. With verify and baseline: true, that ' +
  'call also runs the tests, shows whether the new ones fail without the fix, and tells old failures from new ones. ' +
  'If an edit does not match, nothing changes and the reply shows the text, so a try costs no more than a read.';
/** Code has 3.2 to 4 characters for each token of a budget. */
const [MIN_CHARACTERS_PER_TOKEN, USUAL_CHARACTERS_PER_TOKEN] = [3.2, 3.85];
const BUDGET_STEP_TOKENS = 50;

/** A chat can start in any directory, such as one of downloads. One that is no project is indexed once a tool has worked in it. */
const mayIndexBase = (base: Base) =>
  isProject(base) || listActiveTasks(base).some(({ agents, chat }) => agents.some((agent) => agent !== chat));

const ANSWER_PREAMBLE =
  "ctxos looked up this question in the repository's call graph, files and git history. The code below is the files' " +
  'current text, so it need not be read again, and each omission is marked.\n';
/** A main path is attached only if its code has this share (0 to 1) of the question's terms, by weight. */
const MIN_EXPLANATION_COVERAGE = 0.55;

/** Returns the tokens that `limit` leaves beside `frame`, for text with `charactersPerToken`. */
const getTokenBudget = ({ maxTokens, maxCharacters }: ContextLimit, charactersPerToken: number, frame: string) =>
  Math.floor(Math.min(maxTokens - countBudgetTokens(frame), (maxCharacters - frame.length) / charactersPerToken));

/** Formats `views` with the largest budget, up to `budget`, whose text is within `limit`. */
async function formatAnswerWithin(views: readonly CodeView[], budget: number, limit: ContextLimit): Promise<string> {
  const { text } = await formatAnswer({ views, memoryLines: [], budget });
  const lengthRatio = (limit.maxCharacters - ANSWER_PREAMBLE.length) / text.length;
  if (lengthRatio >= 1 || budget <= 0) return text;
  return formatAnswerWithin(views, Math.min(budget - BUDGET_STEP_TOKENS, budget * lengthRatio), limit);
}

/** Formats `workingSet` with as many of its blocks, and then of its optional blocks, as are within `limit`. */
function formatWorkingSetWithin(workingSet: IntentWorkingSet, limit: ContextLimit, note: string) {
  const format = (candidate: IntentWorkingSet, budget: number) => {
    // No slots: they belong to one agent id, and the hook does not know that of the MCP server.
    const { text, shownBlocks } = formatWorkingSet({ ...candidate, budget }, new Map());
    return { text: PREAMBLE + text + note, shownBlocks };
  };
  let [current, reply] = [workingSet, format(workingSet, Infinity)];
  const hasRoom = isWithinLimit(reply.text, limit);
  for (const block of hasRoom ? workingSet.optionalBlocks : []) {
    if (reply.text.length + block.text.length / 2 > limit.maxCharacters) continue;
    const extended = addOptionalBlock(current, block);
    const extendedReply = format(extended, Infinity);
    if (isWithinLimit(extendedReply.text, limit)) [current, reply] = [extended, extendedReply];
  }
  for (let { budget } = workingSet; budget > 0 && !isWithinLimit(reply.text, limit); budget -= BUDGET_STEP_TOKENS)
    reply = format(workingSet, budget);
  return reply;
}

/** Provides the answer to a prompt that is a question about the code. */
const provideAnswer: ContextProvider = async (context, prompt, limit) => {
  const budget = getTokenBudget(limit, MIN_CHARACTERS_PER_TOKEN, ANSWER_PREAMBLE);
  const options = { maxTokens: budget, explainsProse: (getMinConfidence(prompt) ?? Infinity) <= 1 };
  const answer = await retryOnCacheCorruption(() => answerQuestion(context, prompt.text, options));
  const isRelevant = (answer?.explanation?.coverage ?? 1) >= MIN_EXPLANATION_COVERAGE;
  const views = answer?.views.filter((view) => isRelevant || view !== answer.explanation) ?? [];
  if (views.length === 0) return undefined;
  const text = await formatAnswerWithin(views, budget, limit);
  const sentCode = [{ file: { path: '' }, text }];
  if (findSentCode(context, sentCode).length > 0) return { text: '', recordDelivery() {} };
  return { text: ANSWER_PREAMBLE + text, recordDelivery: () => recordSentCode(context, sentCode) };
};

/** Provides the prompt's working set, unless its confidence is low or the chat already has its likeliest code. */
const provideWorkingSet: ContextProvider = async (context, prompt, limit) => {
  const [intent, minConfidence] = [removeProcessSentences(prompt.text), getMinConfidence(prompt)];
  if (minConfidence === undefined || minConfidence > 1) return undefined;
  const note = prompt.isFirst && !isQuestion(intent) ? EDITING_NOTE : '';
  const budget = getTokenBudget(limit, USUAL_CHARACTERS_PER_TOKEN, PREAMBLE + note);
  const workingSet = await retryOnCacheCorruption(() => findWorkingSet(context, { intent, budget }));
  if (workingSet.confidence < minConfidence && !(prompt.isFirst && workingSet.hasNamedCode)) return undefined;
  const sentBlocks = new Set(findSentCode(context, [...workingSet.blocks, ...workingSet.optionalBlocks]));
  const [primaryBlock] = workingSet.blocks;
  if (!primaryBlock || sentBlocks.has(primaryBlock)) return undefined;

  const memoryLines = omitDeliveredLines(context, prompt, workingSet.memoryLines);
  const optionalBlocks = workingSet.optionalBlocks.filter((block) => !sentBlocks.has(block));
  const { text, shownBlocks } = formatWorkingSetWithin(
    { ...workingSet, sentBlocks, memoryLines, optionalBlocks },
    limit,
    note,
  );
  if (!shownBlocks.includes(primaryBlock)) return undefined;
  return {
    text,
    async recordDelivery() {
      recordSentCode(context, shownBlocks);
      await recordDeliveredLines(
        context,
        memoryLines.filter((line) => text.includes(line)),
      );
      // The agent may now never call `explore`, which would record the task for the next chat's brief.
      if (prompt.isFirst && isCaptureEnabled() && !isQuestion(intent)) await recordTaskIntent(context, prompt.text);
    },
  };
};

export const provideCode: ContextProvider = async (context, prompt, limit) => {
  if (!mayIndexBase(context.base)) return undefined;
  const answer = await provideAnswer(context, prompt, limit);
  if (!answer) return provideWorkingSet(context, prompt, limit);
  return answer.text ? answer : undefined;
};
