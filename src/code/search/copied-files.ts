import type { CandidateFile } from './candidates.ts';
import { type FeatureVector, toFeatureVector } from './feature-vector.ts';

const MIN_COPY_DECLARATIONS = 3;

/**
 * Returns 1 for each likely port or bundled copy: a file with the same name and declarations as a candidate at a
 * shallower path, and a size within 10% of it.
 */
export function markCopiedFiles(candidates: readonly CandidateFile[]): FeatureVector {
  const outlines = candidates.map(({ document: { parseResult }, entry }) =>
    parseResult && parseResult.declarations.length >= MIN_COPY_DECLARATIONS
      ? [entry.segments.at(-1), ...parseResult.declarations.map(({ name }) => name)].join()
      : undefined,
  );
  return toFeatureVector(
    candidates,
    ({ entry: { segments, file } }, index) =>
      outlines[index] !== undefined &&
      candidates.some(
        ({ entry }, otherIndex) =>
          outlines[otherIndex] === outlines[index] &&
          entry.segments.length < segments.length &&
          Math.abs(entry.file.size / file.size - 1) < 0.1,
      ),
  );
}
