import { SourceLoader } from '../source-loader.ts';
import type { AstNode } from '../syntax-tree.ts';
import type { AbstractValues, LazyValues } from './values.ts';

const MAX_DEPTH = 200;
const MAX_STEPS = 20_000;

/** The state of one query: loaded files, memoized results, and the depth and step limits that guarantee termination. */
export class NameResolver extends SourceLoader {
  /** If false, the subtypes of a type outside the tests are not searched for in tests. */
  includesTestSubtypes = true;
  /** Set when a search for subtypes has left out test files. */
  hasSkippedTests = false;
  /** The amount of source that searches for subtypes may still parse. It is negative once they have left out a file. */
  remainingSubtypeCharacters = Infinity;
  private readonly resultCaches = new Map<string, Map<unknown, readonly unknown[]>>();
  private readonly activeKeys = new Map<string, Set<unknown>>();
  private depth = 0;
  private stepCount = 0;

  /**
   * Runs `compute`, memoized by `kind` and `key` if `isCacheable`. Returns [] on a cycle, or beyond `MAX_DEPTH` or
   * `MAX_STEPS`.
   */
  runStep<T>(
    kind: string,
    key: AstNode | LazyValues | string,
    isCacheable: boolean,
    compute: () => readonly T[],
  ): readonly T[] {
    const cache = this.resultCaches.getOrInsertComputed(kind, () => new Map());
    const activeKeys = this.activeKeys.getOrInsertComputed(kind, () => new Set());
    if (isCacheable && cache.has(key)) return cache.get(key) as readonly T[];
    if (this.depth === 0) this.stepCount = 0;
    if (activeKeys.has(key) || this.depth > MAX_DEPTH || ++this.stepCount > MAX_STEPS) return [];
    activeKeys.add(key);
    this.depth++;
    try {
      const results = compute();
      if (isCacheable && this.stepCount <= MAX_STEPS) cache.set(key, results);
      return results;
    } finally {
      this.depth--;
      activeKeys.delete(key);
    }
  }

  /** Computes the elements or keys of a collection. They can depend on themselves, as in a recursive generator. */
  evaluateLazyValues(values: LazyValues | undefined): AbstractValues {
    return values ? this.runStep('lazy values', values, false, values) : [];
  }
}
