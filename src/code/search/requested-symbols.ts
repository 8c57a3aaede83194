import type { RerankInput } from './candidates.ts';
import { isCallable } from './document.ts';
import { type FeatureVector, toFeatureVector } from './feature-vector.ts';

const [SUBJECT_WORDS, SUBJECT_WEIGHT] = [2, 0.2];

/**
 * Scores the symbols that the query requests by name: 1 if the query is the qualified name, as in `Cache.get`; 0.7 if
 * it is a suffix of it; up to `SUBJECT_WEIGHT` for a function at the start of a short query, as in "joinPaths drops a
 * slash".
 */
export function scoreRequestedNames({ query, symbols }: RerankInput): FeatureVector {
  const requestedName = query.text.replace(/^[`#]+|[`()]+$/g, '').replace(/::|#|->/g, '.');
  const subject = query.lines[0]?.words.slice(0, SUBJECT_WORDS).findLast(({ terms }) => terms.length > 1)?.text;
  const requestedSuffix = `.${requestedName}`;
  return toFeatureVector(symbols, ({ declaration }) => {
    if (!declaration) return 0;
    if (declaration.qualifiedName !== requestedName && !declaration.qualifiedName.endsWith(requestedSuffix))
      return declaration.name === subject && isCallable(declaration) ? SUBJECT_WEIGHT * query.brevity : 0;
    return declaration.qualifiedName === requestedName && declaration.kind !== 'impl' ? 1 : 0.7;
  });
}
