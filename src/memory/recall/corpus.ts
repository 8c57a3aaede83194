import { getPostingCount, getPostingEntry, type IndexSegment } from './segment.ts';

/** Several segments searched as one index, with consecutive entry numbers. */
export class RecallCorpus {
  readonly size: number;
  readonly averageLength: number;
  private readonly offsets: number[] = [];
  private readonly columns = new Map<number, Uint32Array>();
  private readonly segments: readonly IndexSegment[];

  constructor(segments: readonly IndexSegment[]) {
    this.segments = segments;
    let size = 0;
    for (const segment of segments) {
      this.offsets.push(size);
      size += segment.size;
    }
    this.size = size;
    let totalLength = 0;
    for (const length of this.lengths) totalLength += length;
    this.averageLength = Math.max(1, totalLength / Math.max(1, size));
  }

  get lengths(): Uint32Array {
    return this.getColumn(0);
  }

  /** Returns each entry's content key, which combines its text hash (field 1) and its length (field 0). */
  getTextKeys(): number[] {
    const { lengths } = this;
    return Array.from(this.getColumn(1), (hash, entry) => hash * 2 ** 16 + ((lengths[entry] ?? 0) % 2 ** 16));
  }

  /** Returns the value of `field` for every entry. */
  getColumn(field: number): Uint32Array {
    const cached = this.columns.get(field);
    if (cached) return cached;
    const column = new Uint32Array(this.size);
    let outputIndex = 0;
    for (const { fields, fieldCount } of this.segments) {
      for (let index = field; index < fields.length; index += fieldCount) column[outputIndex++] = fields[index] ?? 0;
    }
    this.columns.set(field, column);
    return column;
  }

  /** Returns the index of the segment that contains `entry`. */
  findSegmentIndex(entry: number): number {
    return this.offsets.findLastIndex((offset) => offset <= entry);
  }

  /** Returns the number of entries that contain the term `hash`. */
  getDocumentFrequency(hash: number): number {
    let entryCount = 0;
    for (const segment of this.segments) entryCount += segment.getPostings(hash)?.length ?? 0;
    return entryCount;
  }

  forEachPosting(hash: number, visit: (entry: number, count: number) => void): void {
    this.segments.forEach((segment, segmentIndex) => {
      const postings = segment.getPostings(hash);
      if (!postings) return;
      const offset = this.offsets[segmentIndex] ?? 0;
      for (let index = 0; index < postings.length; index++) {
        const posting = postings[index] ?? 0;
        visit(offset + getPostingEntry(posting), getPostingCount(posting));
      }
    });
  }
}
