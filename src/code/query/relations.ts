import { CtxosError } from '../../platform/index.ts';
import { formatCount, splitLines } from '../../text/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { findCallees } from '../references/callees.ts';
import { findCallSites } from '../references/callers.ts';
import type { Reference } from '../references/reference.ts';
import { findRelatedTests } from '../references/related-tests.ts';
import { findIndexedDeclaration } from '../targets/declaration-lookup.ts';
import {
  type CodeTarget,
  formatTargetName,
  getContextIndex,
  readParsedFile,
  type SymbolTarget,
} from '../targets/resolve-targets.ts';
import { formatNoDeclarations } from '../targets/symbol-selector.ts';

export type Relation = 'callers' | 'callees' | 'tests';

export interface RelationView {
  readonly kind: 'relation';
  readonly relation: Relation;
  readonly targetName: string;
  /** `text` is the source line of a call site, and empty for the other relations. */
  readonly references: readonly (Reference & { readonly text: string })[];
}

const MAX_SYMBOLS = 25;

function createRelationView(
  index: CodeIndex,
  relation: Relation,
  targetName: string,
  references: readonly Reference[],
): RelationView {
  const linesByPath = new Map<string, string[]>();
  const readLine = ({ path, line }: Reference) =>
    linesByPath.getOrInsertComputed(path, () => splitLines(index.readText(path) ?? ''))[line - 1] ?? '';
  return {
    kind: 'relation',
    relation,
    targetName,
    references: references.map((reference) => ({
      ...reference,
      text: relation === 'callers' ? readLine(reference) : '',
    })),
  };
}

async function findSymbolRelation(
  target: SymbolTarget,
  relation: Relation,
  context: OperationContext,
): Promise<RelationView> {
  const index = await getContextIndex(context);
  const indexed = await findIndexedDeclaration(index, target.path, target.declaration);
  if (!indexed)
    throw new CtxosError(
      'not_indexed',
      `${target.path} is ignored or minified, so its ${relation} are unknown. Use pattern.`,
    );
  const findReferences = { callers: findCallSites, callees: findCallees, tests: findRelatedTests }[relation];
  return createRelationView(
    index,
    relation,
    formatTargetName(target),
    await findReferences(index, target.path, indexed),
  );
}

/** Finds the callers, callees or tests of a symbol, or of each function in a file or line range. */
export async function findRelations(
  target: CodeTarget,
  relation: Relation,
  context: OperationContext,
): Promise<RelationView[]> {
  if (target.kind === 'symbol') return [await findSymbolRelation(target, relation, context)];
  if (target.kind === 'group')
    throw new CtxosError(
      'bad_input',
      `${relation} requires a file or a symbol, not ${formatCount(target.paths.length, 'file')}.`,
    );
  const { path, span } = target;
  if (relation === 'tests' && !span) {
    const index = await getContextIndex(context);
    return [createRelationView(index, relation, path, await findRelatedTests(index, path))];
  }
  const file = await readParsedFile(context, path);
  const callables = file.declarations.filter(
    ({ kind, firstLine, lastLine }) =>
      (kind === 'function' || kind === 'method') && (!span || (firstLine <= span.last && lastLine >= span.first)),
  );
  if (file.declarations.length === 0)
    throw new CtxosError('no_symbol', `${formatNoDeclarations(path, file.text)} Use pattern.`);
  if (callables.length === 0)
    throw new CtxosError('no_symbol', `${path} has no function in that range. Pass a symbol, such as ${path}#name.`);
  if (callables.length > MAX_SYMBOLS)
    throw new CtxosError('too_large', `${path} has ${callables.length} functions. Pass one, such as ${path}#name.`);
  const views: RelationView[] = [];
  for (const declaration of callables)
    views.push(await findSymbolRelation({ kind: 'symbol', path, file, declaration }, relation, context));
  return views;
}
