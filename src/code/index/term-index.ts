// Finds postings in a work tree's segment, and by a scan of the term bags of the files that changed since it was built.
import type { ContentCache } from './content-cache.ts';
import { DebouncedWriter } from './debounced-writer.ts';
import type { LexicalPass } from './lexical-pass.ts';
import { type FileContent, FREQUENCY_BITS, PostingsSegment } from './postings-segment.ts';
import { type BagSummary, findPostings, MAX_TERM_FREQUENCY, type Postings, type TermBag } from './term-bag.ts';

/** Where the terms of a list of files are. A row is an index into that list. */
interface TermSources {
  /** By document of the segment: its row, or -1 if the file has changed or is gone. */
  readonly rowByDocument: Int32Array;
  readonly scannedRows: readonly number[];
  readonly scannedBags: readonly TermBag[];
}

/** The segment is rebuilt when both this number and this fraction of the files are scanned. */
const [MIN_SCANNED_FILES, MIN_SCANNED_RATIO] = [400, 0.05];
const SAVE_DELAY_MS = 3000;

function mergePostings(stored: Int32Array, scanned: Postings, { rowByDocument, scannedRows }: TermSources): Postings {
  const merged: Postings = { files: [], counts: [] };
  let scannedIndex = 0;
  const addScannedBefore = (endRow: number) => {
    for (; scannedIndex < scanned.files.length; scannedIndex++) {
      const row = scannedRows[scanned.files[scannedIndex] ?? 0] ?? 0;
      if (row >= endRow) return;
      merged.files.push(row);
      merged.counts.push(scanned.counts[scannedIndex] ?? 0);
    }
  };
  for (let index = 0; index < stored.length; index++) {
    const posting = stored[index] ?? 0;
    const row = rowByDocument[posting >>> FREQUENCY_BITS] ?? -1;
    if (row < 0) continue;
    addScannedBefore(row);
    merged.files.push(row);
    merged.counts.push(posting & MAX_TERM_FREQUENCY);
  }
  addScannedBefore(Infinity);
  return merged;
}

export class TermIndex {
  readonly writer = new DebouncedWriter(SAVE_DELAY_MS, () => this.rebuildSegment());
  private segment: PostingsSegment | undefined;
  private bags = new WeakMap<FileContent, TermBag>();
  private sourcesByFiles = new WeakMap<readonly FileContent[], TermSources>();
  private unsavedFiles: readonly FileContent[] = [];
  private readonly cache: ContentCache;
  private readonly lexicalPass: LexicalPass;
  private readonly treeId: string;

  constructor(cache: ContentCache, lexicalPass: LexicalPass, treeId: string) {
    this.cache = cache;
    this.lexicalPass = lexicalPass;
    this.treeId = treeId;
    this.segment = PostingsSegment.load(cache, treeId);
  }

  /** Returns undefined if `file` is not in the segment, so that its bag must be added. */
  summarizeFile(file: FileContent): BagSummary | undefined {
    return this.segment?.summarizeFile(file);
  }

  addBag(file: FileContent, bag: TermBag): void {
    this.bags.set(file, bag);
  }

  /** `files` are sorted by path, and are not modified afterwards. */
  findPostings(files: readonly FileContent[], terms: readonly string[]): Postings[] {
    const sources = this.locateTerms(files);
    const scanned = findPostings(sources.scannedBags, terms);
    if (!this.segment) return scanned;
    const postings: Postings[] = [];
    for (const [index, term] of terms.entries()) {
      const stored = this.segment.readPostings(term);
      if (!stored) {
        // Another process has replaced the segment, or the cache was deleted.
        this.setSegment(PostingsSegment.load(this.cache, this.treeId), term);
        return this.findPostings(files, terms);
      }
      postings.push(mergePostings(stored, scanned[index] as Postings, sources));
    }
    return postings;
  }

  /** Also schedules a rebuild of the segment if too many of `files` are outside it. */
  locateTerms(files: readonly FileContent[]): TermSources {
    return this.sourcesByFiles.getOrInsertComputed(files, () => {
      const rowByDocument = new Int32Array(this.segment?.documentCount ?? 0).fill(-1);
      const scannedRows: number[] = [];
      files.forEach((file, row) => {
        const document = this.segment?.findDocument(file);
        if (document === undefined) scannedRows.push(row);
        else rowByDocument[document] = row;
      });
      const isOutdated = scannedRows.length >= Math.max(MIN_SCANNED_FILES, MIN_SCANNED_RATIO * files.length);
      this.unsavedFiles = isOutdated ? files : [];
      if (isOutdated) this.writer.schedule();
      const scannedBags = this.loadBags(scannedRows.map((row) => files[row] as FileContent));
      return { rowByDocument, scannedRows, scannedBags };
    });
  }

  private loadBags(files: readonly FileContent[]): TermBag[] {
    const missingFiles = files.filter((file) => !this.bags.has(file));
    for (const [index, bag] of this.lexicalPass.reloadTermBags(missingFiles).entries())
      this.bags.set(missingFiles[index] as FileContent, bag);
    return files.map((file) => this.bags.get(file) as TermBag);
  }

  /** Uses `segment`, unless its postings of `probeTerm` are unreadable. */
  private setSegment(segment: PostingsSegment | undefined, probeTerm = ''): void {
    this.segment = segment?.readPostings(probeTerm) && segment;
    this.sourcesByFiles = new WeakMap();
  }

  private rebuildSegment(): void {
    const files = this.unsavedFiles;
    this.unsavedFiles = [];
    const segment = files.length > 0 && PostingsSegment.save(this.cache, this.treeId, files, this.loadBags(files));
    if (!segment) return;
    this.setSegment(segment);
    this.bags = new WeakMap();
  }
}
