import { iterateWords } from '../../text/index.ts';
import type { RecallQueryTerm } from './query.ts';
import { analyzeWord, hashFnv1a } from './terms.ts';

interface TermOccurrence {
  readonly offset: number;
  readonly term: RecallQueryTerm;
}

const SENTENCE_END_PATTERN = /[.!?]\s|[。！？]/g;

function findTermOccurrences(text: string, terms: readonly RecallQueryTerm[]): TermOccurrence[] {
  const termsByHash = new Map(
    terms.flatMap((term) => [[term.prefixHash || term.hash, term] as const, [term.hash, term] as const]),
  );
  const occurrences: TermOccurrence[] = [];
  for (const { 0: word, index } of iterateWords(text)) {
    // Term N of a Chinese word starts at character N. For other words, that offset is an adequate approximation.
    analyzeWord(word).forEach(({ hash, prefixHash }, offset) => {
      const term =
        termsByHash.get(hash) ?? termsByHash.get(prefixHash) ?? termsByHash.get(hashFnv1a(word.charAt(offset)));
      if (term && (term.hash === hash || prefixHash || word.charCodeAt(0) > 127))
        occurrences.push({ offset: index + offset, term });
    });
  }
  return occurrences;
}

/**
 * Finds the first minimal window of at most `width` characters with the highest total weight of distinct query terms.
 */
function findDensestWindow(occurrences: readonly TermOccurrence[], width: number): { from: number; to: number } {
  const counts = new Map<RecallQueryTerm, number>();
  const best = { from: 0, to: 0, weight: 0 };
  let [windowStartIndex, weight] = [0, 0];
  for (const { offset: position, term } of occurrences) {
    if (!counts.get(term)) weight += term.weight;
    counts.set(term, (counts.get(term) ?? 0) + 1);
    for (let oldest = occurrences[windowStartIndex]; oldest; oldest = occurrences[++windowStartIndex]) {
      const count = counts.get(oldest.term) ?? 0;
      if (count === 1 && position - oldest.offset <= width) break;
      counts.set(oldest.term, count - 1);
      if (count === 1) weight -= oldest.term.weight;
    }
    if (weight > best.weight + 1e-6)
      Object.assign(best, { from: occurrences[windowStartIndex]?.offset ?? position, to: position, weight });
  }
  return best;
}

/** Collapses a text to one line, and extracts excerpts of any length around the densest query match. */
export class ExcerptBuilder {
  readonly fullText: string;
  private occurrences: TermOccurrence[] | undefined;
  private readonly terms: readonly RecallQueryTerm[];

  constructor(text: string, terms: readonly RecallQueryTerm[]) {
    this.terms = terms;
    this.fullText = text.replace(/\s+/g, ' ').trim();
  }

  extract(length: number): string {
    const { fullText } = this;
    if (fullText.length <= length) return fullText;
    this.occurrences ??= findTermOccurrences(fullText, this.terms);
    const { from, to } = findDensestWindow(this.occurrences, length * 0.7);
    // The answer usually follows the matched terms, so at most half of the remaining length precedes them.
    const minStart = Math.max(0, Math.min(from - Math.floor((length - (to - from)) / 2), fullText.length - length));
    const leadingText = fullText.slice(minStart, from);
    const sentenceEnds = Array.from(
      leadingText.matchAll(SENTENCE_END_PATTERN),
      (end) => minStart + end.index + end[0].length,
    );
    const sentenceStart = fullText.length - minStart <= length ? sentenceEnds[0] : sentenceEnds.at(-1);
    const start = to < length * 0.6 ? 0 : (sentenceStart ?? (minStart && minStart + leadingText.indexOf(' ') + 1));
    const window = fullText.slice(start, start + length);
    const isTruncated = start + length < fullText.length;
    const lastSpaceIndex = window.lastIndexOf(' ');
    const excerpt = isTruncated && lastSpaceIndex > length - 20 ? window.slice(0, lastSpaceIndex) : window;
    return `${start > 0 ? '…' : ''}${excerpt.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '')}${isTruncated ? '…' : ''}`;
  }
}
