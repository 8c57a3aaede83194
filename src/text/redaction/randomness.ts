/** For each letter from a to z, the letters that commonly follow it in English words and identifiers. */
const COMMON_SUCCESSORS = `bcdfgiklmnprstuvwxy aeijlorsuy acehiklortuy abdeilorsuy acdefglmnpqrstvwxy aefilortu
  aeghilnorsu aeiortu abcdefglmnoprstvxz aeosu aeisw adefilostuy abeimopsu acdefgiknostuvy abcdfgiklmnoprstuvw
  aehiloprstuw u acdegikmnorstuvy acehikopstuwy acehiloprstuy abcegilmnprst aeio adehinors ceipt eimnopst aei`.split(
  /\s+/,
);
/** Random base62 text averages 0.75, and identifiers about 0.15. */
const MIN_RANDOM_RATIO = 0.33;
const MAX_SAMPLE_LENGTH = 128;
const HEXADECIMAL = /^(?=[^a-f]*[a-f])(?=\D*\d)\W?[\da-f][\da-f-]{11,}\W{0,3}$/i;

/** Splits `text` into words and numbers at punctuation and camel-case boundaries. */
export const splitWords = (text: string): string[] => text.match(/[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+/g) ?? [];

const isDigit = (character: string) => character >= '0' && character <= '9';
const isLowercase = (character: string) => character >= 'a' && character <= 'z';
const isUppercase = (character: string) => character >= 'A' && character <= 'Z';
const isLetter = (character: string) => isLowercase(character) || isUppercase(character);

function isRegularPair(first: string, second: string): boolean {
  if (isDigit(first) && isDigit(second)) return true;
  // Characters outside ASCII are letters of other scripts.
  if (first > '~' || second > '~') return true;
  if (!isLetter(first) || !isLetter(second) || (isLowercase(first) && isUppercase(second))) return false;
  return COMMON_SUCCESSORS[(first.charCodeAt(0) | 32) - 97]?.includes(second.toLowerCase()) ?? false;
}

/**
 * True if `text` is hexadecimal, or if many of its adjacent character pairs are rare in words. Pairs that include one
 * of `separators` are not counted.
 */
export function isRandomText(text: string, separators = '_-./: '): boolean {
  const sample = text.slice(0, MAX_SAMPLE_LENGTH);
  let [pairCount, irregularCount] = [0, 0];
  for (let index = 1; index < sample.length; index++) {
    const [first, second] = [sample.charAt(index - 1), sample.charAt(index)];
    if (separators.includes(first) || separators.includes(second)) continue;
    pairCount++;
    if (!isRegularPair(first, second)) irregularCount++;
  }
  return irregularCount > pairCount * MIN_RANDOM_RATIO || HEXADECIMAL.test(sample);
}

/** True if `text` has no whitespace, has at least `minLength` characters and is random. */
export const isRandomToken = (text: string, minLength: number) =>
  text.length >= minLength && !/\s/.test(text) && isRandomText(text);
