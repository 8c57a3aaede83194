const MIN_DISTINCTIVE_WORDS = 6;
const MAX_PHRASES = 300;
const countWords = (text: string) =>
  text.split(/\s+/).length + (text.match(/\p{sc=Han}|\p{sc=Hiragana}/gu)?.length ?? 0) / 2;

/** Returns whether `text` is long enough that an equal text elsewhere is a copy, not a coincidence. */
export const isDistinctivePhrase = (text: string) => countWords(text.trim()) >= MIN_DISTINCTIVE_WORDS;

/** Returns the phrases to erase: each of `texts` that is not one short word, then their distinctive sentences. */
export function extractErasurePhrases(texts: readonly string[]): string[] {
  const fullTexts = texts.filter((text) => text.length > 3 && !/^[a-z]{1,11}[.!]?$/i.test(text));
  const sentences = fullTexts
    .flatMap((text) => text.split(/(?<=[.!?])\s+|(?<=。)|\n\s*\n|\n(?=\s*[-*+#] )/))
    .map((sentence) => sentence.replace(/^\s*[-*+#]+ /, '').trim())
    .filter(isDistinctivePhrase);
  return [...fullTexts, ...sentences.slice(0, MAX_PHRASES)];
}
