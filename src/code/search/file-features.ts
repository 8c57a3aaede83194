import { memoizeWeak } from '../../platform/index.ts';
import type { RerankInput } from './candidates.ts';
import { isCallable, type SearchDocument } from './document.ts';
import { type Features, type FeatureVector, getFeature, scaleProbability, toFeatureVector } from './feature-vector.ts';

/** The symbol features whose maximum is also a feature of the file. */
const POOLED_FEATURES = ['directMatch', 'adjacentToMatch', 'exactName', 'exactNameTitle'];

/** Returns, for each candidate file, the maximum of `vector` over its symbols. */
export function maxPoolByFile(vector: FeatureVector, { candidates }: RerankInput): FeatureVector {
  const maxima = new Float32Array(candidates.length);
  candidates.forEach(({ firstSymbolIndex, document }, candidate) => {
    let maximum = 0;
    for (let row = firstSymbolIndex; row < firstSymbolIndex + document.units.length; row++)
      maximum = Math.max(maximum, vector[row] ?? 0);
    maxima[candidate] = maximum;
  });
  return maxima;
}

/** Describes a file independently of the query. */
const getShapeFeatures = memoizeWeak(({ units, isComment, parseResult }: SearchDocument) => {
  const branchCount = units.reduce((sum, unit) => sum + unit.branchCount, 0);
  const functionCount = units.filter(({ declaration }) => declaration && isCallable(declaration)).length;
  return {
    logBranchCount: Math.log1p(branchCount) / 5,
    branchDensity: 3 * Math.sqrt(branchCount / (isComment.length + 10)),
    logBranchesPerFunction: Math.log1p(branchCount / (functionCount + 1)) / 2,
    commentRatio: isComment.reduce((sum, flag) => sum + flag, 0) / isComment.length,
    logCallCount: Math.log1p(parseResult?.calls.length ?? 0) / 5,
    logImportCount: Math.log1p(parseResult?.imports.length ?? 0) / 4,
  };
});

const SHAPE_FEATURES = [
  'logBranchCount',
  'branchDensity',
  'logBranchesPerFunction',
  'commentRatio',
  'logCallCount',
  'logImportCount',
] as const;

/** Computes the file features that need file contents, which the first stage doesn't read. */
export function computeFileFeatures(rerankInput: RerankInput, symbolFeatures: Features): Features {
  const { candidates } = rerankInput;
  const features: Features = {
    firstStageProbability: toFeatureVector(candidates, ({ probability }) => probability),
    firstStageLogProbability: toFeatureVector(candidates, ({ probability }) => scaleProbability(probability)),
  };
  for (const name of SHAPE_FEATURES)
    features[name] = toFeatureVector(candidates, ({ document }) => getShapeFeatures(document)[name]);
  for (const name of POOLED_FEATURES)
    features[`max.${name}`] = maxPoolByFile(getFeature(symbolFeatures, name), rerankInput);
  return features;
}
