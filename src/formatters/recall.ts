import {
  EXACT_COUNT_LIMIT,
  type RecallCitationResponse,
  type RecallHit,
  type RecallResponse,
  type RecallSearchResponse,
  toHitData,
} from '../memory/index.ts';
import { formatList, TokenBudget } from '../text/index.ts';
import { formatHitAffixes, formatHitLines } from './recall-hits.ts';

const DEFAULT_SEARCH_TOKENS = 800;
const DEFAULT_CITATION_TOKENS = 2000;
const FOOTER_TOKENS = 16;

interface RecallReply {
  readonly text: string;
  /** The hits that `text` shows. A cited hit has no `score`. */
  readonly hits: readonly (RecallHit & { readonly score?: number })[];
  /** The number of matches that `text` omits. */
  readonly more: number;
  readonly warnings: readonly string[];
}

/** Returns a prefix of `text` that fits in `budget`, within 5% of the longest, and deducts its tokens. */
function takePrefix(text: string, budget: TokenBudget): string {
  for (let length = Math.min(text.length, budget.remaining * 4); length >= 1; length *= 0.95) {
    const prefix = text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
    if (budget.take(prefix)) return prefix;
  }
  return '';
}

async function formatCitationReply(
  { searchedBase, hit, adjacentHits, offset }: RecallCitationResponse,
  maxTokens = DEFAULT_CITATION_TOKENS,
): Promise<RecallReply> {
  const budget = new TokenBudget(maxTokens - FOOTER_TOKENS);
  const [prefix, suffix] = await formatHitAffixes(searchedBase, hit);
  // Continuation lines are indented, so that a line of the text can't be mistaken for another hit.
  const fullText = hit.text.replace(/\r\n?|[\n\u0085\u2028\u2029]/g, '\n ').slice(offset);
  const displayedText = budget.take(prefix + suffix) ? takePrefix(fullText, budget) : '';
  const isTruncated = displayedText.length < fullText.length;
  const lines = displayedText || !isTruncated ? [prefix + displayedText + suffix] : [];
  if (!isTruncated) lines.push(...budget.takeLines(adjacentHits.map((turn) => `Adjacent: [${turn.citation}]`)));
  else if (displayedText) lines.push(`Truncated. Add " +${offset + displayedText.length}" to the citation for more.`);
  else lines.push('Raise budget to read it.');
  return { text: lines.join('\n'), hits: [hit], more: 0, warnings: [] };
}

function formatPendingNotice(ids: readonly string[]): string {
  const subject = ids.length === 1 ? '1 matching memory awaits' : `${ids.length} matching memories await`;
  return `${subject} approval (${formatList(ids, 3)}). The user can approve with \`ctxos memory review\`.`;
}

async function formatSearchReply(
  response: RecallSearchResponse,
  maxTokens = DEFAULT_SEARCH_TOKENS,
): Promise<RecallReply> {
  const { query, hits, more, searchedBases, hasSources, isFiltered, pendingIds, notice } = response;
  const budget = new TokenBudget(maxTokens - FOOTER_TOKENS);
  const warnings = budget.takeLines(response.warnings, budget.remaining / 2);
  const leadingLines = budget.takeLines(notice ? [notice] : []);
  const pendingLines = budget.takeLines(
    pendingIds.length > 0 ? [formatPendingNotice(pendingIds)] : [],
    budget.remaining / 2,
  );
  const getHitBase = (hit: RecallHit) =>
    searchedBases.find(({ memoryService }) => memoryService === hit.memoryService) ?? searchedBases[0];
  const hitTexts = await Promise.all(
    hits.map(async (hit) => ({ text: hit.text, affixes: await formatHitAffixes(getHitBase(hit), hit) })),
  );
  const lines = formatHitLines(hitTexts, query.terms, budget);
  const displayedHits = hits.slice(0, lines.length);
  const omittedCount = more + hits.length - displayedHits.length;
  if (omittedCount > 0) {
    const parameterToRaise = displayedHits.length < hits.length ? 'budget' : 'limit';
    lines.push(`${more > EXACT_COUNT_LIMIT ? 'About ' : ''}${omittedCount} more: raise ${parameterToRaise}.`);
  } else if (hits.length + leadingLines.length + pendingLines.length === 0)
    lines.push(hasSources || isFiltered ? 'No matches.' : 'No memories are stored yet.');
  return {
    text: [...leadingLines, ...lines, ...pendingLines, ...warnings].join('\n'),
    hits: displayedHits,
    more: omittedCount,
    warnings,
  };
}

/** Formats `response` in at most `maxTokens` tokens. The default depends on `response.kind`. */
export function formatRecallReply(response: RecallResponse, maxTokens: number | undefined): Promise<RecallReply> {
  return response.kind === 'citation'
    ? formatCitationReply(response, maxTokens)
    : formatSearchReply(response, maxTokens);
}

export function toRecallJson({ hits, more, warnings }: RecallReply) {
  return {
    hits: hits.map((hit) => ({ ...toHitData(hit), ...(hit.score !== undefined && { score: hit.score }) })),
    more,
    warnings,
  };
}
