import {
  answerDiff,
  answerPath,
  type CodeTarget,
  type CodeView,
  DEFAULT_ANSWER_BUDGET,
  findUsedDefinitions,
  type MatchContext,
  readTargetViews,
  resolveTargets,
  searchTargets,
  splitExclusions,
  splitRevisionRange,
  type UsedDefinitions,
  type ViewMode,
} from '../code/index.ts';
import { readLog } from '../execution/index.ts';
import { findAnchoredMemories } from '../memory/index.ts';
import { CtxosError, toCtxosError } from '../platform/index.ts';
import { BYTES_PER_TOKEN } from '../text/index.ts';
import { getMaxReplyTokens, type OperationContext } from '../workspace/index.ts';

export interface InspectRequest {
  /** Code targets, `!glob` exclusions, `log:ID`, or for view `diff` a git range. */
  readonly paths: readonly string[];
  readonly view?: ViewMode | 'path' | 'diff';
  readonly pattern?: string;
  /** The number of lines to show before and after each match. */
  readonly context?: number;
  /** In tokens. Default: the limit of the caller's client. */
  readonly budget?: number;
}

/** Sizes in tokens. Without a `budget`, what the caller did not name gets less than the client's limit. */
interface ReplyLimits {
  readonly reply: number;
  /** For the listing of a directory, or the contents of a glob. */
  readonly listing: number;
  readonly search: number;
  /** For a view that answers a question, such as `path`. */
  readonly answer: number;
}

export interface Inspection {
  readonly views: readonly (CodeView | { readonly kind: 'log'; readonly name: string; readonly text: string })[];
  /** One for each target that could not be read. */
  readonly errors: readonly CtxosError[];
  /** Set if no target was found. */
  readonly miss?: Pick<CtxosError, 'code' | 'message'> | undefined;
  readonly usedDefinitions?: UsedDefinitions | undefined;
  readonly memoryLines: readonly string[];
  /** The files that the reply substitutes for, which the usage metrics compare it with. */
  readonly baselinePaths: readonly string[];
  readonly limits: ReplyLimits;
}

const MAX_REPORTED_ERRORS = 5;
/** Reserved from each log's share of the budget. */
const LOG_OVERHEAD_TOKENS = 20;
const DEFAULT_LISTING_TOKENS = 2000;
const DEFAULT_SEARCH_TOKENS = 4000;
/** The default size up to which a search shows enclosing declarations. */
const DEFAULT_DECLARATION_TOKENS = 3000;
/** A request for more symbols than this is a survey, which needs no used definitions. */
const MAX_SYMBOLS_WITH_USES = 12;
/** The errors that mean that a valid target does not exist. */
const MISS_CODES: readonly CtxosError['code'][] = ['not_found', 'no_symbol', 'no_slot', 'stale_slot', 'bad_range'];

async function findTargetMemoryLines(context: OperationContext, targets: readonly CodeTarget[]): Promise<string[]> {
  const locations = targets.flatMap((target) => {
    if (target.kind === 'group') return [];
    return [{ path: target.path, symbols: target.kind === 'symbol' ? [target.declaration.qualifiedName] : undefined }];
  });
  return (await findAnchoredMemories(context, locations)).map(({ line }) => line);
}

async function findTargetUses(context: OperationContext, targets: readonly CodeTarget[], maxTokens: number) {
  // A symbol that is over budget is shown as an outline, which needs no used definitions.
  const symbols = targets
    .filter((target) => target.kind === 'symbol')
    .filter(
      ({ declaration }) =>
        declaration.kind !== 'section' && declaration.end - declaration.start < maxTokens * BYTES_PER_TOKEN,
    );
  if (symbols.length === 0 || symbols.length > MAX_SYMBOLS_WITH_USES) return undefined;
  const isShown = (path: string, line: number) =>
    targets.some((target) => {
      if (target.kind === 'group' || target.path !== path) return false;
      if (target.kind === 'symbol') return target.declaration.firstLine <= line && line <= target.declaration.lastLine;
      return !target.span || (target.span.first <= line && line <= target.span.last);
    });
  return findUsedDefinitions(context, symbols, isShown);
}

function getMatchContext({ context: lineCount, view, budget }: InspectRequest, limits: ReplyLimits): MatchContext {
  if (lineCount) return { kind: 'lines', lineCount };
  if (view === 'outline') return { kind: 'none' };
  const isRequested = view === 'code' || budget !== undefined;
  return {
    kind: 'declaration',
    maxTokens: Math.min(limits.search, isRequested ? Infinity : DEFAULT_DECLARATION_TOKENS),
  };
}

/** Summarizes the `errors` of a request in which every target failed. Throws unless they are all misses. */
function summarizeMisses(errors: readonly CtxosError[]): Inspection['miss'] {
  const rejection = errors.find(({ code }) => !MISS_CODES.includes(code));
  const messages = errors.slice(0, MAX_REPORTED_ERRORS).map(({ message }) => message);
  if (rejection) throw new CtxosError(rejection.code, messages.join('\n'));
  return errors[0] && { code: errors[0].code, message: messages.join('\n') };
}

/** Returns whether a path is among the files of `paths`, or undefined if there are no `paths`. */
export async function createPathFilter(
  context: OperationContext,
  paths: readonly string[] | undefined,
): Promise<((path: string) => boolean) | undefined> {
  if (!paths?.length) return undefined;
  const { targetNames, isExcluded } = splitExclusions(context, paths);
  const targets = (await Promise.all(targetNames.map((name) => resolveTargets(context, name, { isExcluded })))).flat();
  const scopedPaths = new Set(targets.flatMap((target) => (target.kind === 'group' ? target.paths : target.path)));
  // A diff also has deleted files, which are in a directory but not among its files.
  const directories = targets.flatMap((target) => (target.kind === 'group' && target.isDirectory ? target.label : []));
  const isInDirectory = (path: string) => directories.some((label) => label === '.' || path.startsWith(`${label}/`));
  return (path) => scopedPaths.has(path) || (isInDirectory(path) && !isExcluded(path));
}

async function readDiffView(context: OperationContext, names: readonly string[]): Promise<CodeView> {
  const { range, otherNames } = await splitRevisionRange(context, names);
  return answerDiff(context, range, await createPathFilter(context, otherNames));
}

/** Reads or searches the requested targets. Throws only if every target fails, and one for a reason other than a miss. */
export async function inspectTargets(context: OperationContext, request: InspectRequest): Promise<Inspection> {
  const { view, pattern, budget } = request;
  const reply = budget ?? getMaxReplyTokens(context.caller);
  const listing = budget ?? Math.min(reply, DEFAULT_LISTING_TOKENS);
  const answer = budget ?? Math.min(reply, DEFAULT_ANSWER_BUDGET);
  if (view === 'diff' && pattern === undefined) {
    const views = [await readDiffView(context, request.paths)];
    return { views, errors: [], memoryLines: [], baselinePaths: [], limits: { reply, listing, search: reply, answer } };
  }
  const { targetNames, isExcluded } = splitExclusions(context, request.paths);
  const views: Inspection['views'][number][] = [];
  const targetsByName: CodeTarget[][] = [];
  const errors: CtxosError[] = [];
  for (const name of targetNames) {
    try {
      if (name.startsWith('log:')) {
        const logBudget = reply / targetNames.length - LOG_OVERHEAD_TOKENS;
        views.push({ kind: 'log', name, text: await readLog(context.base, name, { pattern, budget: logBudget }) });
        continue;
      }
      const resolvedTargets = await resolveTargets(context, name, { isExcluded, includesIgnored: true });
      if (pattern === undefined && view !== 'path' && view !== 'diff')
        for (const target of resolvedTargets) views.push(...(await readTargetViews(context, target, view, listing)));
      targetsByName.push(resolvedTargets);
    } catch (error) {
      errors.push(toCtxosError(error));
    }
  }
  const targets = targetsByName.flat();
  const miss = errors.length === targetNames.length ? summarizeMisses(errors) : undefined;
  const isSurvey = budget === undefined && view !== 'code' && targets.some(({ kind }) => kind === 'group');
  const limits = { reply, listing, answer, search: isSurvey ? Math.min(reply, DEFAULT_SEARCH_TOKENS) : reply };
  if (pattern !== undefined) {
    if (targets.length > 0)
      views.push(await searchTargets(context, targets, pattern, limits.search, getMatchContext(request, limits)));
    return { views, errors, miss, memoryLines: [], baselinePaths: [], limits };
  }
  if (view === 'path' && errors.length === 0) views.push(...(await answerPath(context, targetsByName, answer)));
  const showsCode = view === undefined || view === 'code';
  const showsContent = showsCode || view === 'outline';
  return {
    views,
    errors,
    miss,
    usedDefinitions: showsCode ? await findTargetUses(context, targets, reply) : undefined,
    memoryLines: await findTargetMemoryLines(context, targets),
    baselinePaths: showsContent ? targets.flatMap((target) => (target.kind === 'group' ? [] : target.path)) : [],
    limits,
  };
}
