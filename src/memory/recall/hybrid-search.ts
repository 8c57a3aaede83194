import { ignoreErrorsAsync } from '../../platform/index.ts';
import { EmbeddingService } from '../embeddings/service.ts';
import { type RecallOptions, type RecallResult, searchSources } from './router.ts';

/** Enough to encode the few texts written since the last query. */
const DEFAULT_TIMEOUT_MS = 50;
const MAX_TIMEOUT_MS = 3000;

/**
 * Searches lexically, and also semantically if the model is loaded. It waits for the model only if there are no hits.
 */
export async function searchWithEmbeddings(
  text: string,
  options: RecallOptions,
  longLived: boolean,
): Promise<RecallResult> {
  const allSources = [...options.sources, ...(options.otherBaseSources ?? [])];
  const runSemanticSearch = async (timeoutMs: number) => {
    const similarities = await ignoreErrorsAsync(() =>
      EmbeddingService.start()?.computeSimilarities(text, allSources, timeoutMs),
    );
    return similarities && searchSources(text, { ...options, similarities });
  };
  if (longLived && allSources.length > 0) await ignoreErrorsAsync(EmbeddingService.start);
  const result =
    (EmbeddingService.isLoaded && (await runSemanticSearch(DEFAULT_TIMEOUT_MS))) || searchSources(text, options);
  return (result.hits.length === 0 && allSources.length > 0 && (await runSemanticSearch(MAX_TIMEOUT_MS))) || result;
}
