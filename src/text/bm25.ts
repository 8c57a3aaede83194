// The components of Okapi BM25, shared by code search and recall.

/** Controls term-frequency saturation: a higher value lets repeated occurrences add more. */
const K1 = 1.2;

/** Returns the inverse document frequency, always positive, of a term in `documentFrequency` of `documentCount` documents. */
export function computeIdf(documentFrequency: number, documentCount: number): number {
  return Math.log(1 + (documentCount - documentFrequency + 0.5) / (documentFrequency + 0.5));
}

/** Returns the term count at which the term-frequency factor reaches half of its limit. */
function computeHalfSaturationCount(lengthRatio: number, lengthNormalization: number): number {
  return K1 * (1 - lengthNormalization + lengthNormalization * lengthRatio);
}

/**
 * Returns the term-frequency factor, from 0 to `K1 + 1`. One occurrence in a document of average length scores 1.
 * @param count The number of occurrences of the term in the document.
 * @param lengthRatio The document's length divided by the average length.
 * @param lengthNormalization BM25's `b`, from 0 (length is ignored) to 1.
 */
export function computeBm25Tf(count: number, lengthRatio: number, lengthNormalization = 0.75): number {
  return (count * (K1 + 1)) / (count + computeHalfSaturationCount(lengthRatio, lengthNormalization));
}

/** `computeBm25Tf` without the constant factor `K1 + 1`, so the result is from 0 to 1. */
export function computeNormalizedBm25Tf(count: number, lengthRatio: number, lengthNormalization: number): number {
  return count / (count + computeHalfSaturationCount(lengthRatio, lengthNormalization));
}
