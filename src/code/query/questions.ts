// Answers a question in plain words with the views that `inspect` would give.
import { toCtxosError } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { getFileRole } from '../search/file-role.ts';
import { type CodeTarget, findSymbolTargets, getContextIndex, resolveTargets } from '../targets/resolve-targets.ts';
import { answerAboutTarget, answerDiff, answerPath } from './answers.ts';
import { type Explanation, explainQuestion, explainSymbols } from './explanation.ts';
import { searchTargets } from './pattern-search.ts';
import {
  isQuestionClause,
  isTaskClause,
  matchQuestion,
  type QuestionKind,
  type QuestionMatch,
  splitClauses,
} from './question-patterns.ts';
import { findRelations } from './relations.ts';
import { CURRENT_BRANCH_RANGE, resolveRevisionRange } from './revisions.ts';
import type { CodeView } from './views.ts';

export interface QuestionOptions {
  readonly maxTokens: number;
  readonly pathFilter?: ((path: string) => boolean) | undefined;
  /** False to leave a question that no pattern matches unanswered. */
  readonly explainsProse: boolean;
}

export interface Answer {
  readonly views: readonly CodeView[];
  /** The last of `views`, if it is the main path for a question in prose. */
  readonly explanation?: Explanation | undefined;
}

const MAX_TARGETS = 5;
const PRONOUN = /^(it|this|that|them)$/i;
const PLURAL_PRONOUN = /\b(each|they|them|their)\b/i;
const SYMBOL_EXPLANATION =
  /^(?:how (?:does|do) |explain |walk me through |trace )`?([\w$.:#/-]+)(?:\(\))?`?(?: work)?[?.]?$/i;

/** A target that does not suit the question leaves it to the next reading, or to the ranker. */
const ignoreRejection = (error: unknown) => (toCtxosError(error).code === 'internal' ? Promise.reject(error) : []);

async function resolveName(
  context: OperationContext,
  name: string,
  { pathFilter }: QuestionOptions,
): Promise<CodeTarget[]> {
  const symbols = /[#/]|:\d/.test(name) ? [] : await findSymbolTargets(context, name, pathFilter);
  const sourceSymbols = symbols.filter(({ path }) => getFileRole(path) === 'source');
  if (symbols.length > 0) return sourceSymbols.length > 0 ? sourceSymbols : symbols;
  // A file may be named without its directory.
  const fileName = name.replace(/[#:].*/, '');
  const paths = [...(await getContextIndex(context)).files.keys()].filter((path) => path.endsWith(`/${fileName}`));
  const target = paths.length === 1 ? paths[0] + name.slice(fileName.length) : name;
  return resolveTargets(context, name)
    .catch(() => resolveTargets(context, target))
    .catch(ignoreRejection);
}

function formatRange({ kind, names: [first, second] }: QuestionMatch): string | undefined {
  if (kind === 'branchDiff') return CURRENT_BRANCH_RANGE;
  if (kind === 'recentDiff') return first ? `HEAD~${first}..HEAD` : 'HEAD^!';
  if (kind === 'commitDiff') return `${first}^!`;
  return second ? `${first}..${second}` : first;
}

async function answerAboutSymbols(
  context: OperationContext,
  kind: Exclude<QuestionKind, 'path' | 'diff' | `${string}Diff`>,
  targets: readonly CodeTarget[],
  maxTokens: number,
): Promise<CodeView[]> {
  const symbols = targets.filter((target) => target.kind === 'symbol');
  if (kind === 'definition') return symbols.length > 0 ? [{ kind: 'definitions', symbols }] : [];
  if (kind === 'uses') {
    const pattern = symbols[0] && `(?<![\\w$])${RegExp.escape(symbols[0].declaration.name)}(?![\\w$])`;
    return pattern ? [await searchTargets(context, await resolveTargets(context, '.'), pattern, maxTokens)] : [];
  }
  if (kind === 'overview' && targets[0]?.kind !== 'group') return [];
  const isRelation = kind === 'callers' || kind === 'callees' || kind === 'tests';
  // Of the declarations with one name, those that can be implemented come first.
  const isAbstract = (target: CodeTarget) =>
    target.kind === 'symbol' &&
    (target.file.declarations[target.declaration.parent] ?? target.declaration).kind === 'interface';
  const orderedTargets = kind === 'implementations' && targets.some(isAbstract) ? targets.filter(isAbstract) : targets;
  const views: CodeView[] = [];
  for (const target of orderedTargets.slice(0, MAX_TARGETS))
    views.push(
      ...(await (isRelation ? findRelations(target, kind, context) : answerAboutTarget(context, kind, target))),
    );
  const omittedSymbols = symbols.filter((symbol) => orderedTargets.indexOf(symbol) >= MAX_TARGETS);
  return omittedSymbols.length > 0
    ? [...views, { kind: 'definitions', symbols: omittedSymbols, omittedView: kind }]
    : views;
}

async function answerMatch(
  context: OperationContext,
  match: QuestionMatch,
  options: QuestionOptions,
): Promise<CodeView[]> {
  const { kind, names } = match;
  if (kind === 'diff' || kind === 'branchDiff' || kind === 'recentDiff' || kind === 'commitDiff') {
    const rangeText = formatRange(match);
    const range = rangeText === undefined ? undefined : await resolveRevisionRange(context.base.root, rangeText);
    return rangeText && !range ? [] : [await answerDiff(context, range, options.pathFilter)];
  }
  const stops = await Promise.all(names.map((name) => resolveName(context, name, options)));
  if (stops.some((targets) => targets.length === 0)) return [];
  if (kind === 'path') return answerPath(context, stops, options.maxTokens);
  return answerAboutSymbols(context, kind, stops[0] ?? (await resolveTargets(context, '.')), options.maxTokens);
}

const hasImplementations = (view: CodeView) => view.kind === 'implementations' && view.implementations.length > 0;

/** Answers `clause` by the first of its readings that applies. A pronoun stands for `previousName`. */
async function answerClause(context: OperationContext, clause: string, previousName: string, options: QuestionOptions) {
  const matches = matchQuestion(clause);
  for (const match of matches) {
    const names = match.names.map((name) => (PRONOUN.test(name) ? previousName : name));
    const views = names.includes('')
      ? []
      : await answerMatch(context, { ...match, names }, options).catch(ignoreRejection);
    // "Where is X implemented" asks for the definition of an X that has no implementations.
    const isMisread = match.kind === 'implementations' && match !== matches.at(-1) && !views.some(hasImplementations);
    if (views.length > 0 && !isMisread) return { views, name: names[0] };
  }
  return undefined;
}

/** Answers "How does X work?" if X is the name of one or two functions or types. */
async function explainNamedSymbol(context: OperationContext, intent: string, options: QuestionOptions) {
  const name = intent.match(SYMBOL_EXPLANATION)?.[1]?.replace(/\.$/, '');
  const targets = name && /[A-Z_.#:]/.test(name) ? await resolveName(context, name, options) : [];
  const symbols = targets.filter((target) => target.kind === 'symbol');
  if (!name || symbols.length === 0 || symbols.length > 2) return undefined;
  return explainSymbols(await getContextIndex(context), symbols, name, options.maxTokens);
}

/** Answers the questions in `intent`. Returns undefined if it has none, or also reports a defect or requests a change. */
export async function answerQuestion(
  context: OperationContext,
  intent: string,
  options: QuestionOptions,
): Promise<Answer | undefined> {
  const clauses = splitClauses(intent);
  if (clauses.some((clause) => isTaskClause(clause) && matchQuestion(clause).length === 0)) return undefined;
  const views: CodeView[] = [];
  const otherClauses: string[] = [];
  let previousName = '';
  for (const clause of clauses) {
    const answer = await answerClause(context, clause, previousName, options);
    if (!answer) otherClauses.push(clause);
    previousName = answer?.name ?? previousName;
    // Two clauses, such as "What is this and how do I build it?", can have one answer.
    const isNew = (view: CodeView) =>
      !/^(overview|diff)$/.test(view.kind) || !views.some(({ kind }) => kind === view.kind);
    views.push(...(answer?.views.filter(isNew) ?? []));
  }
  // A fragment such as "and why?", or "how does each work?" after a list with code, is covered by the answer to the clause before it.
  const hasBodies = views.some((view) => view.kind === 'implementations' && view.bodies.length > 0);
  const isCovered = (clause: string) =>
    views.length > 0 && (clause.split(' ').length <= 3 || (hasBodies && PLURAL_PRONOUN.test(clause)));
  const isProseQuestion = (clause: string) => isQuestionClause(clause) && !isCovered(clause);
  if (!options.explainsProse || !otherClauses.some(isProseQuestion) || otherClauses.some(isTaskClause))
    return views.length > 0 ? { views } : undefined;
  const symbolPath = await explainNamedSymbol(context, intent, options);
  if (symbolPath) return { views: [symbolPath] };
  const explanation = await explainQuestion(await getContextIndex(context), intent, options);
  if (explanation) views.push(explanation);
  return views.length > 0 ? { views, explanation } : undefined;
}
