// Finds the declarations that a segment uses and the functions that call it, by name and through imports.

import { createCache } from '../../platform/index.ts';
import type { CodeIndex, Postings } from '../index/code-index.ts';
import { getModuleSystem, listImplicitlyVisibleFiles, resolveImportedFiles } from '../references/modules/index.ts';
import { getPathCatalog } from '../search/path-catalog.ts';
import { containsSpan } from '../source-text.ts';
import type { LocatedSegment } from './candidates.ts';
import { getUsedNames, isCompoundName, usesName } from './identifiers.ts';
import { type CodeSegment, type FileLoader, isFunction, type SegmentedFile } from './segments.ts';

/** Limits the files that are parsed for one segment. */
const MAX_DEPENDENCY_FILES = 5;
const MAX_CALLER_FILES = 4;
/** A package with more files is not searched for declarations. */
const MAX_PACKAGE_FILES = 60;
const TOP_LEVEL_NAME =
  /^(?:(?:pub|public|internal|final|abstract|open|data|sealed) )*(?:func|fun|type|class|interface|enum|struct|record|object) (?:\([^)]*\) )?(\w+)/gm;

const getOwnerName = (qualifiedName = '') => qualifiedName.split('.').at(-2);

/** Returns whether `user` selects `name` from its own instance or from the type `ownerName`. */
function hasMemberAccess({ declaration, text }: CodeSegment, ownerName: string, name: string): boolean {
  const goReceiver = /^func \((\w+) /.exec(declaration?.signature ?? '')?.[1];
  const isSameOwner = ownerName === getOwnerName(declaration?.qualifiedName);
  const ownReceivers = isSameOwner ? ['', 'self', 'this', 'cls', 'Self', 'static', goReceiver] : [];
  for (let offset = text.indexOf(name); offset >= 0; offset = text.indexOf(name, offset + 1)) {
    const [before, next = ''] = [text.slice(Math.max(0, offset - 60), offset), text[offset + name.length]];
    if (/\w$/.test(before) || /\w/.test(next)) continue;
    const [access, receiver = ''] = /([\w)\]]*)(?:\.|->|::)$/.exec(before) ?? [];
    if (access ? receiver && [ownerName, ...ownReceivers].includes(receiver) : isSameOwner && next === '(') return true;
  }
  return false;
}

/** Returns whether `user` refers to `segment`. A member with a common name needs a receiver that identifies its type. */
function isUsedBy(user: CodeSegment, segment: CodeSegment): boolean {
  const [name = ''] = segment.names;
  if (name.length < 3 || name === user.names[0] || !getUsedNames(user).has(name)) return false;
  const { declaration } = segment;
  if (!declaration) return name === segment.owner?.name && segment.owner.kind !== 'impl';
  if (declaration.kind === 'impl' || declaration.kind === 'test') return false;
  const ownerName = getOwnerName(declaration.qualifiedName);
  if (!ownerName || declaration.kind === 'function' || hasMemberAccess(user, ownerName, name)) return true;
  return isCompoundName(name) && (declaration.kind !== 'method' || user.text.includes(`${name}(`));
}

const topLevelNamesByHash = createCache<string[]>(2000);

/** Scans the text for top-level declarations, which is much faster than parsing every file of a package. */
function getTopLevelNames(index: CodeIndex, path: string): string[] {
  const hash = index.files.get(path)?.hash;
  if (!hash) return [];
  let names = topLevelNamesByHash.get(hash);
  if (!names) {
    names = Array.from(index.readText(path)?.matchAll(TOP_LEVEL_NAME) ?? [], ([, name = '']) => structuredClone(name));
    topLevelNamesByHash.set(hash, names);
  }
  return names;
}

/** Lists the other files that declare a name that `segment` uses, each with the names to look for. */
function findDependencyFiles(index: CodeIndex, { file, segment }: LocatedSegment): Map<string, Set<string>> {
  const usedNames = getUsedNames(segment);
  const namesByPath = new Map<string, Set<string>>();
  const addName = (path: string, name: string) => namesByPath.getOrInsertComputed(path, () => new Set()).add(name);
  const addDeclaredNames = (paths: readonly string[], isExpected: (name: string) => boolean) => {
    for (const path of paths.length > MAX_PACKAGE_FILES ? [] : paths)
      if (path !== file.path)
        for (const name of getTopLevelNames(index, path)) if (isExpected(name)) addName(path, name);
  };
  for (const entry of file.imports) {
    if (entry.reexport || !usedNames.has(entry.local)) continue;
    const memberPattern = new RegExp(String.raw`\b${RegExp.escape(entry.local)}(?:\.|::)(\w+)`, 'g');
    const members = Array.from(segment.text.matchAll(memberPattern), ([, name = '']) => name);
    const paths = resolveImportedFiles(index, file.path, entry);
    if (paths.length > 1) addDeclaredNames(paths, (name) => members.includes(name));
    else for (const path of paths) for (const name of [entry.imported, entry.local, ...members]) addName(path, name);
  }
  const { entries, rowByPath } = getPathCatalog(index.searchable);
  const isSource = (path: string) => entries[rowByPath.get(path) ?? -1]?.role === 'source';
  addDeclaredNames(listImplicitlyVisibleFiles(index, file.path).filter(isSource), (name) => usedNames.has(name));
  return namesByPath;
}

/** Keeps one declaration of each name: the member of the user's own type, or the only one. */
function removeAmbiguousNames(user: CodeSegment, dependencies: readonly LocatedSegment[]): LocatedSegment[] {
  const getOwner = ({ declaration }: CodeSegment) => getOwnerName(declaration?.qualifiedName);
  return [...Map.groupBy(dependencies, ({ segment }) => segment.names[0]).values()].flatMap((namesakes) => {
    const owners = new Set(namesakes.map(({ segment }) => getOwner(segment)));
    return namesakes.find(({ segment }) => owners.size === 1 || getOwner(segment) === getOwner(user)) ?? [];
  });
}

/** Finds the project's helpers, types and constants that `user` names. Methods are also looked up in `rankedFiles`. */
export async function findDependencies(
  index: CodeIndex,
  user: LocatedSegment,
  rankedFiles: readonly SegmentedFile[],
  loadFile: FileLoader,
): Promise<LocatedSegment[]> {
  const dependencies: LocatedSegment[] = [];
  const addSegments = (file: SegmentedFile, isVisible: (segment: CodeSegment) => boolean) => {
    for (const segment of file.segments)
      if (isVisible(segment) && isUsedBy(user.segment, segment)) dependencies.push({ file, segment });
  };
  addSegments(user.file, (segment) => !containsSpan(user.segment, segment) && !containsSpan(segment, user.segment));
  for (const [path, names] of [...findDependencyFiles(index, user)].slice(0, MAX_DEPENDENCY_FILES)) {
    const file = await loadFile(path);
    if (file) addSegments(file, (segment) => names.has(segment.names[0] ?? ''));
  }
  for (const file of rankedFiles)
    if (file !== user.file && getModuleSystem(file.path) === getModuleSystem(user.file.path))
      addSegments(file, ({ declaration }) => declaration?.kind === 'method');
  return removeAmbiguousNames(user.segment, dependencies);
}

/**
 * Finds the functions that call `callee` by name. `postings` lists the files that contain the name. If there are many,
 * the name is ambiguous, and only the callee's own file is searched.
 */
export async function findCallers(
  index: CodeIndex,
  callee: LocatedSegment,
  postings: Postings | undefined,
  loadFile: FileLoader,
): Promise<LocatedSegment[]> {
  const { declaration } = callee.segment;
  if (!declaration || !isFunction(declaration)) return [];
  const { entries } = getPathCatalog(index.searchable);
  const otherPaths = (postings?.files ?? []).flatMap((row) => {
    const { role, file } = entries[row] ?? {};
    const isComparable = file && getModuleSystem(file.path) === getModuleSystem(callee.file.path);
    return role === 'source' && isComparable && file.path !== callee.file.path ? file.path : [];
  });
  const call = `${declaration.name}(`;
  const callers: LocatedSegment[] = [];
  for (const path of [callee.file.path, ...(otherPaths.length > MAX_CALLER_FILES ? [] : otherPaths)]) {
    const file = index.readText(path)?.includes(call) ? await loadFile(path) : undefined;
    const callingSegments = file?.segments.filter(
      (segment) =>
        segment.declaration &&
        isFunction(segment.declaration) &&
        segment.declaration.name !== declaration.name &&
        segment.text.includes(call) &&
        usesName(segment, declaration.name) &&
        !(file === callee.file && containsSpan(segment, callee.segment)),
    );
    for (const segment of callingSegments ?? []) if (file) callers.push({ file, segment });
  }
  return callers;
}
