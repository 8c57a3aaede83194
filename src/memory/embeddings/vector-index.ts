import type { RecallCorpus } from '../recall/corpus.ts';
import type { RecallSource } from '../recall/source.ts';
import type { EmbeddingEncoder } from './encoder.ts';
import { computeNormalizedSimilarity, type EmbeddingModel, type EmbeddingVector } from './model.ts';

/** The vectors of one source's texts, stored in its `SegmentCache` and cached in memory. */
export class VectorIndex {
  private vectorsByKey = new Map<number, EmbeddingVector>();
  private corpus: RecallCorpus | undefined;
  private keys: number[] = [];
  private pendingEncoding: Promise<void> | undefined;
  private readonly model: EmbeddingModel;
  private readonly encoder: EmbeddingEncoder;

  constructor(model: EmbeddingModel, encoder: EmbeddingEncoder) {
    this.model = model;
    this.encoder = encoder;
  }

  /** Drops the vectors of removed texts from memory, and returns the entries that have no vector. */
  private refreshAndListMissing({ corpus, cache }: RecallSource): number[] {
    if (corpus !== this.corpus) {
      [this.corpus, this.keys] = [corpus, corpus.getTextKeys()];
      const retainedVectors = new Map<number, EmbeddingVector>();
      for (const key of this.keys) {
        const vector = this.vectorsByKey.get(key) ?? cache.getVector(key, this.model.hash);
        if (vector) retainedVectors.set(key, vector);
      }
      this.vectorsByKey = retainedVectors;
    }
    return this.keys.flatMap((key, entry) => (this.vectorsByKey.has(key) ? [] : entry));
  }

  private async encodeAll(
    source: RecallSource,
    onProgress?: (completedCount: number, total: number) => void,
  ): Promise<void> {
    // Newest first, because recent texts are queried most.
    const [entries, { keys }] = [this.refreshAndListMissing(source).reverse(), this];
    for (const [completedCount, entry] of entries.entries()) {
      const [key = 0, text] = [keys[entry], source.load(entry)?.text];
      if (text === undefined || this.vectorsByKey.has(key)) continue;
      const vector = source.cache.getVector(key, this.model.hash) ?? (await this.encoder.encode(text));
      this.vectorsByKey.set(key, vector);
      // The text may have been forgotten during encoding; its vector must then not be stored.
      source.cache.database.transaction(
        () => source.load(entry) && source.cache.saveVector(key, this.model.hash, vector),
      );
      onProgress?.(completedCount + 1, entries.length);
    }
  }

  encodeMissing(source: RecallSource, onProgress?: (completedCount: number, total: number) => void): Promise<void> {
    this.pendingEncoding ??= this.encodeAll(source, onProgress).finally(() => {
      this.pendingEncoding = undefined;
    });
    return this.pendingEncoding;
  }

  /** Returns each entry's similarity to `query`, from 0 to 1. An entry without a vector scores 0. */
  computeSimilarities(source: RecallSource, query: EmbeddingVector): Float32Array {
    this.refreshAndListMissing(source);
    return Float32Array.from(this.keys, (key) =>
      computeNormalizedSimilarity(query, this.vectorsByKey.get(key), this.model),
    );
  }
}
