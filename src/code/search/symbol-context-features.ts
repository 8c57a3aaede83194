import type { RerankInput } from './candidates.ts';
import { isCallable } from './document.ts';
import { type Features, getFeature, toFeatureVector } from './feature-vector.ts';
import { maxPoolByFile } from './file-features.ts';
import { isConstructorName } from './name-scorer.ts';

/** These are also given relative to the best symbol of the same file. */
const FILE_RELATIVE_FEATURES = ['salience', 'textInCode', 'title', 'bigrams', 'partialName', 'directMatch'];

/** Computes, for the symbols at `symbolIndexes`, the features that describe their form and their file. */
export function computeSymbolContextFeatures(
  rerankInput: RerankInput,
  matchFeatures: Features,
  symbolIndexes: readonly number[],
): Features {
  const { candidates, symbols, query } = rerankInput;
  const rows = symbolIndexes.flatMap((symbolIndex) => {
    const symbol = symbols[symbolIndex];
    const file = candidates[symbol?.candidate ?? -1];
    return symbol && file
      ? [{ unit: symbol.unit, declaration: symbol.declaration, symbolIndex, candidate: symbol.candidate, file }]
      : [];
  });
  const mapRows = (getValue: (row: (typeof rows)[number]) => number | boolean | undefined) =>
    toFeatureVector(rows, (row) => getValue(row) ?? 0);
  const relativeFeatures = FILE_RELATIVE_FEATURES.map((name) => {
    const vector = getFeature(matchFeatures, name);
    const maxima = maxPoolByFile(vector, rerankInput);
    return [
      `relative.${name}`,
      mapRows(({ symbolIndex, candidate }) => (vector[symbolIndex] ?? 0) / ((maxima[candidate] ?? 0) + 0.05)),
    ];
  });
  return {
    ...Object.fromEntries(relativeFeatures),
    isCallable: mapRows(({ declaration }) => declaration && isCallable(declaration)),
    isConstructor: mapRows(({ declaration }) => declaration && isConstructorName(declaration)),
    isVariable: mapRows(({ declaration }) => declaration?.kind === 'variable' || declaration?.kind === 'field'),
    isDataType: mapRows(({ declaration }) => declaration && /^(struct|enum|interface|type)$/.test(declaration.kind)),
    isPrivate: mapRows(({ declaration }) => declaration && /^(_(?!_)|#)/.test(declaration.name)),
    isTest: mapRows(
      ({ declaration }) => declaration && (declaration.kind === 'test' || /^tests?\b/.test(declaration.qualifiedName)),
    ),
    isOutsideDeclaration: mapRows(({ declaration }) => !declaration),
    isFileHeader: mapRows(({ symbolIndex, file }) => symbolIndex === file.firstSymbolIndex),
    logCodeLength: mapRows(({ unit }) => Math.log1p(unit.length - unit.commentLength) / 5),
    commentRatio: mapRows(({ unit }) => unit.commentLength / (unit.length + 1)),
    logCallCount: mapRows(({ unit }) => Math.log1p(unit.calls.size) / 3),
    logBranchCount: mapRows(({ unit }) => Math.log1p(unit.branchCount) / 3),
    logCallerCount: mapRows(({ unit }) => Math.log1p(unit.callerCount) / 2),
    fractionOfFile: mapRows(({ unit, file }) => Math.sqrt(unit.length / (file.document.wordIds.length + 1))),
    logSymbolsInFile: mapRows(({ file }) => Math.log(file.document.units.length) / 5),
    brevity: mapRows(() => query.brevity),
  };
}
