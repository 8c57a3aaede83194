import type { RerankInput } from './candidates.ts';
import {
  addToRow,
  appendToMultimap,
  type Features,
  type FeatureVector,
  getFeature,
  maximizeRow,
  normalizeByMax,
  selectTopRows,
  toFeatureVector,
} from './feature-vector.ts';
import { getOwnerName } from './name-scorer.ts';
import { scoreDirectMatches } from './symbol-selection.ts';

const MAX_SEED_SYMBOLS = 12;
const NAME_MATCH_FEATURES = ['exactName', 'qualifiedName', 'constructorOwnerName', 'frameProximity'];

function selectSeeds(scores: FeatureVector): number[] {
  const minScore = scores.reduce((a, b) => Math.max(a, b), 0) / 20;
  const rows: number[] = [];
  for (let row = 0; row < scores.length; row++) if ((scores[row] ?? 0) > minScore) rows.push(row);
  return selectTopRows(scores, rows, MAX_SEED_SYMBOLS);
}

/** Propagates scores between the shortlist's symbols. Calls are resolved by name, preferring the caller's own file. */
class SymbolGraph {
  private readonly symbols: RerankInput['symbols'];
  private readonly candidates: RerankInput['candidates'];
  private readonly byName = new Map<string, number[]>();

  constructor({ symbols, candidates }: RerankInput) {
    this.candidates = candidates;
    this.symbols = symbols;
    symbols.forEach(({ declaration }, symbolIndex) => {
      if (declaration) appendToMultimap(this.byName, declaration.name, symbolIndex);
    });
  }

  /** A bug is often one or two calls below the function that a report names. */
  scoreCallees(scores: FeatureVector): FeatureVector {
    const { symbols } = this;
    const vector = new Float32Array(symbols.length);
    for (const caller of selectSeeds(scores)) {
      for (const name of symbols[caller]?.calls ?? []) {
        const allCallees = (this.byName.get(name) ?? []).filter((callee) => callee !== caller);
        const sameFileCallees = allCallees.filter(
          (callee) => symbols[callee]?.candidate === symbols[caller]?.candidate,
        );
        const callees = sameFileCallees.length > 0 ? sameFileCallees : allCallees;
        for (const callee of callees) addToRow(vector, callee, (scores[caller] ?? 0) / callees.length);
      }
    }
    return normalizeByMax(vector, undefined, 1);
  }

  scoreCallers(scores: FeatureVector): FeatureVector {
    const vector = new Float32Array(this.symbols.length);
    for (const callee of selectSeeds(scores)) {
      const name = this.symbols[callee]?.declaration?.name ?? '';
      const callers = this.candidates
        .flatMap(({ document, firstSymbolIndex }) =>
          (document.callingUnitsByName.get(name) ?? []).map((unit) => firstSymbolIndex + unit),
        )
        .filter((caller) => caller !== callee);
      for (const caller of callers) addToRow(vector, caller, (scores[callee] ?? 0) / Math.sqrt(callers.length));
    }
    return normalizeByMax(vector, undefined, 1);
  }

  /** Scores overloads, overrides, and the declarations of a definition. */
  scoreSameNames(scores: FeatureVector): FeatureVector {
    const vector = new Float32Array(this.symbols.length);
    for (const seed of selectSeeds(scores)) {
      const others =
        this.byName.get(this.symbols[seed]?.declaration?.name ?? '')?.filter((other) => other !== seed) ?? [];
      for (const other of others) maximizeRow(vector, other, (scores[seed] ?? 0) / Math.sqrt(others.length));
    }
    return vector;
  }

  /** Scores the members of each seed's class, and the members of that class's supertypes. */
  scoreMembers(scores: FeatureVector): Features {
    const scoreByOwner = new Map<string, number>();
    const scoreBySupertype = new Map<string, number>();
    for (const seed of selectSeeds(scores)) {
      const declaration = this.symbols[seed]?.declaration;
      const owner = declaration && (getOwnerName(declaration) || declaration.name);
      if (!owner || scoreByOwner.has(owner)) continue;
      scoreByOwner.set(owner, scores[seed] ?? 0);
      for (const ownerIndex of this.byName.get(owner) ?? [])
        for (const word of this.symbols[ownerIndex]?.declaration?.signature.match(/\w+/g) ?? [])
          if (word !== owner) scoreBySupertype.getOrInsert(word, scores[seed] ?? 0);
    }
    const owners = this.symbols.map(({ declaration }) =>
      declaration ? getOwnerName(declaration) || declaration.name : '',
    );
    return {
      memberOfMatch: toFeatureVector(owners, (owner) => scoreByOwner.get(owner) ?? 0),
      memberOfMatchSupertype: toFeatureVector(owners, (owner) => scoreBySupertype.get(owner) ?? 0),
    };
  }
}

/** Computes the features that a symbol gets from related symbols that match the query, as `features` describes. */
export function computeSymbolGraphFeatures(rerankInput: RerankInput, features: Features): Features {
  const { symbols, candidates } = rerankInput;
  const graph = new SymbolGraph(rerankInput);
  const nameVectors = NAME_MATCH_FEATURES.map((name) => getFeature(features, name));
  const nameScores = toFeatureVector(symbols, (_, row) =>
    nameVectors.reduce((sum, vector) => sum + (vector[row] ?? 0), 0),
  );
  const directScores = scoreDirectMatches(features, rerankInput);
  const fileWeights = candidates.map(({ probability }) => probability ** 0.3);
  const matchScores = normalizeByMax(
    toFeatureVector(symbols, ({ candidate }, row) => (directScores[row] ?? 0) ** 2 * (fileWeights[candidate] ?? 0)),
  );
  const calleeOfMatch = graph.scoreCallees(matchScores);
  const getNeighborScore = (row: number, candidate: number) =>
    symbols[row]?.candidate === candidate ? (matchScores[row] ?? 0) : 0;
  return {
    directMatch: matchScores,
    calleeOfNameMatch: graph.scoreCallees(nameScores),
    callerOfNameMatch: graph.scoreCallers(nameScores),
    calleeOfMatch,
    indirectCalleeOfMatch: graph.scoreCallees(calleeOfMatch),
    callerOfMatch: graph.scoreCallers(matchScores),
    sameNameAsMatch: graph.scoreSameNames(matchScores),
    ...graph.scoreMembers(matchScores),
    adjacentToMatch: toFeatureVector(symbols, ({ candidate }, row) =>
      Math.max(getNeighborScore(row - 1, candidate), getNeighborScore(row + 1, candidate)),
    ),
  };
}
