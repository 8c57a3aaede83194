// A term bag is an Int32Array: a header (kind, term count, distinct term count), the hash of each distinct term, then
// one byte per term for its frequency.

/** Increment when the layout, the hash function or the tokenizer changes. */
export const BAG_VERSION = 2;

export type TermBag = Int32Array;

export const BagKind = { source: 0, minified: 1, unsearchable: 2 } as const;
const HEADER_LENGTH = 3;
export const MAX_TERM_FREQUENCY = 255;

export interface BagSummary {
  /** The number of terms, including repeats. */
  readonly length: number;
  /** True if the average line length indicates minified or generated text. */
  readonly minified: boolean;
}

/** Returns undefined for the bag of a file that is not searchable. */
export function summarizeBag(bag: TermBag): BagSummary | undefined {
  return bag[0] === BagKind.unsearchable ? undefined : { length: bag[1] ?? 0, minified: bag[0] === BagKind.minified };
}

const getFrequency = (bag: TermBag, position: number) =>
  ((bag[HEADER_LENGTH + (bag[2] ?? 0) + (position >> 2)] ?? 0) >>> ((position & 3) * 8)) & MAX_TERM_FREQUENCY;

export function forEachBagTerm(bag: TermBag, visitTerm: (hash: number, frequency: number) => void): void {
  const distinctCount = bag[2] ?? 0;
  for (let position = 0; position < distinctCount; position++)
    visitTerm(bag[HEADER_LENGTH + position] ?? 0, getFrequency(bag, position));
}

export function packBag(kind: number, termCount: number, hashes: Int32Array, counts: Uint8Array): TermBag {
  const end = HEADER_LENGTH + hashes.length;
  const bag = new Int32Array(end + Math.ceil(counts.length / 4));
  bag.set([kind, termCount, hashes.length]);
  bag.set(hashes, HEADER_LENGTH);
  for (let index = 0; index < counts.length; index++) {
    const wordIndex = end + (index >> 2);
    bag[wordIndex] = (bag[wordIndex] ?? 0) | ((counts[index] ?? 0) << ((index & 3) * 8));
  }
  return bag;
}

/** FNV-1a. */
export function hashTerm(term: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let index = 0; index < term.length; index++) hash = Math.imul(hash ^ term.charCodeAt(index), 0x01000193);
  return hash;
}

export interface Postings {
  /** Indexes into the list of files, in ascending order. */
  readonly files: number[];
  /** The term's frequency in each of `files`, capped at `MAX_TERM_FREQUENCY`. */
  readonly counts: number[];
}

const PREFILTER_SHIFT = 16;

function collectPostings(
  bag: TermBag,
  fileIndex: number,
  prefilter: Uint8Array,
  postingsByHash: Map<number, Postings>,
): void {
  const end = HEADER_LENGTH + (bag[2] ?? 0);
  for (let index = HEADER_LENGTH; index < end; index++) {
    const hash = bag[index] ?? 0;
    if (prefilter[hash >>> PREFILTER_SHIFT] === 0) continue;
    const postings = postingsByHash.get(hash);
    if (!postings) continue;
    postings.files.push(fileIndex);
    postings.counts.push(getFrequency(bag, index - HEADER_LENGTH));
  }
}

export function findPostings(bags: readonly TermBag[], terms: readonly string[]): Postings[] {
  const prefilter = new Uint8Array(2 ** (32 - PREFILTER_SHIFT));
  const postingsByHash = new Map<number, Postings>();
  const result = terms.map((term) => {
    const hash = hashTerm(term);
    prefilter[hash >>> PREFILTER_SHIFT] = 1;
    return postingsByHash.getOrInsert(hash, { files: [], counts: [] });
  });
  if (terms.length > 0)
    for (const [fileIndex, bag] of bags.entries()) collectPostings(bag, fileIndex, prefilter, postingsByHash);
  return result;
}
