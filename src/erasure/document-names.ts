// A document's file name derives from its title, so it can contain forgotten text.
import { existsSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GRAPH_FILE } from '../map/index.ts';
import { computeSha256, ensurePrivateDirectory, listFilesRecursive, writeAtomic } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import {
  BACKUP_KINDS,
  type Erasable,
  eraseJson,
  FieldEraser,
  getBackupPath,
  listStoreFiles,
  withNamedLock,
} from '../workspace/index.ts';

/** A generated name keeps at most this many of a title's words and characters. */
const [MAX_NAME_WORDS, MAX_NAME_LENGTH] = [6, 48];
const GENERATED_NAME_PATTERN = /(^|-)forgotten-[0-9a-f]{6}$/;

const splitWords = (text: string): string[] =>
  text
    .normalize('NFC')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Returns `name` without `phrase`, or without the start of `phrase` if the name was truncated there. */
function removePhrase(name: string, phrase: string): string {
  const [words, phraseSlug] = [splitWords(name), `${splitWords(phrase).join('-')}-`];
  const slug = `-${words.join('-')}-`;
  if (phraseSlug === '-') return name;
  if (slug.includes(`-${phraseSlug}`)) return slug.replaceAll(`-${phraseSlug}`, '-').slice(1, -1);
  const isTruncated = words.length >= MAX_NAME_WORDS || name.length >= MAX_NAME_LENGTH - 1;
  // A single word at the end matches by chance.
  const start = words.findIndex(
    (_, index) => index < words.length - 1 && phraseSlug.startsWith(words.slice(index).join('-')),
  );
  return isTruncated && start >= 0 ? words.slice(0, start).join('-') : name;
}

/** Returns the store path `docs/….md` without `phrases`. It depends only on its arguments, so all members agree. */
export function eraseDocumentPath(path: string, phrases: readonly string[]): string {
  const [, id, extension] = path.match(/^docs\/(.+?)((?:\.local)?(?:\.\d{13})?\.md)$/i) ?? [];
  if (id === undefined) return path;
  const segments = id.split('/').map((segment) => {
    const name = segment.replace(GENERATED_NAME_PATTERN, '');
    const erasedName = phrases.reduce(removePhrase, name);
    if (erasedName === name) return segment;
    return `${erasedName && `${erasedName}-`}forgotten-${computeSha256(segment).slice(0, 6)}`;
  });
  return `docs/${segments.join('/')}${extension}`;
}

/** Renames the documents and their backups, and updates the plans that refer to them. */
export const documentNameErasable: Erasable = {
  name: 'document names',
  erase(context, erasure) {
    const { base } = context;
    const { phrases, dryRun } = erasure;
    if (phrases.length === 0) return [];
    const renameDocuments = () => {
      const matches = [base.storeDir, ...BACKUP_KINDS.map((kind) => getBackupPath(base, kind))].flatMap((directory) =>
        listFilesRecursive(join(directory, 'docs')).flatMap((name) => {
          const [path, erasedPath] = [`docs/${name}`, eraseDocumentPath(`docs/${name}`, phrases)];
          if (erasedPath === path) return [];
          let target = join(directory, erasedPath);
          for (let suffix = 2; existsSync(target); suffix++)
            target = join(directory, erasedPath.replace(/(\.local)?\.md$/i, `-${suffix}$&`));
          if (!dryRun) {
            ensurePrivateDirectory(dirname(target));
            renameSync(join(directory, path), target);
          }
          return { path: join(directory, path), lines: [`${path} → ${erasedPath}`] };
        }),
      );
      for (const path of dryRun ? [] : listStoreFiles(base, (name) => name === GRAPH_FILE)) {
        const text = readText(path) ?? '';
        const erasedText = eraseJson(text, new FieldEraser(erasure), (value, keys) =>
          keys.at(-1) === 'doc'
            ? eraseDocumentPath(`docs/${value}.md`, phrases).slice('docs/'.length, -'.md'.length)
            : value,
        );
        if (erasedText !== text) writeAtomic(path, erasedText);
      }
      return matches;
    };
    return dryRun ? renameDocuments() : withNamedLock(context, 'map', renameDocuments);
  },
};
