import { memoize, memoizeResult, memoizeWeak } from '../../platform/index.ts';
import { getWordTerms, tokenizeText } from '../../text/index.ts';
import type { CodeIndex, IndexedFile } from '../index/code-index.ts';
import { appendToMultimap } from './feature-vector.ts';
import { type FileRole, getFileRole } from './file-role.ts';

/** The part of the code index that ranking uses. */
export type SearchCorpus = Pick<CodeIndex, 'searchable' | 'findPostings' | 'readText' | 'getParseResult'>;

export interface CatalogEntry {
  readonly file: IndexedFile;
  readonly role: FileRole;
  /** The lower-case path segments, ending with the file name. */
  readonly segments: readonly string[];
  /** The segments as an import specifies them: without the extension or a final `index` or `__init__`. */
  readonly module: readonly string[];
  readonly nameTerms: readonly string[];
  readonly directoryTerms: readonly string[];
  /** The base name without test or header affixes, so that `test_cache.py` and `cache.py` share it. */
  readonly subject: string;
}

/** Lookup tables over the file paths of an index snapshot. A row is an index into `SearchCorpus.searchable`. */
export interface PathCatalog {
  readonly entries: readonly CatalogEntry[];
  readonly rowByPath: ReadonlyMap<string, number>;
  /** These two tables are built on first use, since few queries contain a path. */
  getRowsByFileName(): ReadonlyMap<string, number[]>;
  getRowsByModuleName(): ReadonlyMap<string, number[]>;
  readonly byNameTerm: ReadonlyMap<string, number[]>;
  readonly byDirectoryTerm: ReadonlyMap<string, number[]>;
  readonly bySubject: ReadonlyMap<string, number[]>;
}

const DIRECTORY_INDEX_PATTERN = /^((index|__init__|tests?)(\.[^.]*)?|(mod|lib)\.rs)$/;

const MAX_CACHED_NAMES = 20_000;

const analyseName = memoize(MAX_CACHED_NAMES, (name) => {
  const subject = name.replace(/^tests?[_-]|[._-](tests?|spec|inl|d)$|Tests?$|^Test(?=[A-Z])/g, '').replace(/\W/g, '_');
  return {
    terms: [...new Set(tokenizeText(name.replaceAll('-', '_')))],
    subject: getWordTerms(subject).at(-1) ?? name,
  };
});

const analyseFileName = memoize(MAX_CACHED_NAMES, (fileName) => {
  const stem = fileName.replace(/(?<=.)\.[^.]*$/, '');
  return {
    lowerCaseName: fileName.toLowerCase(),
    lowerCaseStem: stem.toLowerCase(),
    stem: analyseName(stem),
    isDirectoryIndex: DIRECTORY_INDEX_PATTERN.test(fileName),
  };
});

interface DirectoryAnalysis {
  readonly segments: readonly string[];
  readonly terms: readonly string[];
  readonly parentTerms: readonly string[];
  readonly name: ReturnType<typeof analyseName>;
}

const tokenizeDirectoryName = memoize(MAX_CACHED_NAMES, tokenizeText);

const analyseDirectory = memoize(MAX_CACHED_NAMES, (directory): DirectoryAnalysis => {
  if (!directory) return { segments: [], terms: [], parentTerms: [], name: analyseName('') };
  const separatorIndex = directory.lastIndexOf('/');
  const parent = analyseDirectory(directory.slice(0, Math.max(0, separatorIndex)));
  const name = directory.slice(separatorIndex + 1);
  return {
    segments: [...parent.segments, name.toLowerCase()],
    terms: [...new Set([...parent.terms, ...tokenizeDirectoryName(name)])],
    parentTerms: parent.terms,
    name: analyseName(name),
  };
});

function createCatalogEntry(file: IndexedFile): CatalogEntry {
  const separatorIndex = file.path.lastIndexOf('/');
  const directory = file.path.slice(0, Math.max(0, separatorIndex));
  const fileName = file.path.slice(separatorIndex + 1);
  const { segments, terms, parentTerms, name: directoryName } = analyseDirectory(directory);
  const { lowerCaseName, lowerCaseStem, stem, isDirectoryIndex } = analyseFileName(fileName);
  const isModuleDirectory = isDirectoryIndex && directory !== '';
  const name = isModuleDirectory ? directoryName : stem;
  return {
    file,
    role: file.minified ? 'derived' : getFileRole(file.path),
    segments: [...segments, lowerCaseName],
    module: isModuleDirectory ? segments : [...segments, lowerCaseStem],
    nameTerms: name.terms,
    directoryTerms: isModuleDirectory ? parentTerms : terms,
    subject: name.subject,
  };
}

function groupRowsByKey(
  entries: readonly CatalogEntry[],
  getKeys: (entry: CatalogEntry) => readonly string[],
): Map<string, number[]> {
  const groups = new Map<string, number[]>();
  entries.forEach((entry, row) => {
    for (const key of getKeys(entry)) appendToMultimap(groups, key, row);
  });
  return groups;
}

/** Its entries are reused for unchanged files. After an edit that adds or removes no file, so are its tables. */
let latestCatalog: PathCatalog | undefined;

export const getPathCatalog = memoizeWeak((files: readonly IndexedFile[]): PathCatalog => {
  const previous = latestCatalog;
  let hasSamePaths = previous?.entries.length === files.length;
  const entries = files.map((file, row) => {
    const sameRowEntry = previous?.entries[row];
    if (sameRowEntry?.file === file) return sameRowEntry;
    const samePathEntry = previous?.entries[previous.rowByPath.get(file.path) ?? -1];
    const entry = samePathEntry?.file === file ? samePathEntry : createCatalogEntry(file);
    hasSamePaths &&= sameRowEntry?.file.path === file.path && sameRowEntry.role === entry.role;
    return entry;
  });
  latestCatalog = { ...(previous && hasSamePaths ? previous : createLookupTables(entries)), entries };
  return latestCatalog;
});

/** Caches the result of `compute`, which may depend only on the paths and roles of a catalog, so that it survives edits. */
export function memoizeByPaths<Value>(compute: (catalog: PathCatalog) => Value): (catalog: PathCatalog) => Value {
  const cache = new WeakMap<PathCatalog['rowByPath'], Value>();
  return (catalog) => cache.getOrInsertComputed(catalog.rowByPath, () => compute(catalog));
}

function createLookupTables(entries: readonly CatalogEntry[]): Omit<PathCatalog, 'entries'> {
  const rowByPath = new Map<string, number>();
  for (const { file } of entries) rowByPath.set(file.path, rowByPath.size);
  return {
    rowByPath,
    getRowsByFileName: memoizeResult(() => groupRowsByKey(entries, (entry) => entry.segments.slice(-1))),
    getRowsByModuleName: memoizeResult(() => groupRowsByKey(entries, (entry) => entry.module.slice(-1))),
    byNameTerm: groupRowsByKey(entries, (entry) => entry.nameTerms),
    byDirectoryTerm: groupRowsByKey(entries, (entry) => entry.directoryTerms),
    bySubject: groupRowsByKey(entries, (entry) => [entry.subject]),
  };
}
