import { createCache } from '../../platform/index.ts';
import { parseSource } from '../languages/parse.ts';
import type { ParseResult } from '../languages/parse-result.ts';
import { detectLanguage } from '../languages/registry.ts';
import { type HashedSource, hashContent } from './content.ts';
import { type CachedParseResult, ContentCache, type ParseKey } from './content-cache.ts';
import { isConfigFile, isCredentialFile, maskEmbeddedSecrets } from './credentials.ts';
import { DebouncedWriter } from './debounced-writer.ts';

const MAX_CACHED_JSON_BYTES = 6 * 2 ** 20;
const SAVE_DELAY_MS = 200;

/** Parses on demand and caches by content hash: recent results in memory, and all results in the `ContentCache`. */
class ParseStore {
  private readonly memoryCache = createCache<{ parseResult: CachedParseResult; jsonLength: number }>({
    maxSize: MAX_CACHED_JSON_BYTES,
    // Capped, because the cache does not store an entry larger than `maxSize`.
    getSize: ({ jsonLength }) => Math.min(jsonLength, MAX_CACHED_JSON_BYTES),
  });
  private readonly unsaved: (ParseKey & { json: string })[] = [];
  readonly writer = new DebouncedWriter(SAVE_DELAY_MS, () => this.cache.saveParseResults(this.unsaved.splice(0)));
  readonly cache: ContentCache;

  constructor(cache: ContentCache) {
    this.cache = cache;
  }

  /** `loadSource` is called only if no result is cached for `hash`, or if `path` has no extension. */
  async getOrParse(
    path: string,
    hash: string,
    loadSource: () => HashedSource | undefined,
  ): Promise<ParseResult | undefined> {
    const language = detectLanguage(path, () => loadSource()?.text);
    if (!language) return undefined;
    const cached = this.getCached({ hash, language });
    if (cached !== undefined) return cached ?? undefined;
    const source = loadSource();
    if (!source) return undefined;
    const parseResult = await parseSource(path, source.text);
    const json = JSON.stringify(parseResult ?? null);
    // The file may have changed since `hash` was computed, so the cache key is the hash of the text that was parsed.
    this.memoryCache.set(source.hash + language, { parseResult: parseResult ?? null, jsonLength: json.length });
    this.unsaved.push({ hash: source.hash, language, json });
    this.writer.schedule();
    return parseResult;
  }

  /** Parses `text`, which need not be on disk. Returns undefined if `path` is a credential file. */
  async parseText(path: string, text: string): Promise<ParseResult | undefined> {
    // Signatures include the values of constants, so parsing would copy secrets into the cache.
    if (isCredentialFile(path)) return undefined;
    const maskedText = maskEmbeddedSecrets(path, text);
    // Offsets in `maskedText` must apply to `text`.
    if (isConfigFile(path) && maskedText !== text) return undefined;
    const hash = hashContent(maskedText);
    return this.getOrParse(path, hash, () => ({ text: maskedText, hash }));
  }

  private getCached(key: ParseKey): CachedParseResult | undefined {
    const cached = this.memoryCache.get(key.hash + key.language);
    if (cached) return cached.parseResult;
    const json = this.cache.getParseResultJson(key);
    if (json === undefined) return undefined;
    const parseResult: CachedParseResult = JSON.parse(json);
    this.memoryCache.set(key.hash + key.language, { parseResult, jsonLength: json.length });
    return parseResult;
  }
}

export type { ParseStore };

const stores = new Map<string, ParseStore>();

export function getParseStore(cacheDir: string): ParseStore {
  return stores.getOrInsertComputed(cacheDir, () => new ParseStore(new ContentCache(cacheDir)));
}
