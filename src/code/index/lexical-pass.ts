import { availableParallelism } from 'node:os';
import { shouldYield, yieldToEventLoop } from '../../platform/index.ts';
import { hashContent, MAX_TEXT_BYTES, readIntoSharedBuffer } from './content.ts';
import type { ContentCache } from './content-cache.ts';
import { isCredentialFile } from './credentials.ts';
import { DebouncedWriter } from './debounced-writer.ts';
import { type LexedFile, lexQueuedFiles } from './lex-files.ts';
import type { TreeFile } from './snapshot.ts';
import type { TermBag } from './term-bag.ts';
import { runLexWorker } from './threads.ts';

const SAVE_DELAY_MS = 500;
/** The input size that justifies one more worker. Each worker has to build its own word cache. */
const BYTES_PER_THREAD = 16 * 2 ** 20;
const MAX_WORKERS = 3;
/** Skipped without being read. Other binary files are detected by their content. */
const BINARY_EXTENSION =
  /\.(png|jpe?g|gif|webp|avif|ico|pdf|zip|gz|xz|bz2|7z|jar|woff2?|ttf|otf|eot|mp[34]|mov|webm|wav|mo|pyc|wasm|exe|dll|so|dylib)$/i;

const isTextCandidate = ({ path, size, isLink }: TreeFile) =>
  !isLink && size <= MAX_TEXT_BYTES && !BINARY_EXTENSION.test(path) && !isCredentialFile(path);

/** Loads the term bag of each file. Only content that is missing from the cache is lexed. */
export class LexicalPass {
  private readonly unsaved = new Map<string, TermBag>();
  readonly writer = new DebouncedWriter(SAVE_DELAY_MS, () => {
    this.cache.saveBags(this.unsaved);
    this.unsaved.clear();
  });
  private readonly root: string;
  private readonly cache: ContentCache;

  constructor(root: string, cache: ContentCache) {
    this.root = root;
    this.cache = cache;
  }

  /** Also sets each file's `hash`. The result omits the files that fail `isTextCandidate` or are unreadable. */
  async loadTermBags(files: readonly TreeFile[]): Promise<Map<TreeFile, TermBag>> {
    const candidates = files.filter(isTextCandidate);
    // If the cache is empty, hashing first would only read each file twice.
    if (this.cache.hasBags()) {
      for (const file of candidates) {
        if (file.hash) continue;
        if (shouldYield()) await yieldToEventLoop();
        const bytes = readIntoSharedBuffer(`${this.root}/${file.path}`);
        if (bytes) file.hash = hashContent(bytes);
      }
    }
    const cachedBags = this.cache.getBags(candidates.map(({ hash }) => hash).filter(Boolean));
    const bags = new Map<TreeFile, TermBag>();
    const uncachedFiles: TreeFile[] = [];
    for (const file of candidates) {
      const bag = cachedBags.get(file.hash) ?? this.unsaved.get(file.hash);
      if (bag) bags.set(file, bag);
      else uncachedFiles.push(file);
    }
    if (uncachedFiles.length === 0) return bags;
    for (const { pathIndex, hash, bag } of await this.lexFiles(uncachedFiles)) {
      const file = uncachedFiles[pathIndex] as TreeFile;
      file.hash = hash;
      bags.set(file, this.unsaved.getOrInsert(hash, bag));
    }
    this.writer.schedule();
    return bags;
  }

  /** Returns the bag of each of `files`, which `loadTermBags` has seen. An uncached file that has changed has no terms. */
  reloadTermBags(files: readonly { readonly path: string; readonly hash: string }[]): TermBag[] {
    const bags = this.cache.getBags(files.map(({ hash }) => hash));
    const paths = files.filter(({ hash }) => !bags.has(hash) && !this.unsaved.has(hash)).map(({ path }) => path);
    if (paths.length > 0) {
      const request = { root: this.root, paths, nextPathIndex: new Int32Array(1) };
      for (const { hash, bag } of lexQueuedFiles(request)) this.unsaved.set(hash, bag);
      this.writer.schedule();
    }
    return files.map(({ hash }) => bags.get(hash) ?? this.unsaved.get(hash) ?? new Int32Array());
  }

  private async lexFiles(files: readonly TreeFile[]): Promise<LexedFile[]> {
    const paths = files.map(({ path }) => path);
    const request = { root: this.root, paths, nextPathIndex: new Int32Array(new SharedArrayBuffer(4)) };
    const threadCount = Math.floor(files.reduce((sum, { size }) => sum + size, 0) / BYTES_PER_THREAD);
    const lexedFiles: LexedFile[] = [];
    const workers = Array.from({ length: Math.min(threadCount, availableParallelism() - 1, MAX_WORKERS) }, () =>
      runLexWorker(request, (batch) => lexedFiles.push(...batch)),
    );
    const lexOnMainThread = async () => {
      for (const file of lexQueuedFiles(request)) {
        lexedFiles.push(file);
        if (shouldYield()) await yieldToEventLoop();
      }
    };
    await Promise.all([...workers, lexOnMainThread()]);
    return lexedFiles;
  }
}
