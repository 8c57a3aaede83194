import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { walkDirectory } from '../../../platform/index.ts';
import type { CodeIndex, IndexedFile } from '../../index/code-index.ts';
import { readSource } from '../../index/content.ts';
import { isCredentialFile } from '../../index/credentials.ts';
import { detectGrammar } from '../../languages/registry.ts';
import type { InstalledPackage } from './dependencies.ts';

const MAX_ENTRIES = 20_000;
const MANIFEST_PATH = /^(package\.json|Cargo\.toml)$/;

function listPackageFiles({ directory, entryName, specifier }: InstalledPackage): string[] {
  const isGo = specifier === undefined;
  const entries = walkDirectory(directory, {
    exclude: ({ path, dirent, depth }) =>
      (depth === 1 && entryName !== undefined && path !== entryName) ||
      /^(node_modules|__pycache__|\..*)$/.test(dirent.name) ||
      (isGo && (dirent.isDirectory() || !/(?<!_test)\.go$/.test(path))),
  });
  return entries
    .take(MAX_ENTRIES)
    .filter(({ path, dirent }) => dirent.isFile() && (detectGrammar(path) || MANIFEST_PATH.test(path)))
    .map(({ path }) => path)
    .filter((path) => !isCredentialFile(path))
    .toArray();
}

/** Presents `installed` as an index, so that names can be resolved in it. Files are read on demand, and not lexed. */
export function createDependencyIndex(baseIndex: CodeIndex, installed: InstalledPackage): CodeIndex {
  const { directory } = installed;
  const texts = new Map<string, string | undefined>();
  const createFile = (path: string): IndexedFile => ({
    path,
    searchable: true,
    minified: false,
    length: 0,
    get size() {
      return lstatSync(join(directory, path)).size;
    },
    get hash() {
      return `${directory} ${lstatSync(join(directory, path)).ctimeMs}`;
    },
  });
  const files = new Map(listPackageFiles(installed).map((path) => [path, createFile(path)]));
  const readText = (path: string) =>
    texts.getOrInsertComputed(path, () => (files.has(path) ? readSource(join(directory, path))?.text : undefined));
  return {
    ...baseIndex,
    root: directory,
    files,
    searchable: [...files.values()],
    readText,
    findFilesMentioning: (identifier) => [...files.keys()].filter((path) => readText(path)?.includes(identifier)),
    getParseResult: (path) => baseIndex.parseText(path, readText(path) ?? ''),
  };
}
