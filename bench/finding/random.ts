/** Returns a generator of reproducible numbers from 0 (inclusive) to 1 (exclusive). `seed` is a positive integer. */
export function createRandom(seed: number): () => number {
  const MODULUS = 2 ** 31 - 1;
  let state = (seed * 7919 ** 2) % MODULUS;
  return () => {
    state = (state * 48_271) % MODULUS;
    return state / MODULUS;
  };
}

export function shuffle<Item>(items: readonly Item[], random: () => number): Item[] {
  return items
    .map((item) => ({ item, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}
