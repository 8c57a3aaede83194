import { setTimeout as sleep } from 'node:timers/promises';
import type { SegmentCache } from '../recall/segment-cache.ts';
import type { RecallSource } from '../recall/source.ts';
import { EmbeddingEncoder } from './encoder.ts';
import { type EmbeddingModel, type EmbeddingVector, getModelDirectory, readInstalledModel } from './model.ts';
import { VectorIndex } from './vector-index.ts';

export type SimilarityBySource = ReadonlyMap<RecallSource, Float32Array>;

/** The per-process singleton that runs the installed model. */
export class EmbeddingService {
  private static instance: EmbeddingService | undefined;
  readonly encoder = new EmbeddingEncoder(getModelDirectory());
  private readonly vectorIndexes = new Map<SegmentCache, VectorIndex>();
  readonly model: EmbeddingModel;

  private constructor(model: EmbeddingModel) {
    this.model = model;
    // Triggers loading. If that fails, recall falls back to lexical search.
    this.encoder.encode('').catch(() => {});
  }

  /** Starts to load the installed model, if there is one. */
  static start(): EmbeddingService | undefined {
    const model = readInstalledModel();
    if (model?.hash === EmbeddingService.instance?.model.hash) return EmbeddingService.instance;
    EmbeddingService.instance?.encoder.close();
    EmbeddingService.instance = model && new EmbeddingService(model);
    return EmbeddingService.instance;
  }

  static get isLoaded(): boolean {
    return EmbeddingService.instance?.encoder.isLoaded === true;
  }

  getVectorIndex({ cache }: RecallSource): VectorIndex {
    const vectorIndex = this.vectorIndexes.get(cache) ?? new VectorIndex(this.model, this.encoder);
    this.vectorIndexes.set(cache, vectorIndex);
    return vectorIndex;
  }

  /** Waits up to `timeoutMs` for missing vectors. The remaining texts score 0 and are encoded in the background. */
  async computeSimilarities(
    query: string,
    sources: readonly RecallSource[],
    timeoutMs: number,
  ): Promise<SimilarityBySource> {
    const vectorsByQueryText = new Map<string, EmbeddingVector>();
    const queryVectors = new Map<RecallSource, EmbeddingVector>();
    for (const source of sources) {
      const text = source.rewriteQuery?.(query) ?? query;
      const vector = vectorsByQueryText.get(text) ?? (await this.encoder.encode(text));
      vectorsByQueryText.set(text, vector);
      queryVectors.set(source, vector);
    }
    const indexing = Promise.allSettled(sources.map((source) => this.getVectorIndex(source).encodeMissing(source)));
    await Promise.race([indexing, sleep(timeoutMs)]);
    return new Map(
      Array.from(queryVectors, ([source, vector]) => [
        source,
        this.getVectorIndex(source).computeSimilarities(source, vector),
      ]),
    );
  }
}
