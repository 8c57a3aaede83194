import { readFileSync, statSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { CtxosError, ignoreErrors, isWithin } from '../../platform/index.ts';
import { findClosestName, formatList, isBinary, truncateText } from '../../text/index.ts';
import { type OperationContext, STORE_NAME } from '../../workspace/index.ts';
import { lstatIfExists } from '../edit/file-entry.ts';
import { type CodeIndex, openCodeIndex } from '../index/code-index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { detectLanguage } from '../languages/registry.ts';
import { assertFileSizeAllowed, decodeMaskedText, type LineSpan } from '../source-text.ts';
import { findDeclarations } from './declaration-lookup.ts';
import { type DependencyQuery, findDependencyTargets } from './dependency-targets.ts';
import { compileExclusion, compilePathGlob, findLiteralDirectory, listIgnoredFiles } from './file-groups.ts';
import { findNearestDeclarations, formatMentions } from './nearest-declarations.ts';
import { type ParsedFile, parseFileText } from './parsed-file.ts';
import { resolveReadablePath } from './project-path.ts';
import { findSlotDeclaration, parseSlotNumber, SlotStore } from './slots.ts';
import { formatMissingSymbol, formatSymbolSelector, selectDeclarations } from './symbol-selector.ts';

export interface FileTarget {
  readonly kind: 'file';
  readonly path: string;
  readonly span?: LineSpan;
}

export interface SymbolTarget {
  readonly kind: 'symbol';
  readonly path: string;
  readonly file: ParsedFile;
  readonly declaration: Declaration;
  readonly slot?: number;
}

/** The files of a directory or glob. */
export interface GroupTarget {
  readonly kind: 'group';
  readonly label: string;
  readonly isDirectory: boolean;
  readonly paths: readonly string[];
  /** True if git ignores the directory, so that `paths` are not in the index. */
  readonly isIgnored?: boolean;
  /** True if an ignored directory has more files than `paths` lists. */
  readonly isTruncated?: boolean;
}

interface ResolveOptions {
  /** Removes files from directories, globs and `#name` lookups. A file that is named by its path stays. */
  readonly isExcluded?: (path: string) => boolean;
  /** Lists a named directory from disk if git ignores all of it, and follows imports into installed dependencies. */
  readonly includesIgnored?: boolean;
}

export type CodeTarget = FileTarget | SymbolTarget | GroupTarget;

export async function openFreshIndex({ base, longLived }: OperationContext): Promise<CodeIndex> {
  return openCodeIndex(base, { longLived });
}

const MAX_LISTED_ENTRIES = 20;

const indexByContext = new WeakMap<OperationContext, Promise<CodeIndex>>();

/** Returns the index, refreshed once for each `context`. It is opened on first use, since reading a named file needs none. */
export function getContextIndex(context: OperationContext): Promise<CodeIndex> {
  return indexByContext.getOrInsertComputed(context, openFreshIndex);
}

export const createSlotStore = ({ base, caller }: OperationContext) => new SlotStore(base, caller.agent);

/** Returns the indexed files and directories that the missing `path` most likely means. */
async function findNearestPaths(context: OperationContext, path: string): Promise<string[]> {
  const filePaths = [...(await getContextIndex(context)).files.keys()];
  const knownPaths = [...filePaths, ...new Set(filePaths.map((filePath) => posix.dirname(filePath)))];
  const getStem = (name: string) => posix.parse(name).name;
  const findByName = (getName: (knownPath: string) => string) => {
    const closestName = findClosestName(getName(path), new Set(knownPaths.map(getName)));
    return closestName === undefined ? [] : knownPaths.filter((knownPath) => getName(knownPath) === closestName);
  };
  const sameNamePaths = findByName((knownPath) => posix.basename(knownPath));
  const candidates = sameNamePaths.length > 0 ? sameNamePaths : findByName(getStem);
  const segments = new Set(path.split('/'));
  const countSharedSegments = (candidate: string) => candidate.split('/').filter((part) => segments.has(part)).length;
  const closestPath = findClosestName(path, candidates) ?? [];
  return [...new Set([closestPath, candidates.sort((a, b) => countSharedSegments(b) - countSharedSegments(a))].flat())];
}

/** Formats a sentence that lists the entries of the deepest existing directory of `path`. */
async function formatNearestDirectory(context: OperationContext, path: string): Promise<string> {
  const directory = findLiteralDirectory(context.base, path);
  const prefix = directory && `${directory}/`;
  const names = [...(await getContextIndex(context)).files.keys()]
    .filter((filePath) => filePath.startsWith(prefix))
    .map((filePath) => filePath.slice(prefix.length).replace(/\/.*/, '/'));
  return names.length > 0 ? ` ${prefix || 'The base'} has ${formatList([...new Set(names)], MAX_LISTED_ENTRIES)}.` : '';
}

export async function throwMissingFile(context: OperationContext, path: string): Promise<never> {
  const suggestions = await findNearestPaths(context, path);
  const hint =
    suggestions.length > 0
      ? `Did you mean ${formatList(suggestions, 3)}?`
      : `Paths are relative to the base.${await formatNearestDirectory(context, path)}`;
  throw new CtxosError('not_found', `${truncateText(path, 200)} does not exist. ${hint}`);
}

/** Reads a file's normalized text, with credential values masked. Git-ignored files can be read too. */
export function readMaskedText({ base }: OperationContext, path: string): string {
  const { absolute } = resolveReadablePath(base, path);
  const stats = statSync(absolute);
  if (!stats.isFile()) throw new CtxosError('bad_path', `${path || '.'} is not a regular file.`);
  assertFileSizeAllowed(path, stats.size);
  const bytes = readFileSync(absolute);
  if (isBinary(bytes))
    throw new CtxosError(
      'binary_file',
      `${path} is binary or UTF-16 (${bytes.length} bytes) and cannot be shown as text.`,
    );
  return decodeMaskedText(path, bytes);
}

export function readParsedFile(context: OperationContext, path: string): Promise<ParsedFile> {
  return parseFileText(context.base, path, readMaskedText(context, path));
}

/** Resolves `input` against the base or, if it does not exist there, against `cwd`. Returns undefined if neither exists. */
function resolveExistingPath({ base, cwd }: OperationContext, input: string) {
  // `resolveReadablePath` rejects a NUL, for which `lstat` throws an error without a stable code.
  if (input.includes('\0')) return resolveReadablePath(base, input);
  const baseDirectory = [base.root, ...(isWithin(base.root, cwd) ? [cwd] : [])].find((directory) =>
    lstatIfExists(resolve(directory, input)),
  );
  return baseDirectory === undefined
    ? undefined
    : resolveReadablePath(base, baseDirectory === base.root ? input : resolve(baseDirectory, input));
}

export const isGlob = (text: string) => /[*?]|\{.*,.*\}|\[.+\]/.test(text);

async function resolveGroupTarget(
  context: OperationContext,
  input: string,
  directory: string | undefined,
  { isExcluded, includesIgnored }: ResolveOptions,
): Promise<GroupTarget> {
  const { base } = context;
  const label = (directory ?? resolveReadablePath(base, input).path) || '.';
  const rootDirectory = directory ?? findLiteralDirectory(base, label);
  const matchesGlob = directory === undefined ? compilePathGlob(base, label) : () => true;
  const isMatch = (path: string) => matchesGlob(path) && !isExcluded?.(path);
  const indexedPaths = [...(await getContextIndex(context)).files.keys()].filter(
    (path) => rootDirectory === '' || path.startsWith(`${rootDirectory}/`),
  );
  // The memory policy controls the store's files, so they are read only by their own paths.
  const isIgnored =
    indexedPaths.length === 0 && rootDirectory !== '' && !label.toLowerCase().split('/').includes(STORE_NAME);
  const { paths, isTruncated } =
    isIgnored && includesIgnored
      ? listIgnoredFiles(base, rootDirectory, isMatch)
      : { paths: indexedPaths.filter(isMatch), isTruncated: false };
  if (paths.length > 0)
    return { kind: 'group', label, isDirectory: directory !== undefined, paths: paths.sort(), isIgnored, isTruncated };
  if (indexedPaths.some(matchesGlob)) throw new CtxosError('not_found', `Every file of ${label} is excluded.`);
  throw new CtxosError(
    'not_found',
    `${label} has no files, or git ignores them all. To inspect ignored files, start the path with their directory.${await formatNearestDirectory(context, label)}`,
  );
}

async function resolveSlotTarget(context: OperationContext, input: string): Promise<SymbolTarget> {
  const slot = createSlotStore(context).get(input);
  const file = resolveExistingPath(context, slot.path) && (await readParsedFile(context, slot.path));
  const declaration = file && findSlotDeclaration(slot, file);
  if (!file || !declaration)
    throw new CtxosError('stale_slot', `${slot.name} no longer exists in ${slot.path}. Explore again.`);
  return { kind: 'symbol', path: slot.path, file, declaration, slot: slot.number };
}

export async function findSymbolTargets(
  context: OperationContext,
  selector: string,
  pathFilter?: (path: string) => boolean,
): Promise<SymbolTarget[]> {
  const matches = await findDeclarations(await getContextIndex(context), selector, pathFilter);
  return matches.map(({ file, declaration }) => ({ kind: 'symbol', path: file.path, file, declaration }));
}

const selectSymbolTargets = (file: ParsedFile, selector: string): SymbolTarget[] =>
  selectDeclarations(file.declarations, selector).map((declaration) => ({
    kind: 'symbol',
    path: file.path,
    file,
    declaration,
  }));

/** Finds `selector` in files that are not in the index. */
async function findIgnoredSymbolTargets(context: OperationContext, paths: readonly string[], selector: string) {
  const word =
    selector
      .replace(/[([].*$/, '')
      .match(/[\p{L}\p{N}_]+/gu)
      ?.at(-1) ?? selector;
  const targets: SymbolTarget[] = [];
  const readText = (path: string) => ignoreErrors(() => readMaskedText(context, path));
  for (const path of paths) {
    const text = detectLanguage(path, readText) && readText(path);
    if (text?.includes(word))
      targets.push(...selectSymbolTargets(await parseFileText(context.base, path, text), selector));
  }
  return targets;
}

/** Resolves `query` in the installed dependencies. Returns [] if it selects nothing there. */
async function resolveDependencyTargets(
  context: OperationContext,
  query: DependencyQuery,
  options: ResolveOptions,
): Promise<CodeTarget[]> {
  if (!options.includesIgnored) return [];
  const readFile = (path: string) => readParsedFile(context, path);
  const { modulePath, symbols } = await findDependencyTargets(
    context.base,
    await getContextIndex(context),
    query,
    readFile,
  );
  return modulePath ? resolvePathTargets(context, modulePath, options) : symbols;
}

async function resolveSymbolTargets(
  context: OperationContext,
  pathInput: string,
  selector: string,
  options: ResolveOptions,
): Promise<CodeTarget[]> {
  if (pathInput !== '' && !resolveExistingPath(context, pathInput)) {
    const moduleTargets = await resolveDependencyTargets(context, { source: pathInput, selector }, options);
    if (moduleTargets.length > 0) return moduleTargets;
  }
  const [pathTarget] = pathInput === '' ? [] : await resolvePathTargets(context, pathInput, options);
  if (pathTarget?.kind === 'file') {
    const file = await readParsedFile(context, pathTarget.path);
    const targets = selectSymbolTargets(file, selector);
    if (targets.length > 0) return targets;
    const importedTargets = await resolveDependencyTargets(context, { importerPath: file.path, selector }, options);
    if (importedTargets.length > 0) return importedTargets;
    // The symbol may have moved, or be inherited from a class in another file.
    const otherTargets = (
      await findSymbolTargets(context, selector.split('.').at(-1) ?? '', (path) => path !== file.path)
    ).map(formatTargetName);
    const hint = otherTargets.length > 0 ? ` Other files declare ${formatList(otherTargets, 5)}.` : '';
    throw new CtxosError('no_symbol', formatMissingSymbol(file, selector) + hint);
  }
  const paths = pathTarget && new Set(pathTarget.paths);
  const targets = pathTarget?.isIgnored
    ? await findIgnoredSymbolTargets(context, pathTarget.paths, selector)
    : await findSymbolTargets(context, selector, (path) => paths?.has(path) ?? !options.isExcluded?.(path));
  if (targets.length > 0) return targets;
  const importedTargets = pathTarget ? [] : await resolveDependencyTargets(context, { selector }, options);
  if (importedTargets.length > 0) return importedTargets;
  const index = await getContextIndex(context);
  const nearest = await findNearestDeclarations(index, selector);
  const hint =
    (nearest.length > 0 ? ` Nearest: ${nearest.join(', ')}.` : '') +
    (nearest.length > 1 ? '' : formatMentions(index, selector));
  throw new CtxosError(
    'no_symbol',
    `No declaration of ${truncateText(selector, 80)} found${pathTarget ? ` in ${pathTarget.label}` : ''}.${hint || ' Try pattern, or explore.'}`,
  );
}

async function resolvePathTargets(
  context: OperationContext,
  input: string,
  options: ResolveOptions,
): Promise<(FileTarget | GroupTarget)[]> {
  const resolvedPath = resolveExistingPath(context, input);
  if (resolvedPath && statSync(resolvedPath.absolute).isDirectory())
    return [await resolveGroupTarget(context, input, resolvedPath.path, options)];
  if (resolvedPath) {
    await context.services.assertStoreFileAccess(context, resolvedPath.absolute, 'read');
    return [{ kind: 'file', path: resolvedPath.path }];
  }
  return isGlob(input)
    ? [await resolveGroupTarget(context, input, undefined, options)]
    : throwMissingFile(context, resolveReadablePath(context.base, input).path);
}

// `:10-40`, `:10-`, `:10`, a compiler's `:10:5`, or a web link's `#L10-L40`.
const LINE_RANGE_TARGET = /^(.+?)(?::|#L)(\d+)(?::\d+|(-)L?(\d*))?$/;

/** Resolves a path, range, symbol, slot or glob. An existing file takes precedence over any other reading of `text`. */
export async function resolveTargets(
  context: OperationContext,
  text: string,
  options: ResolveOptions = {},
): Promise<CodeTarget[]> {
  const input = text.trim();
  if (resolveExistingPath(context, input)) return resolvePathTargets(context, input, options);
  if (parseSlotNumber(input)) return [await resolveSlotTarget(context, input)];

  const [, path, first, dash, last] = input.match(LINE_RANGE_TARGET) ?? [];
  if (path) {
    const span = { first: Math.max(1, Number(first)), last: dash ? Number(last || Infinity) : Number(first) };
    if (span.last < span.first)
      throw new CtxosError('bad_input', `${input} ends before it starts. Line numbers start at 1.`);
    return (await resolvePathTargets(context, path, options)).map((target) =>
      target.kind === 'file' ? { ...target, span } : target,
    );
  }
  const separatorIndexes = [...input.matchAll(/#/g)].map(({ index }) => index);
  const separatorIndex =
    separatorIndexes.findLast((index) => index > 0 && resolveExistingPath(context, input.slice(0, index))) ??
    separatorIndexes[0];
  const moduleTargets =
    separatorIndex === undefined ? await resolveDependencyTargets(context, { source: input }, options) : [];
  if (moduleTargets.length > 0) return moduleTargets;
  return separatorIndex === undefined
    ? resolvePathTargets(context, input, options)
    : resolveSymbolTargets(context, input.slice(0, separatorIndex), input.slice(separatorIndex + 1), options);
}

/** Separates the `!glob` exclusions in `paths` from the targets. Exclusions alone apply to the whole base. */
export function splitExclusions(context: OperationContext, paths: readonly string[]) {
  const isExclusion = (name: string) => name.startsWith('!') && !resolveExistingPath(context, name);
  const targetNames = [...new Set(paths.filter((name) => !isExclusion(name)))];
  const exclusions = paths.filter(isExclusion).map((name) => compileExclusion(context.base, name.slice(1)));
  return {
    targetNames: targetNames.length > 0 ? targetNames : ['.'],
    isExcluded: (path: string) => exclusions.some((isMatch) => isMatch(path)),
  };
}

export const formatTargetName = ({ path, file, declaration }: SymbolTarget) =>
  `${path}#${formatSymbolSelector(file.declarations, declaration)}`;

/** Formats any target as an argument that resolves to it. */
export function formatTargetLabel(target: CodeTarget): string {
  if (target.kind !== 'file') return target.kind === 'symbol' ? formatTargetName(target) : target.label;
  const { path, span } = target;
  return span ? `${path}:${span.first}-${Number.isFinite(span.last) ? span.last : ''}` : path;
}
