// Converts a file's bytes to a term bag. For speed, words are scanned and hashed as bytes. Only the first occurrence of
// a word is decoded and passed to text/tokenize.ts, which remains the single definition of a term.
import { analyseWord, decodeText, iterateWords, maskPrivateKeys } from '../../text/index.ts';
import { isSearchableText } from './content.ts';
import { BagKind, hashTerm, MAX_TERM_FREQUENCY, packBag, type TermBag } from './term-bag.ts';

const MINIFIED_LINE_LENGTH = 400;
const MIN_MINIFIED_BYTES = 4096;

const IS_WORD_BYTE = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte > 127 || /\w/.test(String.fromCharCode(byte))),
);

// A slot of the `words` hash table is [first hash, second hash, start index in `terms`, term count + 1].
const SLOT_SIZE = 4;
const INITIAL_SLOT_COUNT = 2 ** 14;
const MAX_SLOT_COUNT = 2 ** 21;

function copyIntoLarger<T extends Int32Array | Uint8Array>(array: T, larger: T): T {
  larger.set(array);
  return larger;
}

/** Caches the terms of every word that it scans. Use one instance per batch of files, then discard it. */
export class Lexer {
  private words = new Int32Array(INITIAL_SLOT_COUNT * SLOT_SIZE);
  private wordCount = 0;
  private terms = new Int32Array(INITIAL_SLOT_COUNT);
  private storedTermCount = 0;
  /**
   * State of the current file: its distinct term hashes, their counts, and a hash table that maps a term hash to its
   * index in those arrays plus one.
   */
  private hashes = new Int32Array(2 ** 11);
  private counts = new Uint8Array(2 ** 11);
  private termIndexTable = new Int32Array(2 ** 12);
  private distinctTermCount = 0;
  private termCount = 0;

  createTermBag(bytes: Buffer): TermBag {
    if (!isSearchableText(bytes)) return packBag(BagKind.unsearchable, 0, new Int32Array(), new Uint8Array());
    const lineCount = this.scan(
      bytes.includes('PRIVATE KEY') ? Buffer.from(maskPrivateKeys(decodeText(bytes))) : bytes,
    );
    const isMinified = bytes.length > MIN_MINIFIED_BYTES && bytes.length / lineCount > MINIFIED_LINE_LENGTH;
    const { distinctTermCount, termCount } = this;
    const kind = isMinified ? BagKind.minified : BagKind.source;
    const bag = packBag(
      kind,
      termCount,
      this.hashes.subarray(0, distinctTermCount),
      this.counts.subarray(0, distinctTermCount),
    );
    if (this.termIndexTable.length > 2 ** 12) this.termIndexTable = new Int32Array(2 ** 12);
    else this.termIndexTable.fill(0);
    this.distinctTermCount = this.termCount = 0;
    return bag;
  }

  /** Counts the terms, and returns the number of lines. */
  private scan(bytes: Buffer): number {
    const end = bytes.length;
    let lineCount = 1;
    for (let offset = 0; offset < end;) {
      let byte = bytes[offset] ?? 0;
      if (IS_WORD_BYTE[byte] === 0) {
        if (byte === 10) lineCount++;
        offset++;
        continue;
      }
      const start = offset;
      let firstHash = 0x811c9dc5 | 0;
      let secondHash = 0;
      do {
        firstHash = Math.imul(firstHash ^ byte, 0x01000193);
        secondHash = (Math.imul(secondHash, 0x2545f491) + byte) | 0;
        byte = ++offset < end ? (bytes[offset] ?? 0) : 0;
      } while (IS_WORD_BYTE[byte] === 1);

      let slot = this.findWordSlot(firstHash, secondHash);
      if (this.words[slot + 3] === 0)
        slot = this.internWord(firstHash, secondHash, bytes.toString('utf8', start, offset));
      const termStart = this.words[slot + 2] ?? 0;
      const termEnd = termStart + (this.words[slot + 3] ?? 0) - 1;
      for (let term = termStart; term < termEnd; term++) this.countTerm(this.terms[term] ?? 0);
    }
    return lineCount;
  }

  /** Returns the offset of the word's slot, or of the empty slot to insert it in (linear probing). */
  private findWordSlot(firstHash: number, secondHash: number): number {
    const { words } = this;
    const mask = words.length - 1;
    let slot = ((firstHash ^ (firstHash >>> 15)) << 2) & mask;
    while (words[slot + 3] !== 0 && (words[slot] !== firstHash || words[slot + 1] !== secondHash))
      slot = (slot + SLOT_SIZE) & mask;
    return slot;
  }

  private internWord(firstHash: number, secondHash: number, text: string): number {
    if (++this.wordCount * 2 * SLOT_SIZE > this.words.length) this.growWordTable();
    const termStart = this.storedTermCount;
    // Non-ASCII bytes may be punctuation or another script, so the run can contain several words.
    const words = /^\w+$/.test(text) ? [text] : Array.from(iterateWords(text), ([word]) => word);
    for (const word of words) {
      for (const term of analyseWord(word)) {
        if (this.storedTermCount === this.terms.length)
          this.terms = copyIntoLarger(this.terms, new Int32Array(this.storedTermCount * 2));
        this.terms[this.storedTermCount++] = hashTerm(term);
      }
    }
    return this.storeWord(firstHash, secondHash, termStart, this.storedTermCount - termStart + 1);
  }

  private storeWord(firstHash: number, secondHash: number, termStart: number, size: number): number {
    const slot = this.findWordSlot(firstHash, secondHash);
    this.words[slot] = firstHash;
    this.words[slot + 1] = secondHash;
    this.words[slot + 2] = termStart;
    this.words[slot + 3] = size;
    return slot;
  }

  private growWordTable(): void {
    const oldTable = this.words;
    if (oldTable.length >= MAX_SLOT_COUNT * SLOT_SIZE) {
      oldTable.fill(0);
      this.wordCount = this.storedTermCount = 0;
      return;
    }
    this.words = new Int32Array(oldTable.length * 2);
    for (let slot = 0; slot < oldTable.length; slot += SLOT_SIZE) {
      const size = oldTable[slot + 3] ?? 0;
      if (size > 0) this.storeWord(oldTable[slot] ?? 0, oldTable[slot + 1] ?? 0, oldTable[slot + 2] ?? 0, size);
    }
  }

  private findTermBucket(hash: number): number {
    const { termIndexTable, hashes } = this;
    const mask = termIndexTable.length - 1;
    let bucket = (hash ^ (hash >>> 15)) & mask;
    for (
      let termIndex = termIndexTable[bucket] ?? 0;
      termIndex !== 0 && hashes[termIndex - 1] !== hash;
      termIndex = termIndexTable[bucket] ?? 0
    ) {
      bucket = (bucket + 1) & mask;
    }
    return bucket;
  }

  private countTerm(hash: number): void {
    this.termCount++;
    const bucket = this.findTermBucket(hash);
    const termIndex = (this.termIndexTable[bucket] ?? 0) - 1;
    if (termIndex >= 0) {
      const count = this.counts[termIndex] ?? 0;
      if (count < MAX_TERM_FREQUENCY) this.counts[termIndex] = count + 1;
      return;
    }
    this.hashes[this.distinctTermCount] = hash;
    this.counts[this.distinctTermCount] = 1;
    this.termIndexTable[bucket] = ++this.distinctTermCount;
    if (this.distinctTermCount * 2 >= this.termIndexTable.length) this.growTermTable();
  }

  private growTermTable(): void {
    const size = this.termIndexTable.length;
    if (this.hashes.length < size) {
      this.hashes = copyIntoLarger(this.hashes, new Int32Array(size));
      this.counts = copyIntoLarger(this.counts, new Uint8Array(size));
    }
    this.termIndexTable = new Int32Array(size * 2);
    for (let termIndex = 0; termIndex < this.distinctTermCount; termIndex++)
      this.termIndexTable[this.findTermBucket(this.hashes[termIndex] ?? 0)] = termIndex + 1;
  }
}
