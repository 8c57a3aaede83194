// Scores text by the share of a question's terms that it contains.
import { computeIdf, tokenizeText } from '../../text/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { isQueryStopWord } from '../search/query.ts';

/** Words with which a question asks about any code. */
const QUESTION_TERMS = new Set(
  tokenizeText(
    'explain walk trace show tell name list method methods function functions code decide decides handled exactly ' +
      'step steps internally hood between each gives given let lets two done answer file line lines flow',
  ),
);

const WINDOW_LINE_COUNT = 5;

export class RelevanceScorer {
  /** The weights sum to 1. */
  private readonly weightByTerm: ReadonlyMap<string, number>;

  constructor(index: CodeIndex, question: string) {
    const terms = [...new Set(tokenizeText(question))].filter(
      (term) => !isQueryStopWord(term) && !QUESTION_TERMS.has(term),
    );
    const idfs = index.findPostings(terms).map(({ files }) => computeIdf(files.length, index.searchable.length));
    // The constant keeps the weight of a term that occurs in most files of a small base.
    const weights = idfs.map((idf) => Math.min(idf, 4) + 0.7);
    const totalWeight = weights.reduce((sum, weight) => sum + weight, 0);
    this.weightByTerm = new Map(terms.map((term, position) => [term, (weights[position] ?? 0) / totalWeight]));
  }

  listMatchingTerms(text: string): string[] {
    return [...new Set(tokenizeText(text))].filter((term) => this.weightByTerm.has(term));
  }

  /** Returns the score of all `lines`, and the best score of any `WINDOW_LINE_COUNT` consecutive ones. */
  scoreLines(lines: readonly string[]): { total: number; window: number } {
    const termsByLine = lines.map((line) => this.listMatchingTerms(line));
    const scoreWindow = (terms: readonly string[], index: number) =>
      terms.length > 0 ? this.sumWeights(termsByLine.slice(index, index + WINDOW_LINE_COUNT).flat()) : 0;
    const window = termsByLine.map(scoreWindow).reduce((max, score) => Math.max(max, score), 0);
    return { total: this.sumWeights(termsByLine.flat()), window };
  }

  private sumWeights(terms: readonly string[]): number {
    return [...new Set(terms)].reduce((sum, term) => sum + (this.weightByTerm.get(term) ?? 0), 0);
  }

  /** Returns the weight (0 to 1) of the question's terms that occur in `text`. */
  scoreText(text: string): number {
    return this.sumWeights(this.listMatchingTerms(text));
  }
}
