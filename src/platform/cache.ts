import { LRUCache } from 'lru-cache';

/**
 * Creates a bounded cache that evicts the least recently used entries.
 * `limit` is either a number of entries, or a total size in the unit that `getSize` returns. An entry larger than
 * `maxSize` is not stored.
 */
export function createCache<Value extends {}>(
  limit: number | { maxSize: number; getSize(value: Value): number },
): LRUCache<string, Value> {
  if (typeof limit === 'number') {
    // `max` would preallocate arrays of that length at start-up.
    return new LRUCache({ maxSize: limit, sizeCalculation: () => 1 });
  }
  return new LRUCache({
    maxSize: limit.maxSize,
    sizeCalculation: (value) => Math.max(1, Math.ceil(limit.getSize(value))),
  });
}

/**
 * Caches the results of `compute` for at most `maxEntries` keys, including the `maxEntries / 2` most recently used. It
 * keeps two generations of plain maps, because a tokenizer calls it for each word and an LRU list doubles that cost.
 */
export function memoize<Value extends {}>(maxEntries: number, compute: (key: string) => Value): (key: string) => Value {
  let [recent, older] = [new Map<string, Value>(), new Map<string, Value>()];
  return (key) => {
    let value = recent.get(key);
    if (value === undefined) {
      // V8 stores a substring of 13 or more characters as a view, which would retain the whole text it came from.
      // Slicing a concatenation copies it.
      const ownKey = key.length < 13 ? key : ` ${key}`.slice(1);
      value = older.get(key) ?? compute(ownKey);
      if (recent.size >= maxEntries / 2) [recent, older] = [new Map(), recent];
      recent.set(ownKey, value);
    }
    return value;
  };
}

/** Caches the result of `compute` for each key object, until that object is garbage-collected. */
export function memoizeWeak<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const cache = new WeakMap<Key, Value>();
  // `get` is inlined by V8, and `getOrInsertComputed` is not.
  return (key) => cache.get(key) ?? cache.getOrInsertComputed(key, compute);
}
