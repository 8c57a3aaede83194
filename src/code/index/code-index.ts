import { createCache, logDebugError, SerialQueue } from '../../platform/index.ts';
import { tokenizeText } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';
import type { ParseResult } from '../languages/parse-result.ts';
import { type HashedSource, readSource } from './content.ts';
import type { ContentCache } from './content-cache.ts';
import { LexicalPass } from './lexical-pass.ts';
import { parseRemainingFiles, parseRemainingInBackground } from './parse-remaining.ts';
import { getParseStore, type ParseStore } from './parse-store.ts';
import type { TreeFile } from './snapshot.ts';
import { type BagSummary, type Postings, summarizeBag } from './term-bag.ts';
import { TermIndex } from './term-index.ts';
import { getWorkingTree, type IndexOptions, type WorkingTree } from './working-tree.ts';

export type { IndexOptions, Postings };

export interface IndexedFile extends BagSummary {
  readonly path: string;
  readonly size: number;
  /** The content hash. It may be empty if `searchable` is false. */
  readonly hash: string;
  /** False for binary files, files over `MAX_TEXT_BYTES`, credential files and symbolic links. */
  readonly searchable: boolean;
}

/**
 * An immutable snapshot of a base's files. The index and each `IndexedFile` keep their identity until the files change,
 * so they can be `WeakMap` keys.
 */
export interface CodeIndex {
  readonly base: Base;
  readonly root: string;
  /** All files that are not ignored, sorted by path. */
  readonly files: ReadonlyMap<string, IndexedFile>;
  readonly searchable: readonly IndexedFile[];
  /** Returns the postings of each term, with indexes into `searchable`. A call scans recent files, so batch `terms`. */
  findPostings(terms: readonly string[]): Postings[];
  /** Returns the searchable files that contain `identifier` as a whole word. It may include false positives. */
  findFilesMentioning(identifier: string): string[];
  /** Returns undefined if the file is not searchable. */
  readText(path: string): string | undefined;
  /** Returns undefined if the file is not searchable, is minified, or is in an unsupported language. */
  getParseResult(path: string): Promise<ParseResult | undefined>;
  /** Parses `text`, which need not be on disk. `path` determines the language. */
  parseText(path: string, text: string): Promise<ParseResult | undefined>;
}

/** The time without a call after which a server starts parsing the remaining files. */
const IDLE_DELAY_MS = 1000;
const MAX_CACHED_TEXT_CHARACTERS = 8 * 2 ** 20;

function createIndexedFile({ path, size, hash }: TreeFile, summary: BagSummary | undefined): IndexedFile {
  return { path, size, hash, searchable: !!summary, length: summary?.length ?? 0, minified: !!summary?.minified };
}

/** Keeps one work tree's index up to date. */
class Indexer {
  private readonly cache: ContentCache;
  private readonly lexicalPass: LexicalPass;
  private readonly parseStore: ParseStore;
  private readonly sourceCache = createCache<HashedSource>({
    maxSize: MAX_CACHED_TEXT_CHARACTERS,
    // Capped, because the cache does not store an entry larger than `maxSize`.
    getSize: ({ text }) => Math.min(text.length, MAX_CACHED_TEXT_CHARACTERS),
  });
  private readonly indexedFiles = new WeakMap<TreeFile, IndexedFile>();
  private readonly termIndex: TermIndex;
  private latest: { version: number; index: CodeIndex } | undefined;

  private readonly backgroundQueue = new SerialQueue();
  private idleTimer: NodeJS.Timeout | undefined;
  private fullyParsedIndex: CodeIndex | undefined;
  private readonly tree: WorkingTree;
  private readonly options: IndexOptions;

  constructor(tree: WorkingTree, options: IndexOptions) {
    this.tree = tree;
    this.options = options;
    this.parseStore = getParseStore(tree.base.cacheDir);
    this.cache = this.parseStore.cache;
    this.lexicalPass = new LexicalPass(tree.base.root, this.cache);
    this.termIndex = new TermIndex(this.cache, this.lexicalPass, tree.base.id);
  }

  async open(): Promise<CodeIndex> {
    const index = await this.tree.withFreshFiles(async () => {
      const { version } = this.tree;
      if (this.latest?.version !== version)
        this.latest = { version, index: this.createIndex(await this.updateFiles()) };
      return this.latest.index;
    });
    this.tree.scheduleWatch();
    if (this.options.longLived && index !== this.fullyParsedIndex) {
      clearTimeout(this.idleTimer);
      this.idleTimer = setTimeout(
        () => this.backgroundQueue.run(() => this.parseWhenIdle(index)).catch(logDebugError),
        IDLE_DELAY_MS,
      ).unref();
    }
    return index;
  }

  /** Indexes and parses every file. `parsed` counts the contents that had no cached parse result. */
  async build(
    onProgress: (completedCount: number, totalCount: number) => void,
  ): Promise<{ index: CodeIndex; parsed: number }> {
    const index = await this.open();
    this.fullyParsedIndex = index;
    this.termIndex.locateTerms(index.searchable);
    this.flushWrites();
    return { index, parsed: await parseRemainingFiles(index.base, index.searchable, this.cache, onProgress) };
  }

  private async parseWhenIdle(index: CodeIndex): Promise<void> {
    if (index === this.fullyParsedIndex || index !== this.latest?.index) return;
    this.fullyParsedIndex = index;
    this.parseStore.writer.flush();
    await parseRemainingInBackground(index.base, index.searchable, this.cache);
  }

  /** Runs the pending debounced cache writes immediately. */
  flushWrites(): void {
    for (const { writer } of [this.termIndex, this.lexicalPass, this.parseStore]) writer.flush();
    this.tree.snapshotWriter.flush();
  }

  private async updateFiles(): Promise<IndexedFile[]> {
    const files = this.tree.listSortedFiles();
    const [changed, indexedFiles] = [[] as TreeFile[], this.indexedFiles];
    for (const file of files) {
      if (indexedFiles.has(file)) continue;
      const summary = this.termIndex.summarizeFile(file);
      if (summary) indexedFiles.set(file, createIndexedFile(file, summary));
      else changed.push(file);
    }
    const unhashed = changed.filter(({ hash }) => !hash);
    const bags = await this.lexicalPass.loadTermBags(changed);
    if (unhashed.some(({ hash }) => hash)) this.tree.snapshotWriter.schedule();
    for (const file of changed) {
      const bag = bags.get(file);
      const indexedFile = createIndexedFile(file, bag && summarizeBag(bag));
      indexedFiles.set(file, indexedFile);
      if (bag) this.termIndex.addBag(indexedFile, bag);
    }
    return files.map((file) => indexedFiles.get(file) as IndexedFile);
  }

  private loadSource({ path, hash }: IndexedFile): HashedSource | undefined {
    const source = this.sourceCache.get(hash) ?? readSource(`${this.tree.base.root}/${path}`);
    if (source) this.sourceCache.set(source.hash, source);
    return source;
  }

  private createIndex(indexedFiles: readonly IndexedFile[]): CodeIndex {
    const { base } = this.tree;
    const files = new Map<string, IndexedFile>();
    for (const file of indexedFiles) files.set(file.path, file);
    const searchable = indexedFiles.filter((file) => file.searchable);
    const findPostings = (terms: readonly string[]) => this.termIndex.findPostings(searchable, terms);
    return {
      base,
      root: base.root,
      files,
      searchable,
      findPostings,
      findFilesMentioning(identifier) {
        const postingLists = findPostings(tokenizeText(identifier).slice(-1));
        const matchingFiles = postingLists[0]?.files.flatMap((position) => searchable[position] ?? []) ?? searchable;
        return matchingFiles.map(({ path }) => path);
      },
      readText: (path) => {
        const file = files.get(path);
        return file?.searchable ? this.loadSource(file)?.text : undefined;
      },
      getParseResult: async (path) => {
        const file = files.get(path);
        return file?.searchable && !file.minified
          ? this.parseStore.getOrParse(path, file.hash, () => this.loadSource(file))
          : undefined;
      },
      parseText: (path, text) => this.parseStore.parseText(path, text),
    };
  }
}

const indexers = new WeakMap<WorkingTree, Indexer>();

export function getIndexer(base: Base, options: IndexOptions): Indexer {
  const tree = getWorkingTree(base, options);
  return indexers.getOrInsertComputed(tree, () => new Indexer(tree, options));
}

/** Returns the index of `base`, refreshed against the file system. */
export async function openCodeIndex(base: Base, options: IndexOptions): Promise<CodeIndex> {
  return getIndexer(base, options).open();
}
