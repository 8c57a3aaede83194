import { FORGOTTEN } from '../workspace/index.ts';

const MIN_PREFIX_LENGTH = 8;

/** Erases each prefix of the lowercase `phrase` that precedes a `…` and has at least `MIN_PREFIX_LENGTH` characters. */
function eraseTruncatedPrefixes(text: string, phrase: string): string {
  const segments = text.split('…');
  const erasedSegments = segments.slice(0, -1).map((segment) => {
    for (let length = Math.min(phrase.length, segment.length); length >= MIN_PREFIX_LENGTH; length--) {
      if (phrase.startsWith(segment.slice(-length).toLowerCase())) return `${segment.slice(0, -length)}${FORGOTTEN}`;
    }
    return segment;
  });
  return [...erasedSegments, ...segments.slice(-1)].join('…');
}

/** Erases what truncation with `…` has left of `phrases`, which a search for the whole phrase would miss. */
export function eraseTruncatedPhrases(text: string, phrases: readonly string[]): string {
  return phrases.map((phrase) => phrase.replace(/\s+/g, ' ').trim().toLowerCase()).reduce(eraseTruncatedPrefixes, text);
}
