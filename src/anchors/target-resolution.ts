import { createSlotStore, findDeclarations } from '../code/index.ts';
import { CtxosError, type ErrorCode, resolveContainedPath } from '../platform/index.ts';
import { findClosestName, formatList, redactSecrets, truncateText } from '../text/index.ts';
import { getBaseId, type OperationContext } from '../workspace/index.ts';
import { type Anchor, formatAnchor, parseAnchor } from './anchor.ts';
import { getCodeView } from './code-view.ts';
import { getUnqualifiedName, hashAnchor, isGlobPattern } from './resolve.ts';

/** Why a target did not resolve exactly. */
interface AnchorProblem {
  /** `target`: no anchor was created. `symbol`: the symbol did not resolve, so the anchor is the whole file. */
  readonly kind: 'target' | 'symbol';
  readonly code: ErrorCode;
  /** The cause as a sentence that names the target, with secrets redacted. */
  readonly message: string;
}

export interface CreatedAnchors {
  readonly anchors: Anchor[];
  readonly problems: AnchorProblem[];
  /** `problems` as reply lines, each of which also states the fallback. */
  readonly notes: string[];
}

const createProblem = (kind: AnchorProblem['kind'], code: ErrorCode, message: string): AnchorProblem => ({
  kind,
  code,
  message: redactSecrets(message).text,
});

/** Returns the qualified name in `path` that equals `input` or ends with it. */
async function resolveSymbolName(context: OperationContext, path: string, input: string): Promise<string> {
  const fileInfo = getCodeView(context).readFileInfo(path);
  const names = typeof fileInfo === 'object' ? [...(await fileInfo.getSymbolHashes()).keys()] : [];
  const requestedName = input.replace(/::|#/g, '.').replace(/(?:\(\)|\[\d+\])$/, '');
  const [firstMatch, ...otherMatches] = names.includes(requestedName)
    ? [requestedName]
    : names.filter((name) => name.endsWith(`.${requestedName}`));
  if (firstMatch && otherMatches.length === 0) return firstMatch;
  if (firstMatch)
    throw new CtxosError('ambiguous', `${input} could be ${formatList([firstMatch, ...otherMatches], 4)}.`);
  const suggestion = findClosestName(requestedName, [...names, ...names.map(getUnqualifiedName)]);
  throw new CtxosError('not_found', `${path} declares no ${input}${suggestion ? ` (${suggestion}?)` : ''}.`);
}

/** Resolves a slot such as `S1`, or a bare `#name`, to its file and symbol. */
async function resolveSlotOrSymbol(context: OperationContext, input: string): Promise<Anchor> {
  if (!input.startsWith('#')) {
    const { path, name } = createSlotStore(context).get(input);
    return { path, symbol: name };
  }
  const declarations = await findDeclarations(await getCodeView(context).getIndex(), input.slice(1));
  const names = [...new Set(declarations.map(({ file, declaration }) => `${file.path}#${declaration.qualifiedName}`))];
  if (names.length > 1) throw new CtxosError('ambiguous', `The name is ambiguous: ${formatList(names, 4)}.`);
  if (!names[0]) throw new CtxosError('not_found', 'No declaration has that name.');
  return parseAnchor(names[0]);
}

async function resolveAnchorTarget(
  context: OperationContext,
  input: string,
  problems: AnchorProblem[],
): Promise<Anchor> {
  const { root } = context.base;
  const codeView = getCodeView(context);
  const toRelativePath = (name: string) => resolveContainedPath(root, name.replaceAll('\\', '/')).path;
  const parseSymbolTarget = () =>
    /^(#.|\[?S\d+\]?$)/.test(input) ? resolveSlotOrSymbol(context, input) : parseAnchor(input);
  const parsedAnchor: Anchor = codeView.readFileInfo(input) ? { path: input } : await parseSymbolTarget();
  // Drop a `:start-end` suffix copied from a reply: line numbers are not stable.
  const path = toRelativePath(
    codeView.readFileInfo(parsedAnchor.path) ? parsedAnchor.path : parsedAnchor.path.replace(/:\d+(-\d+)?$/, ''),
  );
  if (path === '') throw new CtxosError('bad_input', 'The path is the root of the base.');
  if (!codeView.readFileInfo(path)) {
    if (isGlobPattern(path) && !parsedAnchor.symbol) return { path };
    throw new CtxosError('not_found', 'There is no such file.');
  }
  try {
    return parsedAnchor.symbol
      ? { path, symbol: await resolveSymbolName(context, path, parsedAnchor.symbol) }
      : { path };
  } catch (error) {
    if (!(error instanceof CtxosError)) throw error;
    problems.push(createProblem('symbol', error.code, error.message));
    return { path };
  }
}

/** Resolves and hashes `targets`. A target that does not resolve is reported in `problems` instead of thrown. */
export async function createAnchors(
  context: OperationContext,
  targets: readonly string[],
  scope: 'base' | 'personal',
): Promise<CreatedAnchors> {
  const anchors = new Map<string, Anchor>();
  const problems: AnchorProblem[] = [];
  for (const target of targets.map((input) => input.trim()).filter(Boolean)) {
    try {
      const anchor = await hashAnchor(getCodeView(context), await resolveAnchorTarget(context, target, problems));
      const base = scope === 'personal' ? { base: getBaseId(context.base.mainRoot) } : {};
      if (anchor) anchors.set(formatAnchor(anchor), { ...anchor, ...base });
    } catch (error) {
      if (!(error instanceof CtxosError)) throw error;
      const message = `Not anchored to ${truncateText(target, 100)}: ${truncateText(error.message, 300)}`;
      problems.push(createProblem('target', error.code, message));
    }
  }
  const notes = problems.map(({ kind, message }) =>
    kind === 'symbol' ? `Anchored to the whole file: ${message}` : message,
  );
  return { anchors: [...anchors.values()], problems, notes };
}
