/** One searchable text: its term counts by hash, and its unsigned 32-bit metadata fields. */
export interface IndexEntry {
  readonly counts: ReadonlyMap<number, number>;
  /** Field 0 is the length in terms and field 1 the text hash. The source defines the others. */
  readonly fields: readonly number[];
}

const HEADER_LENGTH = 3;
const COUNT_BITS = 8;
const MAX_TERM_COUNT = 2 ** COUNT_BITS - 1;

export const getPostingEntry = (posting: number) => posting >>> COUNT_BITS;
export const getPostingCount = (posting: number) => posting & MAX_TERM_COUNT;

/**
 * An immutable inverted index of a few hundred entries, in one array that needs no deserialization. Layout: header,
 * entry fields, sorted term hashes, posting offsets, postings. It contains no text.
 */
export class IndexSegment {
  readonly size: number;
  readonly fieldCount: number;
  readonly fields: Uint32Array;
  private readonly hashes: Uint32Array;
  private readonly postingOffsets: Uint32Array;
  private readonly postings: Uint32Array;
  private readonly data: Uint32Array;

  private constructor(data: Uint32Array) {
    this.data = data;
    const [size = 0, fieldCount = 0, termCount = 0] = data;
    const hashesOffset = HEADER_LENGTH + size * fieldCount;
    this.size = size;
    this.fieldCount = fieldCount;
    this.fields = data.subarray(HEADER_LENGTH, hashesOffset);
    this.hashes = data.subarray(hashesOffset, hashesOffset + termCount);
    this.postingOffsets = data.subarray(hashesOffset + termCount, hashesOffset + 2 * termCount + 1);
    this.postings = data.subarray(hashesOffset + 2 * termCount + 1);
  }

  static fromEntries(entries: Iterable<IndexEntry>): IndexSegment {
    const postingLists = new Map<number, number[]>();
    const fields: number[] = [];
    let [size, postingCount] = [0, 0];
    for (const entry of entries) {
      fields.push(...entry.fields);
      for (const [hash, count] of entry.counts) {
        const posting = (size << COUNT_BITS) | Math.min(count, MAX_TERM_COUNT);
        const postingList = postingLists.get(hash);
        if (postingList) postingList.push(posting);
        else postingLists.set(hash, [posting]);
      }
      postingCount += entry.counts.size;
      size++;
    }
    const data = new Uint32Array(HEADER_LENGTH + fields.length + 2 * postingLists.size + 1 + postingCount);
    data.set([size, size && fields.length / size, postingLists.size]);
    const segment = new IndexSegment(data);
    segment.fields.set(fields);
    segment.hashes.set([...postingLists.keys()]);
    let end = 0;
    segment.hashes.sort().forEach((hash, termIndex) => {
      for (const posting of postingLists.get(hash) ?? []) segment.postings[end++] = posting;
      segment.postingOffsets[termIndex + 1] = end;
    });
    return segment;
  }

  static fromBytes(bytes: Uint8Array): IndexSegment {
    const aligned = bytes.byteOffset % 4 === 0 ? bytes : bytes.slice();
    return new IndexSegment(new Uint32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4));
  }

  get bytes(): Uint8Array {
    return new Uint8Array(this.data.buffer, this.data.byteOffset, this.data.byteLength);
  }

  /**
   * Returns the postings of the term `hash`, in entry order. Decode each with `getPostingEntry` and `getPostingCount`.
   */
  getPostings(hash: number): Uint32Array | undefined {
    let [low, high] = [0, this.hashes.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.hashes[middle] ?? 0) < hash) low = middle + 1;
      else high = middle;
    }
    return this.hashes[low] === hash
      ? this.postings.subarray(this.postingOffsets[low], this.postingOffsets[low + 1])
      : undefined;
  }

  /** Reconstructs the entries, so that one can be replaced without tokenizing the others again. */
  toEntries(): IndexEntry[] {
    const entries = Array.from({ length: this.size }, (_, entry) => ({
      counts: new Map<number, number>(),
      fields: [...this.fields.subarray(entry * this.fieldCount, (entry + 1) * this.fieldCount)],
    }));
    this.hashes.forEach((hash, termIndex) => {
      for (
        let index = this.postingOffsets[termIndex] ?? 0;
        index < (this.postingOffsets[termIndex + 1] ?? 0);
        index++
      ) {
        const posting = this.postings[index] ?? 0;
        entries[getPostingEntry(posting)]?.counts.set(hash, getPostingCount(posting));
      }
    });
    return entries;
  }
}
