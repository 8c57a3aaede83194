type ByFeatureName = Readonly<Record<string, unknown>>;

const validatedWeights = new WeakSet<ByFeatureName>();

/**
 * Throws unless `weights` and `features` have the same keys. A model's feature names don't depend on the query, so each
 * `weights` object is checked only until it has passed once. `isUnused` selects features that the model omits by design.
 */
export function assertWeightsMatchFeatures(
  weights: ByFeatureName,
  features: ByFeatureName,
  isUnused: (featureName: string) => boolean = () => false,
): void {
  if (validatedWeights.has(weights)) return;
  const unknownNames = Object.keys(weights).filter((name) => !Object.hasOwn(features, name));
  const unweightedNames = Object.keys(features).filter((name) => !Object.hasOwn(weights, name) && !isUnused(name));
  const problems = [
    ...unknownNames.map((name) => `weight "${name}" has no feature`),
    ...unweightedNames.map((name) => `feature "${name}" has no weight`),
  ];
  if (problems.length > 0) throw new Error(`Invalid ranking model: ${problems.join('; ')}. Refit the weights.`);
  validatedWeights.add(weights);
}
