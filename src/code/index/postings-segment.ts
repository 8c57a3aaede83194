// An immutable inverted index of a work tree's files. Its postings stay in the cache, where a query reads one bucket for
// each term. A bucket is a series of lists: a term's hash, the length of its list, then `document << 8 | frequency`.
import type { ContentCache } from './content-cache.ts';
import { type BagSummary, forEachBagTerm, hashTerm, summarizeBag, type TermBag } from './term-bag.ts';

export interface FileContent {
  readonly path: string;
  readonly hash: string;
}

/** The JSON form of a segment's documents, by column. */
interface Documents {
  readonly paths: readonly string[];
  readonly hashes: readonly string[];
  readonly lengths: readonly number[];
  readonly minified: readonly number[];
}

const BUCKET_BITS = 12;
export const FREQUENCY_BITS = 8;
const getBucket = (termHash: number) => termHash >>> (32 - BUCKET_BITS);

/** Returns the (term hash, posting) pairs of each bucket, in document order. */
function distributePostings(bags: readonly TermBag[]): Int32Array[] {
  const lengths = new Int32Array(2 ** BUCKET_BITS);
  const allocatePair = (bucket: number) => {
    const offset = lengths[bucket] ?? 0;
    lengths[bucket] = offset + 2;
    return offset;
  };
  for (const bag of bags) forEachBagTerm(bag, (termHash) => allocatePair(getBucket(termHash)));
  const buckets = Array.from(lengths, (length) => new Int32Array(length));
  lengths.fill(0);
  for (const [document, bag] of bags.entries())
    forEachBagTerm(bag, (termHash, frequency) => {
      const [pairs, offset] = [buckets[getBucket(termHash)] as Int32Array, allocatePair(getBucket(termHash))];
      pairs[offset] = termHash;
      pairs[offset + 1] = (document << FREQUENCY_BITS) | frequency;
    });
  return buckets;
}

function encodeBucket(pairs: Int32Array): Int32Array {
  const postingsByHash = new Map<number, number[]>();
  for (let offset = 0; offset < pairs.length; offset += 2)
    postingsByHash.getOrInsertComputed(pairs[offset] ?? 0, () => []).push(pairs[offset + 1] ?? 0);
  const bucket = new Int32Array(pairs.length / 2 + 2 * postingsByHash.size);
  let offset = 0;
  for (const [termHash, postings] of postingsByHash) {
    bucket[offset++] = termHash;
    bucket[offset++] = postings.length;
    bucket.set(postings, offset);
    offset += postings.length;
  }
  return bucket;
}

export class PostingsSegment {
  private readonly cache: ContentCache;
  private readonly id: number;
  private readonly documents: Documents;
  private readonly documentByPath = new Map<string, number>();
  private readonly minifiedDocuments: ReadonlySet<number>;

  private constructor(cache: ContentCache, id: number, documents: Documents) {
    this.cache = cache;
    this.id = id;
    this.documents = documents;
    this.minifiedDocuments = new Set(documents.minified);
    for (const path of documents.paths) this.documentByPath.set(path, this.documentByPath.size);
  }

  static load(cache: ContentCache, treeId: string): PostingsSegment | undefined {
    const row = cache.getSegment<Documents>(treeId);
    return row && new PostingsSegment(cache, row.id, row.documents);
  }

  /** Replaces the segment of `treeId`. `files` are sorted by path. Returns undefined if the cache is not writable. */
  static save(cache: ContentCache, treeId: string, files: readonly FileContent[], bags: readonly TermBag[]) {
    const summaries = bags.map(summarizeBag);
    const documents = {
      paths: files.map(({ path }) => path),
      hashes: files.map(({ hash }) => hash),
      lengths: summaries.map((summary) => summary?.length ?? 0),
      minified: [...summaries.keys()].filter((document) => summaries[document]?.minified),
    };
    const id = cache.replaceSegment(treeId, documents, distributePostings(bags).values().map(encodeBucket));
    return id === undefined ? undefined : new PostingsSegment(cache, id, documents);
  }

  get documentCount(): number {
    return this.documents.paths.length;
  }

  /** Returns undefined if the segment has no file with this path and content. */
  findDocument({ path, hash }: FileContent): number | undefined {
    const document = this.documentByPath.get(path);
    return document !== undefined && this.documents.hashes[document] === hash ? document : undefined;
  }

  summarizeFile(file: FileContent): BagSummary | undefined {
    const document = this.findDocument(file);
    if (document === undefined) return undefined;
    return { length: this.documents.lengths[document] ?? 0, minified: this.minifiedDocuments.has(document) };
  }

  /** Returns undefined if the cache no longer has this segment. */
  readPostings(term: string): Int32Array | undefined {
    const termHash = hashTerm(term);
    const bucket = this.cache.getBucket(this.id, getBucket(termHash));
    if (!bucket) return undefined;
    for (let offset = 0; offset < bucket.length; offset += 2 + Math.max(0, bucket[offset + 1] ?? 0))
      if (bucket[offset] === termHash) return bucket.subarray(offset + 2, offset + 2 + (bucket[offset + 1] ?? 0));
    return new Int32Array();
  }
}
