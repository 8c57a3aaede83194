// Finds the candidate offsets of all detectors in one pass, which is several times faster than one search per pattern.
import { matchAt } from './secret.ts';

const BITS_PER_CHARACTER = 5;
const PREFIX_LENGTH = 3;
const TABLE_SIZE = 2 ** (BITS_PER_CHARACTER * PREFIX_LENGTH);
/** For each trigram hash, one bit for every pattern that can start with that trigram. */
const patternBitsByHash = new Uint16Array(TABLE_SIZE);
let patternCount = 0;

/** Keeps the low 5 bits of each character, which ignores case. A collision only adds a candidate. */
const appendToHash = (hash: number, code: number) => ((hash << BITS_PER_CHARACTER) | (code & 31)) & (TABLE_SIZE - 1);

export interface KeywordPattern {
  readonly bit: number;
  readonly expression: RegExp;
}

/** Registers the sticky `expression`. Each of its matches must start with one of `prefixes`, ignoring case. */
export function defineKeywordPattern(expression: RegExp, prefixes: readonly string[]): KeywordPattern {
  const bit = 1 << patternCount++;
  for (const prefix of prefixes) {
    const characters = [...prefix.slice(0, PREFIX_LENGTH)];
    const hashCount = 2 ** (BITS_PER_CHARACTER * (PREFIX_LENGTH - characters.length));
    const firstHash =
      characters.reduce((hash, character) => appendToHash(hash, character.charCodeAt(0)), 0) * hashCount;
    for (let hash = firstHash; hash < firstHash + hashCount; hash++)
      patternBitsByHash[hash] = (patternBitsByHash[hash] ?? 0) | bit;
  }
  return { bit, expression };
}

export class KeywordIndex {
  /** Pairs of an offset and its pattern bits. */
  private readonly candidates: number[] = [];
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
    const table = patternBitsByHash;
    for (let offset = 0, hash = 0; offset < text.length; offset++) {
      hash = appendToHash(hash, text.charCodeAt(offset));
      const bits = table[hash] as number;
      if (bits !== 0 && offset >= PREFIX_LENGTH - 1) this.candidates.push(offset - PREFIX_LENGTH + 1, bits);
    }
  }

  /** Returns the non-overlapping matches of `pattern`, in order. */
  findMatches({ bit, expression }: KeywordPattern): RegExpExecArray[] {
    const { candidates, text } = this;
    const matches: RegExpExecArray[] = [];
    for (let position = 0, matchEnd = 0; position < candidates.length; position += 2) {
      const offset = candidates[position] as number;
      if (offset < matchEnd || !((candidates[position + 1] as number) & bit)) continue;
      const match = matchAt(expression, text, offset);
      if (!match) continue;
      matches.push(match);
      matchEnd = expression.lastIndex;
    }
    return matches;
  }
}
