// Computes the features that predict whether a fix changes a segment of a ranked file.

import { posix } from 'node:path';
import { memoizeWeak } from '../../platform/index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { getFileRole } from '../search/file-role.ts';
import type { CommitHistory } from '../search/history.ts';
import type { SearchQuery } from '../search/query.ts';
import type { RankedFile } from '../search/rank.ts';
import { containsSpan } from '../source-text.ts';
import { getUsedNames, isCompoundName, usesName } from './identifiers.ts';
import { type FeatureRow, toLogScale } from './model.ts';
import {
  type CodeSegment,
  findInnermostSegmentIndex,
  getDeclarationSpan,
  isFunction,
  type SegmentedFile,
} from './segments.ts';

export interface RankedSource {
  readonly file: SegmentedFile;
  readonly ranking: RankedFile;
}

export interface LocatedSegment {
  readonly file: SegmentedFile;
  readonly segment: CodeSegment;
}

export interface ScoredSegment extends LocatedSegment {
  /** The sum of the ranker's probabilities for the symbols in the segment. */
  readonly rankerProbability: number;
}

export interface CandidateFeatures extends ScoredSegment {
  readonly features: FeatureRow;
}

const [MAX_SEEDS, MAX_SIMILARITY_SEEDS] = [8, 3];
const MAX_INTENT_NAMES = 20;
const FEATURE_REQUEST = /\b(add|allow|feat(ure)?|implement|option|support|new|provide|expose)\b/i;
const MIN_SEED_PROBABILITY = 0.01;
/** A segment is a candidate only if its own and its related probabilities add up to this. */
const MIN_EVIDENCE = 0.002;
/** A longer segment also needs a word in common with the intent, or a name in common with a seed. */
const MAX_UNRELATED_LINES = 25;
const CONSTRUCTOR_NAME = /^(__init__|__construct|constructor|initialize|init|[nN]ew([A-Z]\w*)?|default)$/;

/** Returns the ranker's probability for each segment. That of a split type goes to the segment with its header. */
const sumSymbolProbabilities = memoizeWeak(({ file, ranking }: RankedSource): number[] => {
  const sums = file.segments.map(() => 0);
  for (const { declaration, score } of ranking.symbols) {
    const index = findInnermostSegmentIndex(file, declaration.line);
    if (index >= 0) sums[index] = (sums[index] ?? 0) + score;
  }
  return sums;
});

/** Returns the segments that the ranker finds most probable, best first. */
export function findSeeds(sources: readonly RankedSource[]): ScoredSegment[] {
  return sources
    .flatMap((source) => {
      const { file } = source;
      const probabilities = sumSymbolProbabilities(source);
      return file.segments.flatMap((segment, index) => {
        const rankerProbability = probabilities[index] ?? 0;
        return rankerProbability >= MIN_SEED_PROBABILITY ? { file, segment, rankerProbability } : [];
      });
    })
    .sort((a, b) => b.rankerProbability - a.rankerProbability)
    .slice(0, MAX_SEEDS);
}

/** The type that a segment belongs to. A Go method or a Rust impl is outside the type, so the name identifies it. */
const getOwnerName = memoizeWeak(({ declaration, owner }: CodeSegment): string | undefined => {
  if (!declaration) return owner?.name;
  return isFunction(declaration) ? declaration.qualifiedName.split('.').at(-2) : declaration.name;
});

/** Sums the probabilities of the seeds by their relation to `segment`. */
function sumSeedRelations({ file, segment }: LocatedSegment, seeds: readonly ScoredSegment[]) {
  const sums = { usedBySeed: 0, usesSeed: 0, sameOwner: 0, sameName: 0, proximity: 0, overlap: 0 };
  const ownerName = getOwnerName(segment);
  for (const { file: seedFile, segment: seed, rankerProbability } of seeds) {
    if (seed === segment) continue;
    const isSameFile = seedFile === file;
    if (isSameFile && (containsSpan(seed, segment) || containsSpan(segment, seed))) {
      sums.overlap += rankerProbability;
      continue;
    }
    const [seedName = ''] = seed.names;
    if (seedName && segment.names[0] === seedName) sums.sameName += rankerProbability;
    else {
      const usedNames = getUsedNames(seed);
      if (segment.names.some((name) => name.length > 2 && usedNames.has(name))) sums.usedBySeed += rankerProbability;
      if (seedName.length > 2 && usesName(segment, seedName)) sums.usesSeed += rankerProbability;
    }
    if (ownerName && ownerName === getOwnerName(seed)) sums.sameOwner += rankerProbability;
    const distance = Math.max(segment.first - seed.last, seed.first - segment.last);
    if (isSameFile) sums.proximity += rankerProbability * Math.exp(-distance / 15);
  }
  return sums;
}

const isType = (declaration: Declaration | undefined) =>
  declaration !== undefined && /^(class|interface|struct|enum|type)$/.test(declaration.kind);

function computeShapeFeatures({ kind, declaration, owner, first, last, text, names }: CodeSegment) {
  const commentCharacters = text.match(/^\s*(\/\/|\/?\*|# ).*/gm)?.join('').length ?? 0;
  return {
    isImports: Number(kind === 'imports'),
    isStatements: Number(kind === 'statements'),
    isTypeHeader: Number(kind === 'statements' && owner !== undefined && first <= owner.line && owner.line <= last),
    isFunction: Number(declaration !== undefined && isFunction(declaration)),
    isType: Number(isType(declaration)),
    isVariable: Number(declaration?.kind === 'variable' || declaration?.kind === 'field'),
    isTest: Number(declaration?.kind === 'test'),
    isConstructor: Number(CONSTRUCTOR_NAME.test(names[0] ?? '') || declaration?.name === (owner?.name ?? '')),
    isNested: Number(owner !== undefined && isFunction(owner)),
    logLines: Math.log(last - first + 1) / 5,
    logBranches: Math.log1p(text.match(/\b(if|case|elif|for|while)\b/g)?.length ?? 0) / 3,
    commentRatio: commentCharacters / (text.length + 1),
  };
}

const getShapeFeatures = memoizeWeak(computeShapeFeatures);

/** Returns the largest share of identifiers that `segment` has in common with a seed, weighted by the seed's probability. */
function computeSeedSimilarity(segment: CodeSegment, seeds: readonly ScoredSegment[]): number {
  const names = getUsedNames(segment);
  let similarity = 0;
  for (const { segment: seed, rankerProbability } of seeds.slice(0, MAX_SIMILARITY_SEEDS)) {
    if (seed === segment) continue;
    const seedNames = getUsedNames(seed);
    let sharedCount = 0;
    for (const name of names) if (seedNames.has(name)) sharedCount++;
    const jaccardIndex = sharedCount / (names.size + seedNames.size - sharedCount + 3);
    similarity = Math.max(similarity, jaccardIndex * Math.sqrt(rankerProbability));
  }
  return similarity;
}

/** Counts the elements of `others` that are in `commits`. Both are in ascending order. */
function countSharedCommits(commits: readonly number[], others: readonly number[]): number {
  let count = 0;
  for (let index = 0, otherIndex = 0; index < commits.length && otherIndex < others.length;) {
    const difference = (commits[index] as number) - (others[otherIndex] as number);
    if (difference === 0) count++;
    if (difference < 0) index++;
    else otherIndex++;
  }
  return count;
}

/** The ranker's probabilities assume one changed file. These features predict that `file` changes with another. */
function computeCompanionFeatures(file: SegmentedFile, sources: readonly RankedSource[], history: CommitHistory) {
  const features = { coChange: 0, sameDirectory: 0, sameStem: 0 };
  const [commits, { dir, name }] = [history.byPath.get(file.path) ?? [], posix.parse(file.path)];
  for (const { ranking } of sources) {
    if (ranking.path === file.path) continue;
    const [otherCommits, otherPath] = [history.byPath.get(ranking.path) ?? [], posix.parse(ranking.path)];
    const sharedCount = countSharedCommits(commits, otherCommits);
    features.coChange += (ranking.score * sharedCount) / (otherCommits.length + 2);
    if (otherPath.dir === dir) features.sameDirectory += ranking.score;
    if (otherPath.name === name) features.sameStem += ranking.score;
  }
  return {
    ...features,
    coChange: Math.sqrt(features.coChange),
    isSourceFile: Number(getFileRole(file.path) === 'source'),
  };
}

interface CandidateInput {
  readonly history: CommitHistory;
  readonly query: SearchQuery;
  readonly sources: readonly RankedSource[];
  readonly seeds: readonly ScoredSegment[];
}

/** `intentNames` are the identifiers of the intent. */
export function extractCandidateFeatures(
  { history, query, sources, seeds }: CandidateInput,
  intentNames: ReadonlySet<string>,
): CandidateFeatures[] {
  const compoundNames = [...intentNames].filter(isCompoundName).slice(0, MAX_INTENT_NAMES);
  const isFeatureRequest = Number(FEATURE_REQUEST.test(query.title));
  return sources.flatMap((source, fileRank) => {
    const { coChange, sameDirectory, sameStem, isSourceFile } = computeCompanionFeatures(source.file, sources, history);
    const { file, ranking } = source;
    const probabilities = sumSymbolProbabilities(source);
    const unassignedProbability = ranking.symbols.reduce((rest, { score }) => rest - score, ranking.score);
    const matchingLines = ranking.symbols.flatMap(({ lines }) => lines.slice(0, 1));
    const maxProbability = probabilities.reduce((a, b) => Math.max(a, b), 1e-6);
    return file.segments.flatMap((segment, index) => {
      const rankerProbability = probabilities[index] ?? 0;
      const lineScore = ranking.lines.reduce(
        (sum, line, lineRank) => sum + (segment.first <= line && line <= segment.last ? 1 / (lineRank + 1) : 0),
        0,
      );
      const lineShare = (segment.last - segment.first + 1) / file.lines.length;
      const relations = sumSeedRelations({ file, segment }, seeds);
      const evidence =
        rankerProbability +
        ranking.score * (lineScore / 10 + lineShare / 2 + (segment.kind === 'imports' ? 0.2 : 0)) +
        (relations.usedBySeed + relations.usesSeed + relations.sameName + relations.proximity) / 20 +
        relations.sameOwner / 200;
      const isUnrelated =
        segment.kind !== 'imports' &&
        segment.last - segment.first >= MAX_UNRELATED_LINES &&
        lineScore + relations.usedBySeed + relations.usesSeed + relations.sameName + relations.overlap === 0 &&
        !matchingLines.some((line) => segment.first <= line && line <= segment.last);
      if (evidence < MIN_EVIDENCE || isUnrelated) return [];
      const shape = getShapeFeatures(segment);
      // A spread inside this literal would define each later property at run time, which is several times slower.
      const features: FeatureRow = {
        bias: 1,
        brevity: query.brevity,
        isFeatureRequest,
        topProbability: seeds[0]?.rankerProbability ?? 0,
        coChange,
        sameDirectory,
        sameStem,
        isSourceFile,
        seedSimilarity: Math.sqrt(computeSeedSimilarity(segment, seeds)),
        intentNameCount: Math.log1p(compoundNames.filter((name) => getUsedNames(segment).has(name)).length) / 2,
        probability: rankerProbability,
        logProbability: toLogScale(rankerProbability),
        relativeProbability: Math.sqrt(rankerProbability / maxProbability),
        fileProbability: ranking.score,
        logFileProbability: toLogScale(ranking.score),
        fileRank: 1 / (fileRank + 1),
        unassignedProbability: toLogScale(Math.max(0, unassignedProbability)),
        logSegmentCount: Math.log(file.segments.length) / 5,
        lineShare: Math.sqrt(lineShare),
        lineScore: Math.sqrt(lineScore),
        isNamedInIntent: Number(segment.names.some((name) => name.length > 3 && intentNames.has(name))),
        isLastInScope: Number(
          segment.last >= (segment.owner ? getDeclarationSpan(segment.owner).last : file.lines.length) - 1,
        ),
        usedBySeed: Math.sqrt(relations.usedBySeed),
        usesSeed: Math.sqrt(relations.usesSeed),
        sameOwner: Math.sqrt(relations.sameOwner),
        sameName: Math.sqrt(relations.sameName),
        proximity: Math.sqrt(relations.proximity),
        overlap: Math.sqrt(relations.overlap),
        isImports: shape.isImports,
        isStatements: shape.isStatements,
        isTypeHeader: shape.isTypeHeader,
        isFunction: shape.isFunction,
        isType: shape.isType,
        isVariable: shape.isVariable,
        isTest: shape.isTest,
        isConstructor: shape.isConstructor,
        isNested: shape.isNested,
        logLines: shape.logLines,
        logBranches: shape.logBranches,
        commentRatio: shape.commentRatio,
      };
      return { file, segment, rankerProbability, features };
    });
  });
}
