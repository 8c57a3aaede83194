import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { LANGUAGE_SCRIPTS } from '../../src/text/language-scripts.ts';

const require = createRequire(import.meta.url);

/** Writes one stemmer for each language to dist/languages/, and one table from stop words to their languages. */
export default async function buildLanguages(root) {
  const languages = Object.keys(LANGUAGE_SCRIPTS);
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: languages.map((language) => ({ in: `@orama/stemmers/${language}`, out: language })),
    outdir: 'dist/languages',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    format: 'cjs',
    platform: 'node',
    minify: true,
    legalComments: 'none',
    metafile: true,
  });
  const languagesByWord = new Map();
  for (const language of languages) {
    const { stopwords } = await import(`@orama/stopwords/${language}`);
    for (const word of new Set(stopwords)) languagesByWord.getOrInsert(word.toLowerCase(), []).push(language);
  }
  writeFileSync(join(root, 'dist/languages/stop-words.json'), JSON.stringify([...languagesByWord]));
  return [...Object.keys(metafile.inputs), require.resolve('@orama/stopwords/german')];
}
