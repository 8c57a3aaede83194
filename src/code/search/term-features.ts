// The first stage's features that come from the postings of the query's terms.
import { memoizeWeak } from '../../platform/index.ts';
import { computeBm25Tf, computeIdf } from '../../text/index.ts';
import type { Postings } from '../index/term-bag.ts';
import { addToRow, type Features, type FeatureVector, toFeatureVector } from './feature-vector.ts';
import type { PathCatalog } from './path-catalog.ts';
import { type SearchQuery, TERM_WEIGHTINGS } from './query.ts';

interface TermScores {
  /** Their scale depends on the query and the repository, so they need normalization. */
  readonly relativeFeatures: Features;
  readonly absoluteFeatures: Features;
  /** The idf of each query term; 0 if no file contains it. */
  readonly idfs: number[];
  /** The fraction of the title's idf that belongs to terms which no source file contains. */
  readonly nonSourceTitleFraction: number;
}

const getSourceStatistics = memoizeWeak(({ entries }: PathCatalog) => {
  const sources = entries.filter((entry) => entry.role === 'source');
  const referenceEntries = sources.length > 0 ? sources : entries;
  const averageLength = referenceEntries.reduce((sum, entry) => sum + entry.file.length, 1) / referenceEntries.length;
  return {
    sourceCount: sources.length,
    isSource: toFeatureVector(entries, (entry) => entry.role === 'source'),
    lengthRatios: toFeatureVector(entries, (entry) => entry.file.length / averageLength),
  };
});

/** Adds `weight * scores[i]` to row `rows[i]` of `vector`. */
function addWeightedScores(vector: FeatureVector, rows: readonly number[], weight: number, scores: FeatureVector) {
  for (let index = 0; weight > 0 && index < rows.length; index++)
    addToRow(vector, rows[index] as number, weight * (scores[index] as number));
}

/** `postings` starts with one element for each of `query.terms`. */
export function computeTermScores(postings: readonly Postings[], query: SearchQuery, catalog: PathCatalog): TermScores {
  const { sourceCount, isSource, lengthRatios } = getSourceStatistics(catalog);
  const createVector = () => new Float32Array(catalog.entries.length);
  const bm25Names = ['text', 'title', 'prose', 'code', 'positionDecay', 'salience', 'association'] as const;
  const bm25Scores = bm25Names.map((name) => ({ name, vector: createVector() }));
  // Log TF keeps growing where BM25 saturates, so it detects a term that is the file's main topic.
  const logTfScores = {
    titleLogTf: createVector(),
    textLogTf: createVector(),
    salienceLogTf: createVector(),
    titleRareInSource: createVector(),
  };
  const [titleCoverage, salienceShare, salienceInverseDf] = [createVector(), createVector(), createVector()];
  const rareFileName = createVector();
  const [bm25Tfs, logTfs] = [createVector(), createVector()];
  let [titleIdf, nonSourceTitleIdf] = [1e-6, 0];
  const idfs = query.terms.map((term, id) => {
    const { files = [], counts = [] } = postings[id] ?? {};
    const idf = files.length > 0 ? computeIdf(files.length, catalog.entries.length) : 0;
    let [sourceFrequency, sourceOccurrences] = [0, 0];
    for (let index = 0; index < files.length; index++) {
      const row = files[index] as number;
      const count = counts[index] as number;
      const lengthRatio = lengthRatios[row] as number;
      bm25Tfs[index] = computeBm25Tf(count, lengthRatio);
      logTfs[index] = Math.log(1 + count / (0.5 + 0.5 * lengthRatio));
      sourceFrequency += isSource[row] as number;
      sourceOccurrences += count * (isSource[row] as number);
    }
    // Tests and docs share a report's words, so a term can be common overall and still identify one source file.
    const sourceIdf = computeIdf(Math.min(Math.max(sourceFrequency, 1), sourceCount), sourceCount);
    const [{ salience }, titleWeight] = [term, TERM_WEIGHTINGS.title(term)];
    for (const { name, vector } of bm25Scores)
      addWeightedScores(vector, files, TERM_WEIGHTINGS[name](term) * idf, bm25Tfs);
    addWeightedScores(logTfScores.titleLogTf, files, titleWeight * idf, logTfs);
    addWeightedScores(logTfScores.textLogTf, files, TERM_WEIGHTINGS.text(term) * idf, logTfs);
    addWeightedScores(logTfScores.salienceLogTf, files, salience ** 2 * idf, logTfs);
    addWeightedScores(logTfScores.titleRareInSource, files, (titleWeight * sourceIdf ** 2) / (idf || 1), logTfs);
    for (let index = 0; index < files.length; index++) {
      const row = files[index] as number;
      addToRow(titleCoverage, row, titleWeight * idf);
      addToRow(salienceShare, row, salience * Math.min(1, (counts[index] as number) / (sourceOccurrences + 2)));
      addToRow(salienceInverseDf, row, salience / Math.max(1, sourceFrequency));
    }
    const namedRows = catalog.bySubject.get(term.text)?.filter((row) => isSource[row]) ?? [];
    for (const row of namedRows) addToRow(rareFileName, row, (salience * sourceIdf) / namedRows.length / 4);
    titleIdf += titleWeight * idf;
    if (sourceFrequency === 0 && !term.isCompound) nonSourceTitleIdf += titleWeight * idf;
    return idf;
  });
  for (let row = 0; row < titleCoverage.length; row++) titleCoverage[row] = (titleCoverage[row] as number) / titleIdf;
  for (const vector of [salienceShare, salienceInverseDf, rareFileName])
    for (let row = 0; row < vector.length; row++)
      if (vector[row]) vector[row] = Math.log(1 + 2 * (vector[row] as number));
  return {
    relativeFeatures: { ...Object.fromEntries(bm25Scores.map(({ name, vector }) => [name, vector])), ...logTfScores },
    absoluteFeatures: { titleCoverage, salienceShare, salienceInverseDf, rareFileName },
    idfs,
    nonSourceTitleFraction: nonSourceTitleIdf / titleIdf,
  };
}
