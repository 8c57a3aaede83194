// Finds the symbols that a git range or the working tree changes, their callers, and the tests that reach them.
import { computeDiffHunks, formatCount, splitLines } from '../../text/index.ts';
import { STORE_NAME } from '../../workspace/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { detectLanguage } from '../languages/registry.ts';
import { buildWholeWordPattern } from '../references/reference.ts';
import { getFileRole } from '../search/file-role.ts';
import { findEnclosingDeclaration } from '../targets/symbol-selector.ts';
import type { TestCommand } from '../working-set/test-command.ts';
import { findReach, isCertainUse, listTestCommands, REACH_TIMEOUT_MS, type Reach } from './impact.ts';
import { readFileLines } from './path-view.ts';
import { type ChangedPath, listChangedPaths, type RevisionRange, readRevisionText } from './revisions.ts';

export interface ChangedSymbol {
  readonly path: string;
  /** Undefined for the lines outside any declaration. For a removed symbol, it is the old declaration. */
  readonly declaration: Declaration | undefined;
  readonly status: 'added' | 'changed' | 'signature changed' | 'removed';
  /** The removed and added lines, each prefixed with `-` or `+`. `@@ LINE` starts each further hunk. */
  readonly patchLines: readonly string[];
  /** Undefined if it was not looked up: for a test, a symbol that the working tree lacks, or beyond the limit. */
  readonly reach?: Reach;
  /** For a removed symbol: the `path:line` of each line of code that still has its name. */
  readonly remainingMentions?: readonly string[];
}

export interface DiffView {
  readonly kind: 'diff';
  readonly label: string;
  readonly fileCount: number;
  /** Source before tests. */
  readonly symbols: readonly ChangedSymbol[];
  /** A description of each changed file that has no entry in `symbols`. */
  readonly otherFiles: readonly string[];
  readonly testCommands: readonly TestCommand[];
}

const MAX_COMPARED_FILES = 150;
const MAX_SYMBOLS_WITH_REACH = 60;
const MAX_VISITS_PER_SYMBOL = 25;
const ROLE_ORDER = ['source', 'test', 'example', 'config', 'doc', 'derived'];

const getRoleOrder = (path: string) => ROLE_ORDER.indexOf(getFileRole(path));
export const isTestSymbol = ({ path, declaration }: ChangedSymbol) =>
  getFileRole(path) === 'test' || declaration?.kind === 'test';

async function compareDeclarations(index: CodeIndex, path: string, oldText: string, newText: string) {
  const parseDeclarations = async (text: string) => (await index.parseText(path, text))?.declarations ?? [];
  const [oldDeclarations, newDeclarations] = [await parseDeclarations(oldText), await parseDeclarations(newText)];
  // Overloads share a name, so a declaration's counterpart is preferably the one with the same signature.
  const findCounterpart = (declarations: readonly Declaration[], { qualifiedName, signature, kind }: Declaration) => {
    const namesakes = declarations.filter((other) => other.qualifiedName === qualifiedName && other.kind === kind);
    return namesakes.find((other) => other.signature === signature) ?? namesakes[0];
  };
  const patches = new Map<Declaration | undefined, string[]>();
  for (const { oldStart, newStart, lines } of computeDiffHunks(oldText, newText)) {
    let [oldLine, newLine] = [oldStart, newStart];
    const startedDeclarations = new Set<Declaration | undefined>();
    for (const line of lines.filter((text) => /^[-+]/.test(text))) {
      const isAdded = line.startsWith('+');
      const enclosing = findEnclosingDeclaration(
        isAdded ? newDeclarations : oldDeclarations,
        isAdded ? newLine++ : oldLine++,
      );
      const declaration =
        enclosing && !isAdded ? (findCounterpart(newDeclarations, enclosing) ?? enclosing) : enclosing;
      if (line.length === 1) continue;
      const isNextHunk = patches.has(declaration) && !startedDeclarations.has(declaration);
      patches.getOrInsert(declaration, []).push(...(isNextHunk ? [`@@ ${newStart}`] : []), line);
      startedDeclarations.add(declaration);
    }
  }
  return [...patches].map(([declaration, patchLines]): ChangedSymbol => {
    const previous = declaration && findCounterpart(oldDeclarations, declaration);
    const symbol = { path, declaration, patchLines };
    if (declaration && !newDeclarations.includes(declaration)) return { ...symbol, status: 'removed' };
    if (declaration && !previous) return { ...symbol, status: 'added' };
    const hasNewSignature = previous?.signature !== declaration?.signature && declaration?.kind !== 'variable';
    return { ...symbol, status: hasNewSignature ? 'signature changed' : 'changed' };
  });
}

async function compareFile(index: CodeIndex, { from, to }: RevisionRange, { path, oldPath }: ChangedPath) {
  const oldText = await readRevisionText(index.root, from, oldPath, path);
  const workingText = index.files.has(path) ? (index.readText(path)?.replaceAll('\r\n', '\n') ?? null) : undefined;
  const newText = to ? await readRevisionText(index.root, to, path, oldPath) : workingText;
  const name = path === oldPath ? path : `${oldPath} -> ${path}`;
  if (oldText === null || newText === null) return { symbols: [], description: `${name} (not compared)` };
  const isCode =
    detectLanguage(path, newText ?? oldText) &&
    (!detectLanguage(path) || /^(source|test|example)$/.test(getFileRole(path)));
  const symbols = isCode ? await compareDeclarations(index, path, oldText ?? '', newText ?? '') : [];
  if (newText === undefined) return { symbols, description: `${name} (deleted)` };
  if (oldText === undefined)
    return { symbols, description: `${name} (new, ${formatCount(splitLines(newText).length, 'line')})` };
  if (symbols.length > 0) return { symbols, description: path === oldPath ? undefined : name };
  const lines = computeDiffHunks(oldText, newText).flatMap((hunk) => hunk.lines);
  const countLines = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  return { symbols, description: `${name} (+${countLines('+')} -${countLines('-')})` };
}

function findRemainingMentions(index: CodeIndex, name: string): string[] {
  const pattern = new RegExp(buildWholeWordPattern(name), 'u');
  return index
    .findFilesMentioning(name)
    .filter((path) => detectLanguage(path, index.readText) && getFileRole(path) !== 'doc')
    .flatMap((path) =>
      readFileLines(index, path).flatMap((text, offset) => (pattern.test(text) ? `${path}:${offset + 1}` : [])),
    );
}

/** Adds the uses of `symbol` in the working tree. */
async function withUses(index: CodeIndex, symbol: ChangedSymbol, deadline: number): Promise<ChangedSymbol> {
  const { path, declaration, status } = symbol;
  if (!declaration || isTestSymbol(symbol) || performance.now() > deadline) return symbol;
  if (status === 'removed') return { ...symbol, remainingMentions: findRemainingMentions(index, declaration.name) };
  const namesakes = (await index.getParseResult(path))?.declarations.filter(
    ({ qualifiedName, kind }) => qualifiedName === declaration.qualifiedName && kind === declaration.kind,
  );
  const current = namesakes?.find(({ signature }) => signature === declaration.signature) ?? namesakes?.[0];
  if (!current) return symbol;
  const options = { maxVisits: MAX_VISITS_PER_SYMBOL, deadline, stopsAtFirstTest: true, skipsCommonSymbols: true };
  return { ...symbol, reach: await findReach(index, [{ path, declaration: current }], options) };
}

export async function findDiff(
  index: CodeIndex,
  range: RevisionRange,
  pathFilter: (path: string) => boolean = () => true,
): Promise<DiffView> {
  const deadline = performance.now() + REACH_TIMEOUT_MS;
  // The memory policy controls who reads the store's files.
  const changedPaths = (await listChangedPaths(index.root, range))
    .filter(({ path }) => pathFilter(path) && !path.split('/').includes(STORE_NAME))
    .sort((a, b) => getRoleOrder(a.path) - getRoleOrder(b.path));
  const symbols: ChangedSymbol[] = [];
  const otherFiles: string[] = [];
  let lookupCount = 0;
  for (const changedPath of changedPaths.slice(0, MAX_COMPARED_FILES)) {
    const comparison = await compareFile(index, range, changedPath);
    if (comparison.description) otherFiles.push(comparison.description);
    for (const symbol of comparison.symbols)
      symbols.push(++lookupCount > MAX_SYMBOLS_WITH_REACH ? symbol : await withUses(index, symbol, deadline));
  }
  const testPaths = symbols.flatMap((symbol) =>
    isTestSymbol(symbol) ? symbol.path : (symbol.reach?.tests.filter(isCertainUse).map(({ path }) => path) ?? []),
  );
  return {
    kind: 'diff',
    label: range.label,
    fileCount: changedPaths.length,
    symbols,
    otherFiles: [...otherFiles, ...changedPaths.slice(MAX_COMPARED_FILES).map(({ path }) => `${path} (not compared)`)],
    testCommands: listTestCommands(index, [...new Set(testPaths)].filter((path) => index.files.has(path)).slice(0, 12)),
  };
}
