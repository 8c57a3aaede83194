// Builds the views that answer each kind of question about resolved targets, for `explore` and `inspect` alike.
import { posix } from 'node:path';
import { CtxosError } from '../../platform/index.ts';
import { formatCount } from '../../text/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { isCallableKind } from '../references/call-graph.ts';
import { findImplementations, type Implementation } from '../references/implementations.ts';
import type { CodeSymbol } from '../references/reference.ts';
import { getFileRole } from '../search/file-role.ts';
import { findIndexedDeclaration } from '../targets/declaration-lookup.ts';
import { type CodeTarget, formatTargetLabel, getContextIndex } from '../targets/resolve-targets.ts';
import { findEnclosingDeclaration, formatNoDeclarations } from '../targets/symbol-selector.ts';
import { findHistory, type HistoryView } from './commit-log.ts';
import { type DiffView, findDiff } from './diff.ts';
import { explainSymbols } from './explanation.ts';
import { findImpact, type ImpactView } from './impact.ts';
import { findOverview, type OverviewView } from './overview.ts';
import { type PathStep, type PathView, readFileLines } from './path-view.ts';
import { getUncommittedRange, type RevisionRange, resolveRevisionRange } from './revisions.ts';
import { findShortestPath, withMethods } from './shortest-path.ts';

export interface ImplementationsView extends CodeSymbol {
  readonly kind: 'implementations';
  readonly targetName: string;
  readonly implementations: readonly Implementation[];
  /** The code of the target and of its implementations, if they are few. Those in source files have priority. */
  readonly bodies: readonly PathStep[];
  /** True if test files were not searched, because too many name the type. */
  readonly hasSkippedTests: boolean;
}

export type AnswerView = OverviewView | PathView | ImplementationsView | ImpactView | DiffView | HistoryView;

/** The views that answer a question about one target. */
export type TargetQuestion = 'overview' | 'implementations' | 'impact' | 'history';

/** The size of an answer in tokens, unless a budget is passed or the client's limit is lower. */
export const DEFAULT_ANSWER_BUDGET = 4000;
const MAX_FILE_SYMBOLS = 80;
const MAX_PATH_ENTRIES = 4;
const MAX_SHOWN_IMPLEMENTATIONS = 8;

/** Returns the symbol that `target` is, those that its line range touches, or the top-level ones of its file. */
async function listTargetSymbols(index: CodeIndex, target: CodeTarget, viewName: string): Promise<CodeSymbol[]> {
  if (target.kind === 'group')
    throw new CtxosError(
      'bad_input',
      `${viewName} requires a file or a symbol, not ${formatCount(target.paths.length, 'file')}.`,
    );
  const { path } = target;
  if (target.kind === 'symbol') {
    const declaration = await findIndexedDeclaration(index, path, target.declaration);
    if (declaration) return [{ path, declaration }];
    throw new CtxosError(
      'not_indexed',
      `${path} is ignored or minified, so view ${viewName} is unavailable. Use pattern.`,
    );
  }
  const declarations = (await index.getParseResult(path))?.declarations ?? [];
  const { first = 1, last = Infinity } = target.span ?? {};
  const selected = declarations.filter((declaration) => {
    const { line, kind } = declaration;
    const isInSpan = first <= line && line <= last && !/^(field|test|impl|section)$/.test(kind);
    return isInSpan || (target.span && findEnclosingDeclaration(declarations, first) === declaration);
  });
  if (selected.length === 0)
    throw new CtxosError(
      'no_symbol',
      target.span
        ? `${formatTargetLabel(target)} is in no declaration.`
        : formatNoDeclarations(path, index.readText(path) ?? ''),
    );
  if (selected.length > MAX_FILE_SYMBOLS)
    throw new CtxosError(
      'too_large',
      `${path} has ${selected.length} declarations. Pass one, such as ${path}#name, or a line range.`,
    );
  return selected.map((declaration) => ({ path, declaration }));
}

/** Lists `target` and its `implementations`, each followed by the methods that are declared outside it, as in Go. */
async function listImplementationBodies(
  index: CodeIndex,
  target: CodeSymbol,
  implementations: readonly Implementation[],
): Promise<PathStep[]> {
  const allSymbols = implementations.flatMap(({ path, declaration, resolved, name }) =>
    // The declaration of a local or anonymous type is the function around it.
    declaration && resolved && name?.endsWith(declaration.name) ? { path, declaration } : [],
  );
  const symbols = allSymbols.filter(
    ({ path }) => allSymbols.length <= MAX_SHOWN_IMPLEMENTATIONS || getFileRole(path) === 'source',
  );
  if (symbols.length === 0 || symbols.length > MAX_SHOWN_IMPLEMENTATIONS) return [];
  const bodies: CodeSymbol[] = [];
  for (const symbol of symbols) {
    const { line, lastLine } = symbol.declaration;
    const isOutside = ({ path, declaration }: CodeSymbol) =>
      path !== symbol.path || declaration.line < line || declaration.line > lastLine;
    bodies.push(symbol, ...(await withMethods(index, [symbol])).filter(isOutside));
  }
  return [...bodies, target].map((symbol) => ({ ...symbol, fileLines: readFileLines(index, symbol.path), weight: 1 }));
}

async function findImplementationViews(index: CodeIndex, target: CodeTarget): Promise<ImplementationsView[]> {
  const symbols = await listTargetSymbols(index, target, 'implementations');
  const types = symbols.filter(({ declaration }) => /^(class|interface)$/.test(declaration.kind));
  const views: ImplementationsView[] = [];
  for (const symbol of types.length > 0 ? types : symbols.slice(0, 1)) {
    const targetName = `${symbol.path}#${symbol.declaration.qualifiedName}`;
    const found = await findImplementations(index, symbol);
    const bodies = await listImplementationBodies(index, symbol, found.implementations);
    views.push({ kind: 'implementations', ...symbol, targetName, ...found, bodies });
  }
  return views;
}

export async function answerAboutTarget(
  context: OperationContext,
  question: TargetQuestion,
  target: CodeTarget,
): Promise<AnswerView[]> {
  if (question === 'history') return [await findHistory(context, target)];
  const index = await getContextIndex(context);
  if (question === 'implementations') return findImplementationViews(index, target);
  if (question === 'impact')
    return [await findImpact(index, await listTargetSymbols(index, target, question), formatTargetLabel(target))];
  if (target.kind === 'group' && (!target.isDirectory || target.isIgnored))
    throw new CtxosError('bad_input', `overview requires a directory that git does not ignore, not ${target.label}.`);
  const directory = target.kind === 'group' ? target.label : posix.dirname(target.path);
  return [await findOverview(index, directory === '.' ? '' : directory)];
}

/**
 * Finds the call path between each two consecutive `stops`, or the main path from a single one. Each stop is the
 * targets that one name resolves to.
 */
export async function answerPath(
  context: OperationContext,
  stops: readonly (readonly CodeTarget[])[],
  maxTokens: number,
): Promise<PathView[]> {
  const index = await getContextIndex(context);
  const views: PathView[] = [];
  let previous: { symbols: CodeSymbol[]; name: string } | undefined;
  for (const targets of stops) {
    const symbols = (await Promise.all(targets.map((target) => listTargetSymbols(index, target, 'path')))).flat();
    const [firstTarget] = targets;
    const declaration = firstTarget?.kind === 'symbol' ? firstTarget.declaration : undefined;
    const name = declaration?.[targets.length > 1 ? 'name' : 'qualifiedName'] ?? targets.map(formatTargetLabel).join();
    if (previous) views.push(await findShortestPath(index, previous.symbols, symbols, [previous.name, name]));
    previous = { symbols, name };
  }
  if (!previous || views.length > 0) return views;
  const getSize = ({ declaration }: CodeSymbol) =>
    isCallableKind(declaration) ? declaration.end - declaration.start : 0;
  const entries = previous.symbols.toSorted((a, b) => getSize(b) - getSize(a)).slice(0, MAX_PATH_ENTRIES);
  return [await explainSymbols(index, entries, previous.name, maxTokens)];
}

/** Finds the changes of `range`, by default the uncommitted ones. */
export async function answerDiff(
  context: OperationContext,
  range: RevisionRange | undefined,
  pathFilter?: (path: string) => boolean,
): Promise<DiffView> {
  return findDiff(await getContextIndex(context), range ?? (await getUncommittedRange(context.base.root)), pathFilter);
}

/** Separates the git range among `names` from the paths. A file takes precedence over a revision of the same name. */
export async function splitRevisionRange(context: OperationContext, names: readonly string[]) {
  const paths = [...(await getContextIndex(context)).files.keys()];
  for (const name of names) {
    if (name === '.' || paths.some((path) => `${path}/`.startsWith(`${name}/`))) continue;
    const range = await resolveRevisionRange(context.base.root, name);
    if (range) return { range, otherNames: names.filter((other) => other !== name) };
    if (/^[^/].*\w\.\.|^\.\.\w|\^!$|^\.\.\.$|^HEAD\b/.test(name))
      throw new CtxosError('not_found', `git cannot resolve the range ${name}. Pass A..B, A...B, A^! or one revision.`);
  }
  return { range: undefined, otherNames: names };
}
