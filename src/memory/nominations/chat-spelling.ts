// Rewrites a sentence in one spelling, so that a pattern needs no case folding and no variants of a word.

const SPELLINGS = new Map(
  `u=you|ur=your|pls=please|plz=please|dont=don't|doesnt=doesn't|didnt=didn't|cant=can't|shouldnt=shouldn't|isnt=isn't|im=i'm|ive=i've|youre=you're|thats=that's|wanna=want to|gotta=have to|w/o=without|fucking=|fking=|freaking=|damn=|really=|actually=`
    .split('|')
    .map((pair) => pair.split('=') as [string, string]),
);
const CONTRACTIONS = /\b(?:(do|does|did|should|must) not|(i) am|(we|you) are|(we|i) have(?= \w+ed ))\b/g;

/** Returns `sentence` in lower case, with standard contractions and without intensifiers or final punctuation. */
export function normalizeSpelling(sentence: string): string {
  return sentence
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/[.!\s]+$/, '')
    .split(/\s+/)
    .flatMap((word) => (SPELLINGS.get(word) ?? word) || [])
    .join(' ')
    .replace(CONTRACTIONS, (_, auxiliary, singular, plural, perfect) =>
      auxiliary ? `${auxiliary}n't` : singular ? "i'm" : plural ? `${plural}'re` : `${perfect}'ve`,
    );
}
