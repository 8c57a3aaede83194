import { computeIdf } from '../../text/index.ts';
import {
  type CandidateFile,
  computeHitTfs,
  countHits,
  getSymbolIndexAtLine,
  type RerankInput,
  sumHitScores,
} from './candidates.ts';
import {
  addToRow,
  type Features,
  mapFeatures,
  maximizeRow,
  normalizeByMax,
  toFeatureVector,
} from './feature-vector.ts';
import { getOwnerName, isConstructorName } from './name-scorer.ts';
import { type QueryZone, TERM_WEIGHTINGS } from './query.ts';
import { computeSymbolGraphFeatures } from './symbol-graph-features.ts';

const AVERAGE_UNIT_WORDS = 120;
/** The minimum divisor for trigram scores, so that one trigram of common words scores low. */
const FULL_TRIGRAM_SCORE = 25;

function computeTermFeatures(rerankInput: RerankInput): Features {
  const { query, idfs, matcher, symbols } = rerankInput;
  const lengthRatios = toFeatureVector(symbols, (symbol) => symbol.length / AVERAGE_UNIT_WORDS);
  const getCodeSymbolIndex = (candidate: CandidateFile, line: number) =>
    candidate.document.isComment[line] ? undefined : getSymbolIndexAtLine(candidate, line);
  const [terms, codeTerms] = [
    countHits(rerankInput, 'terms', getSymbolIndexAtLine),
    countHits(rerankInput, 'terms', getCodeSymbolIndex),
  ];
  const [bigrams, trigrams] = [
    countHits(rerankInput, 'bigrams', getSymbolIndexAtLine),
    countHits(rerankInput, 'trigrams', getCodeSymbolIndex),
  ];
  // Averages corpus and shortlist idf: a term that is common in the shortlist doesn't discriminate between its symbols.
  const blendedIdfs = idfs.map(
    (corpusIdf, id) => (corpusIdf + computeIdf(terms.documentFrequencies[id] ?? 0, symbols.length)) / 2,
  );
  const [termTfs, codeTermTfs] = [computeHitTfs(terms, lengthRatios), computeHitTfs(codeTerms, lengthRatios)];
  const weightTerms = (weighting: (typeof TERM_WEIGHTINGS)['text']) =>
    query.terms.map((term, id) => weighting(term) * (blendedIdfs[id] ?? 0));
  const scoreTerms = (weights: readonly number[]) =>
    normalizeByMax(sumHitScores(terms, symbols.length, weights, termTfs));
  const scoreCodeTerms = (weights: readonly number[]) =>
    normalizeByMax(sumHitScores(codeTerms, symbols.length, weights, codeTermTfs));
  const logTfs = new Float32Array(terms.counts.length);
  for (let index = 0; index < logTfs.length; index++) logTfs[index] = Math.log(1 + (terms.counts[index] as number));
  const scoreLogTfs = (weights: readonly number[]) =>
    normalizeByMax(sumHitScores(terms, symbols.length, weights, logTfs));
  const scoreCoverage = (weights: readonly number[]) => {
    const total = weights.reduce((sum, weight, id) => sum + (idfs[id] ? weight : 0), 1e-6);
    return sumHitScores(
      terms,
      symbols.length,
      weights.map((weight) => weight / total),
    );
  };
  const rareTermWeights = query.terms.map(({ salience }, id) => salience / (codeTerms.documentFrequencies[id] || 1));
  const bigramTfs = computeHitTfs(bigrams, lengthRatios, 0.5);
  const scoreBigrams = (zones: readonly QueryZone[]) => {
    const weights = matcher.bigrams.map(({ zone, weight }, id) =>
      zones.includes(zone) ? weight * computeIdf(bigrams.documentFrequencies[id] ?? 0, symbols.length) : 0,
    );
    return sumHitScores(bigrams, symbols.length, weights, bigramTfs);
  };
  const scoreTrigrams = (zones: readonly QueryZone[]) => {
    const weights = matcher.trigrams.map(({ zone, weight }, id) =>
      zones.includes(zone) ? weight / (trigrams.documentFrequencies[id] || 1) : 0,
    );
    return sumHitScores(trigrams, symbols.length, weights);
  };
  return {
    ...Object.fromEntries(
      Object.entries(TERM_WEIGHTINGS).map(([name, weighting]) => [name, scoreTerms(weightTerms(weighting))]),
    ),
    textInCode: scoreCodeTerms(weightTerms(TERM_WEIGHTINGS.text)),
    titleInCode: scoreCodeTerms(weightTerms(TERM_WEIGHTINGS.title)),
    salienceInCode: scoreCodeTerms(weightTerms(({ salience }) => salience ** 2)),
    inlineCodeInCode: scoreCodeTerms(weightTerms(({ isInlineCode, salience }) => (isInlineCode ? salience : 0))),
    salienceLogTf: scoreLogTfs(weightTerms(({ salience }) => salience ** 2)),
    titleLogTf: scoreLogTfs(weightTerms(TERM_WEIGHTINGS.title)),
    titleCoverage: scoreCoverage(weightTerms(TERM_WEIGHTINGS.title)),
    salienceCoverage: scoreCoverage(weightTerms(TERM_WEIGHTINGS.salience)),
    rareTerms: sumHitScores(codeTerms, symbols.length, rareTermWeights).map((sum) => Math.log1p(3 * sum)),
    traceTrigrams: normalizeByMax(scoreTrigrams(['trace']), undefined, FULL_TRIGRAM_SCORE * 2),
    bigrams: normalizeByMax(scoreBigrams(['title', 'prose', 'message', 'code'])),
    titleBigrams: normalizeByMax(scoreBigrams(['title']), undefined, 20),
    messageTrigrams: normalizeByMax(scoreTrigrams(['message']), undefined, FULL_TRIGRAM_SCORE),
    proseTrigrams: normalizeByMax(scoreTrigrams(['title', 'prose']), undefined, FULL_TRIGRAM_SCORE * 2),
    codeTrigrams: normalizeByMax(scoreTrigrams(['code']), undefined, FULL_TRIGRAM_SCORE * 4),
  };
}

function computeNameFeatures({ nameScorer, symbols, candidates }: RerankInput): Features {
  const createVector = () => new Float32Array(symbols.length);
  const exact = {
    exactName: createVector(),
    exactNameTitle: createVector(),
    ownerName: createVector(),
    ownerNameTitle: createVector(),
    ownerAndName: createVector(),
    qualifiedName: createVector(),
    constructorOwnerName: createVector(),
  };
  const partial = {
    partialName: createVector(),
    partialNameTitle: createVector(),
    partialNameSalience: createVector(),
    partialOwnerName: createVector(),
  };
  const declaringFiles = new Map<string, Set<number>>();
  for (const { declaration, candidate } of symbols)
    if (declaration && nameScorer.hasQueryTerm(declaration.name))
      declaringFiles.getOrInsertComputed(declaration.name, () => new Set()).add(candidate);
  const scoreName = (name: string) => {
    const [text, title] = [nameScorer.scoreExactMatch(name, 'text'), nameScorer.scoreExactMatch(name, 'title')];
    const rarity = 1 / Math.sqrt(declaringFiles.get(name)?.size ?? 1);
    return {
      text,
      rareText: text * rarity,
      rareTitle: title * rarity,
      partial: nameScorer.scorePartialMatch(name, 'salience'),
    };
  };
  const scoresByOwner = new Map<string, ReturnType<typeof scoreName>>();
  symbols.forEach(({ declaration, candidate }, row) => {
    if (!declaration) return;
    const { name } = declaration;
    const ownerName = getOwnerName(declaration);
    const ownerScores = scoresByOwner.getOrInsertComputed(ownerName, scoreName);
    exact.ownerName[row] = ownerScores.rareText;
    exact.ownerNameTitle[row] = ownerScores.rareTitle;
    partial.partialOwnerName[row] = ownerScores.partial;
    if (ownerScores.text && isConstructorName(declaration)) exact.constructorOwnerName[row] = ownerScores.rareText;
    if (!declaringFiles.has(name)) return;
    const [scores, moduleName = ''] = [scoreName(name), candidates[candidate]?.entry.module.at(-1)];
    exact.exactName[row] = scores.rareText;
    exact.exactNameTitle[row] = scores.rareTitle;
    exact.ownerAndName[row] = Math.sqrt(ownerScores.text * scores.text);
    exact.qualifiedName[row] = Number(nameScorer.isQualified(ownerName || moduleName, name));
    partial.partialName[row] = nameScorer.scorePartialMatch(name, 'text');
    partial.partialNameTitle[row] = nameScorer.scorePartialMatch(name, 'title');
    partial.partialNameSalience[row] = scores.partial;
  });
  return {
    ...exact,
    ...mapFeatures(partial, normalizeByMax),
    logLength: toFeatureVector(symbols, (symbol) => Math.log1p(symbol.length) / 5),
  };
}

function computeStackFrameFeatures({ candidates, symbols }: RerankInput): Features {
  const [locationMention, frameProximity] = [new Float32Array(symbols.length), new Float32Array(symbols.length)];
  for (const candidate of candidates) {
    for (const { line = 0, name, depth, confidence } of candidate.mentions) {
      // The trace may come from another version of the code, so the function name takes precedence over the line.
      const sameName = candidate.document.units.flatMap(({ declaration }, unit) =>
        declaration && declaration.name === name ? [{ unit, distance: Math.abs(declaration.line - line) }] : [],
      );
      const nearest = sameName.sort((a, b) => a.distance - b.distance)[0];
      const symbolIndex = nearest
        ? candidate.firstSymbolIndex + nearest.unit
        : line
          ? getSymbolIndexAtLine(candidate, line)
          : undefined;
      if (symbolIndex === undefined) continue;
      maximizeRow(locationMention, symbolIndex, confidence);
      if (depth !== undefined) maximizeRow(frameProximity, symbolIndex, confidence / (1 + depth));
    }
  }
  return { locationMention, frameProximity };
}

/** Scores the lines, outside comments, that hold one of the query's literals. */
function computeLiteralFeatures({ candidates, symbols }: RerankInput): Features {
  const createVector = () => new Float32Array(symbols.length);
  const [literalPhrase, literalIdentifier] = [createVector(), createVector()];
  const [literalInString, requestedPhrase] = [createVector(), createVector()];
  for (const candidate of candidates) {
    const scoredKeys = new Set<string>();
    for (const { line, literal, isQuoted, fileCount, requestScore } of candidate.literalMatches) {
      const [symbolIndex, score] = [getSymbolIndexAtLine(candidate, line), 1 / Math.sqrt(fileCount)];
      if (symbolIndex === undefined || candidate.document.isComment[line]) continue;
      if (isQuoted) maximizeRow(literalInString, symbolIndex, score);
      maximizeRow(requestedPhrase, symbolIndex, requestScore);
      const key = `${symbolIndex} ${literal.pattern.source}`;
      if (!scoredKeys.has(key)) addToRow(literal.isIdentifier ? literalIdentifier : literalPhrase, symbolIndex, score);
      scoredKeys.add(key);
    }
  }
  return {
    ...mapFeatures({ literalPhrase, literalIdentifier, literalInString }, (vector) => vector.map(Math.log1p)),
    requestedPhrase,
  };
}

/** Scores each symbol's best line of code, and its signature line, by the salient terms on them. */
function computeLineFeatures({ query, idfs, candidates, symbols }: RerankInput): Features {
  const [bestLine, signatureLine] = [new Float32Array(symbols.length), new Float32Array(symbols.length)];
  const weights = query.terms.map(({ salience }, id) => salience * (idfs[id] ?? 0));
  for (const candidate of candidates) {
    const { ids, lines } = candidate.matches.terms;
    const lastLineById = new Uint32Array(weights.length);
    for (let hit = 0; hit < ids.length;) {
      const line = lines[hit] ?? 0;
      let score = 0;
      for (; lines[hit] === line; hit++) {
        const id = ids[hit] ?? 0;
        if (lastLineById[id] !== line) score += weights[id] ?? 0;
        lastLineById[id] = line;
      }
      const symbolIndex = getSymbolIndexAtLine(candidate, line);
      if (symbolIndex === undefined || candidate.document.isComment[line]) continue;
      maximizeRow(symbols[symbolIndex]?.declaration?.line === line ? signatureLine : bestLine, symbolIndex, score);
    }
  }
  return mapFeatures({ bestLine, signatureLine }, normalizeByMax);
}

/** Computes how well each of `rerankInput.symbols` matches the query. */
export function computeSymbolFeatures(rerankInput: RerankInput): Features {
  const features = {
    ...computeTermFeatures(rerankInput),
    ...computeNameFeatures(rerankInput),
    ...computeStackFrameFeatures(rerankInput),
    ...computeLiteralFeatures(rerankInput),
    ...computeLineFeatures(rerankInput),
  };
  return { ...features, ...computeSymbolGraphFeatures(rerankInput, features) };
}
