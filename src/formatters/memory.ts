import {
  formatAnchorResolution,
  type MemoryDetails,
  type MemoryFileCheck,
  type MemoryPage,
  PERSON_KEY,
  type ReviewResult,
  toSingleLine,
} from '../memory/index.ts';
import { formatCount, TokenBudget } from '../text/index.ts';
import { formatCharacterPage } from './character-page.ts';

export const EMPTY_REVIEW_QUEUE = 'No memories await review.';

/** Just below the largest time that `Date` can represent, in milliseconds. */
const MAX_DATE_MS = 8e15;
const FILE_CHECK_TOKENS = 1800;

export function formatMemoryPage({ memories, lines, nextOffset, warnings }: MemoryPage, emptyMessage: string): string {
  const overflowLines =
    nextOffset < memories.length ? [`+${memories.length - nextOffset} more: offset ${nextOffset}`] : [];
  return [...(lines.length > 0 ? lines : [emptyMessage]), ...overflowLines, ...warnings].join('\n');
}

export function formatMemoryDetails(
  { memory, labels, resolutions, expiryTimeMs }: MemoryDetails,
  page: { from: number; budget: number },
): string {
  const person = memory.extra[PERSON_KEY];
  const metadata = {
    about: resolutions.map(formatAnchorResolution),
    supersedes: memory.supersedes,
    'superseded by': memory.supersededBy ? [memory.supersededBy] : [],
    source: memory.sources.map(({ resource }) => resource),
    tags: memory.tags,
    verified: memory.verified.map(({ by, at }) => `${by} ${at.slice(0, 10)}`),
    expires: expiryTimeMs < MAX_DATE_MS ? [new Date(expiryTimeMs).toISOString().slice(0, 10)] : [],
  };
  const headerLines = [
    `[${memory.id}] ${[memory.type, ...labels].join('; ')}; confidence ${memory.confidence}; by ${memory.author}${typeof person === 'string' ? ` for ${toSingleLine(person, 64)}` : ''} ${memory.updated.slice(0, 10)}`,
    ...Object.entries(metadata).flatMap(([name, values]) => (values.length > 0 ? `${name}: ${values.join(', ')}` : [])),
  ];
  const budget = new TokenBudget(page.budget);
  return [...budget.takeLines(headerLines, 60), formatCharacterPage(memory.text, page.from, budget)].join('\n');
}

export function formatMemoryFileCheck({ memories, problems }: MemoryFileCheck): string {
  const summary = `${formatCount(memories, 'memory', 'memories')} read, ${formatCount(problems.length, 'file')} skipped.`;
  return [summary, ...new TokenBudget(FILE_CHECK_TOKENS).takeLines(problems)].join('\n');
}

export function formatReviewResult({ ids, outcome }: ReviewResult): string {
  return ids.map((id) => `${id} ${outcome}`).join('\n') || EMPTY_REVIEW_QUEUE;
}
