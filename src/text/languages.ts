// Stop words and Snowball stemmers for languages other than English. Each is loaded from dist/ on first use.
import { createRequire } from 'node:module';
import { getDistPath } from '../platform/index.ts';
import { LANGUAGE_SCRIPTS } from './language-scripts.ts';

export type Language = keyof typeof LANGUAGE_SCRIPTS;
export const LANGUAGES = Object.keys(LANGUAGE_SCRIPTS) as Language[];

const loadDistFile = (name: string) => createRequire(import.meta.url)(getDistPath(`languages/${name}`));
const scriptPatterns = new Map<string, RegExp>();
const stemmers = new Map<Language, (word: string) => string>();
let languagesByStopWord: Map<string, Language[]> | undefined;

/** Returns the languages in which the lower-case `word` is a stop word. */
export function listStopWordLanguages(word: string): readonly Language[] {
  languagesByStopWord ??= new Map(loadDistFile('stop-words.json'));
  return languagesByStopWord.get(word) ?? [];
}

/** Returns whether `word` consists of letters of the script of `language`. */
export function isInLanguageScript(word: string, language: Language): boolean {
  const script = LANGUAGE_SCRIPTS[language];
  return scriptPatterns
    .getOrInsertComputed(script, () => new RegExp(`^[\\p{sc=${script}}\\p{M}]{2,40}$`, 'u'))
    .test(word);
}

/** Returns the stem of the lower-case `word`, without accents. */
export function stemInLanguage(word: string, language: Language): string {
  const stemWord = stemmers.getOrInsertComputed(language, () => loadDistFile(`${language}.cjs`).stemmer);
  return stemWord(word.normalize('NFC').replaceAll('ё', 'е'))
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '');
}
