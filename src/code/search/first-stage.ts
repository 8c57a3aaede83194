import { posix } from 'node:path';
import { memoizeWeak } from '../../platform/index.ts';
import { computeIdf } from '../../text/index.ts';
import { detectGrammar } from '../languages/registry.ts';
import {
  addToRow,
  type Features,
  type FeatureVector,
  getFeature,
  listNonzeroRows,
  mapFeatures,
  maximizeRow,
  normalizeByMax,
  selectTopRows,
  toFeatureVector,
} from './feature-vector.ts';
import type { FileRole } from './file-role.ts';
import type { CommitHistory } from './history.ts';
import { computeHistoryFeatures, scoreCoChanges } from './history-features.ts';
import { type LiteralMatch, searchLiterals } from './literal-search.ts';
import { extractLiterals } from './literals.ts';
import { findPathMentions, type PathMention } from './mentions.ts';
import {
  type CatalogEntry,
  getPathCatalog,
  memoizeByPaths,
  type PathCatalog,
  type SearchCorpus,
} from './path-catalog.ts';
import { type SearchQuery, TERM_WEIGHTINGS } from './query.ts';
import { detectRequestedRoles, type RequestEvidence } from './query-intent.ts';
import { computeTermScores } from './term-features.ts';

/** The features of every file, computed from the index. Files are read only to verify literals. */
export interface FirstStageResult extends RequestEvidence {
  readonly catalog: PathCatalog;
  /** The catalog rows that match at least one term or mention. */
  readonly rows: readonly number[];
  /** The idf of each query term; 0 if no file contains it. */
  readonly idfs: readonly number[];
  readonly mentions: readonly PathMention[];
  readonly literalMatches: readonly LiteralMatch[];
}

const MAX_SEED_TESTS = 8;
/** Roles are not inferred for longer queries, because a long document contains most of their terms by chance. */
const MAX_ROLE_INFERENCE_TERMS = 7;
/** An inferred role is boosted only if this fraction of the title's idf is in words that no source file contains. */
const MIN_NON_SOURCE_TITLE_FRACTION = 0.4;
/** On the scale of `scoreKeyFrequency`: a quarter of the files of the most common extension. */
const MIN_MAIN_LANGUAGE_FREQUENCY = 0.5;

function computePathFeatures(
  query: SearchQuery,
  { entries, byNameTerm, byDirectoryTerm, bySubject }: PathCatalog,
): Features {
  const scorePathTerms = (
    index: PathCatalog['byNameTerm'],
    weighting: (typeof TERM_WEIGHTINGS)['text'],
    divideByTermCount = false,
  ) => {
    const vector = new Float32Array(entries.length);
    for (const term of query.terms) {
      const rows = index.get(term.text) ?? [];
      const weight = weighting(term) * computeIdf(rows.length, entries.length);
      for (const row of rows)
        addToRow(vector, row, divideByTermCount ? weight / (entries[row]?.nameTerms.length ?? 1) : weight);
    }
    return vector;
  };
  return {
    fileNameText: scorePathTerms(byNameTerm, TERM_WEIGHTINGS.text, true),
    fileNameTitle: scorePathTerms(byNameTerm, TERM_WEIGHTINGS.title, true),
    fileNamePositionDecay: scorePathTerms(byNameTerm, TERM_WEIGHTINGS.positionDecay),
    fileNameSalience: scorePathTerms(byNameTerm, TERM_WEIGHTINGS.salience),
    fileNameAssociation: scorePathTerms(byNameTerm, TERM_WEIGHTINGS.association),
    wholeFileNameText: scorePathTerms(bySubject, TERM_WEIGHTINGS.text),
    wholeFileNameCompound: scorePathTerms(bySubject, TERM_WEIGHTINGS.compounds),
    directorySalience: scorePathTerms(byDirectoryTerm, TERM_WEIGHTINGS.salience),
    directoryText: scorePathTerms(byDirectoryTerm, TERM_WEIGHTINGS.text),
    directoryTitle: scorePathTerms(byDirectoryTerm, TERM_WEIGHTINGS.title),
  };
}

/**
 * Boosts source files that share a base name or commits with the best-matching tests, whose wording resembles a bug
 * report's.
 */
function computeTestFeatures(similarities: FeatureVector, catalog: PathCatalog, history: CommitHistory): Features {
  const tests = listNonzeroRows(similarities).filter((row) => catalog.entries[row]?.role === 'test');
  const seedRows = selectTopRows(similarities, tests, MAX_SEED_TESTS);
  const seedScores = normalizeByMax(similarities, seedRows);
  for (const row of seedRows) seedScores[row] = (seedScores[row] ?? 0) ** 4;
  const testedSourceScores = new Float32Array(similarities.length);
  for (const test of seedRows) {
    const { subject = '', module = [] } = catalog.entries[test] ?? {};
    const testedSourceRows = (catalog.bySubject.get(subject) ?? []).filter(
      (row) => catalog.entries[row]?.role === 'source',
    );
    const pathSimilarities = testedSourceRows.map(
      (row) => 4 ** (catalog.entries[row]?.module.filter((segment) => module.includes(segment)).length ?? 0),
    );
    const total = pathSimilarities.reduce((a, b) => a + b, 0);
    testedSourceRows.forEach((row, sourceIndex) => {
      maximizeRow(testedSourceScores, row, ((seedScores[test] ?? 0) * (pathSimilarities[sourceIndex] ?? 0)) / total);
    });
  }
  return { testNameMatch: testedSourceScores, gitTestCoChange: scoreCoChanges(history, seedRows, seedScores, catalog) };
}

/** Scores each file by the number of source files with the same `getKey`, relative to the most common key. */
function scoreKeyFrequency({ entries }: PathCatalog, getKey: (entry: CatalogEntry) => string | undefined) {
  const counts = new Map<string | undefined, number>();
  const keys = entries.map(getKey);
  keys.forEach((key, row) => {
    if (entries[row]?.role === 'source') counts.set(key, (counts.get(key) ?? 0) + 1);
  });
  return normalizeByMax(toFeatureVector(keys, (key) => Math.sqrt(counts.get(key) ?? 0)));
}

/** Marks the shell scripts and the source files with no grammar, such as templates, if the project has few of their kind. */
function markAuxiliaryLanguages(catalog: PathCatalog): FeatureVector {
  const frequencies = scoreKeyFrequency(catalog, ({ file }) => posix.extname(file.path));
  return toFeatureVector(catalog.entries, ({ role, file }, row) => {
    if (role !== 'source' || (frequencies[row] ?? 0) >= MIN_MAIN_LANGUAGE_FREQUENCY) return false;
    const grammar = detectGrammar(file.path);
    return grammar === undefined || grammar === 'bash';
  });
}

const getLogLengths = memoizeWeak(({ entries }: PathCatalog) =>
  toFeatureVector(entries, ({ file }) => Math.log1p(Math.min(file.length, 30_000)) / 5),
);

const getStaticFeatures = memoizeByPaths(
  (catalog): Features => ({
    topDirectorySize: scoreKeyFrequency(catalog, ({ segments }) => (segments.length > 1 ? segments[0] : '')),
    isAuxiliaryLanguage: markAuxiliaryLanguages(catalog),
    isTypeStub: toFeatureVector(catalog.entries, ({ file }) => /\.(d\.[cm]?ts|pyi)$/.test(file.path)),
    isDirectoryIndex: toFeatureVector(catalog.entries, ({ module, segments }) => module.length < segments.length),
  }),
);

/** Returns a function that gives, by row, 1 for the files of a role. */
const getRoleFlags = memoizeByPaths(({ entries }) => {
  const flagsByRole = new Map<FileRole, FeatureVector>();
  return (role: FileRole) =>
    flagsByRole.getOrInsertComputed(role, () => toFeatureVector(entries, (entry) => entry.role === role));
});

export function scoreFiles(
  corpus: SearchCorpus,
  history: CommitHistory,
  query: SearchQuery,
  within?: (path: string) => boolean,
): FirstStageResult {
  const catalog = getPathCatalog(corpus.searchable);
  const { entries } = catalog;
  const literals = extractLiterals(query);
  const termTexts = [...query.terms.map(({ text }) => text), ...literals.flatMap(({ terms }) => terms)];
  const postings = corpus.findPostings(termTexts);
  const {
    relativeFeatures: termFeatures,
    absoluteFeatures,
    idfs,
    nonSourceTitleFraction,
  } = computeTermScores(postings, query, catalog);
  const titleCoverage = getFeature(absoluteFeatures, 'titleCoverage');
  const pathFeatures = computePathFeatures(query, catalog);
  const { mentions, features: mentionFeatures } = findPathMentions(query.text, catalog);
  const [textScores, salienceScores] = [getFeature(termFeatures, 'text'), getFeature(termFeatures, 'salience')];
  const matchVectors = [
    textScores,
    getFeature(pathFeatures, 'fileNameText'),
    getFeature(pathFeatures, 'directoryText'),
    ...Object.values(mentionFeatures),
  ];
  const matchingRows = listNonzeroRows(...matchVectors);
  const rows = within ? matchingRows.filter((row) => within(entries[row]?.file.path ?? '')) : matchingRows;
  const requestedRoles = detectRequestedRoles(query);
  const roleFlags = getRoleFlags(catalog);
  const getMaxTitleCoverage = (role: FileRole) => {
    const hasRole = roleFlags(role);
    return rows.reduce((best, row) => (hasRole[row] ? Math.max(best, titleCoverage[row] ?? 0) : best), 0);
  };
  // If no source file covers the title but a file of another role does, that role is treated as requested.
  const termCount = query.terms.filter(({ association }) => association === 0).length;
  if (termCount <= MAX_ROLE_INFERENCE_TERMS && getMaxTitleCoverage('source') < 0.55) {
    // The word "test" is rare in source files and is in every test file, so it is no evidence for that role.
    for (const role of ['test', 'doc', 'config', 'example'] as const)
      if (getMaxTitleCoverage(role) > 0.9 && !(role === 'test' && /\b(tests?|fixtures?)\b/i.test(query.title)))
        requestedRoles.set(role, requestedRoles.get(role) || nonSourceTitleFraction >= MIN_NON_SOURCE_TITLE_FRACTION);
  }
  const isUnrequestedRole = new Float32Array(entries.length).fill(1);
  for (const hasRole of requestedRoles.keys().map(roleFlags))
    for (let row = 0; row < hasRole.length; row++) if (hasRole[row]) isUnrequestedRole[row] = 0;
  const eligibleRows = rows.filter((row) => !isUnrequestedRole[row]);
  const isEligible = new Uint8Array(entries.length);
  for (const row of eligibleRows) isEligible[row] = 1;
  const {
    literalMatches,
    requestedPhraseScores,
    features: literalFeatures,
  } = searchLiterals(literals, {
    corpus,
    catalog,
    postingsByTerm: new Map(postings.map((termPostings, index) => [termTexts[index] ?? '', termPostings])),
    isEligible: (row) => isEligible[row] === 1,
    brevity: query.brevity,
  });
  const normalizeVector = (vector: FeatureVector) =>
    normalizeByMax(vector, eligibleRows.length > 0 ? eligibleRows : rows);
  const unnormalizedFeatures = {
    ...termFeatures,
    ...pathFeatures,
    ...computeHistoryFeatures(history, query, catalog),
    ...computeTestFeatures(salienceScores, catalog, history),
  };
  const features = {
    ...mapFeatures(unnormalizedFeatures, normalizeVector),
    ...mentionFeatures,
    ...literalFeatures,
    ...absoluteFeatures,
    logLength: getLogLengths(catalog),
    ...getStaticFeatures(catalog),
    isUnrequestedRole,
  };
  return { catalog, rows, features, idfs, mentions, literalMatches, requestedRoles, requestedPhraseScores };
}
