import { compileAnchorGlob, parseAnchor } from '../anchors/index.ts';
import { CtxosError, ignoreErrors, toCtxosError } from '../platform/index.ts';
import { formatList } from '../text/index.ts';
import { isRepositoryText, type OperationContext } from '../workspace/index.ts';
import { type CodeScope, createBlockFinder, findBlock, getQualifiedBlockName, isOverflowBlock } from './blocks.ts';
import { listDocuments, type MapDocument } from './documents.ts';
import { sanitizeInlineText, UNTRUSTED_TEXT_NOTICE } from './format.ts';
import { MapGraph } from './graph.ts';
import { hasGraphOrDocuments, readGraph } from './graph-file.ts';

const MAX_LISTED_BLOCKS = 3;
const MAX_LISTED_RULES = 3;
const MAX_RULE_LENGTH = 280;

/** Resolves the `blocks` of a document to ids, skipping references that are unknown or ambiguous. */
export function listCitedBlockIds(graph: MapGraph, { blocks }: MapDocument): string[] {
  return blocks.flatMap((reference) => {
    try {
      return (graph.get('block', reference) ?? findBlock(graph, reference)).id;
    } catch (error) {
      if (error instanceof CtxosError) return [];
      throw error;
    }
  });
}

const isGlobalRule = ({ kind, blocks, about }: MapDocument) => kind === 'rule' && blocks.length + about.length === 0;

/** Lists the accepted rules and decisions, each with the anchors of its scope. */
function listRuleScopes(graph: MapGraph, documents: readonly MapDocument[]) {
  return documents
    .filter(({ kind, status }) => status === 'accepted' && (kind === 'rule' || kind === 'decision'))
    .map((document) => ({
      document,
      anchors: [
        ...graph.getMany('block', listCitedBlockIds(graph, document)).flatMap(({ anchors }) => anchors),
        ...document.about.map((target) => parseAnchor(target.replaceAll('\\', '/').replace(/^\.\/|\/$/g, ''))),
      ],
    }));
}

/** Returns the accepted rules and decisions whose scope matches `codeScopes`, followed by the unscoped rules. */
export function findApplicableRules(
  graph: MapGraph,
  documents: readonly MapDocument[],
  codeScopes: readonly CodeScope[],
): MapDocument[] {
  const scopes = listRuleScopes(graph, documents);
  const findScopes = createBlockFinder(scopes);
  const globs = scopes.flatMap(({ document, anchors }) =>
    anchors.map(({ path }) => ({ document, matches: compileAnchorGlob(path) })),
  );
  const matchingScopes = codeScopes.flatMap((codeScope) => [
    ...findScopes(codeScope),
    ...globs.filter(({ matches }) => matches?.(codeScope.path)),
  ]);
  const globalRules = scopes.map(({ document }) => document).filter(isGlobalRule);
  return [...new Set([...matchingScopes.map(({ document }) => document), ...globalRules])];
}

async function formatRuleLine(
  { base }: OperationContext,
  { id, file, kind, title, body }: MapDocument,
): Promise<string> {
  const origin = (await isRepositoryText(base, file)) ? ` (${UNTRUSTED_TEXT_NOTICE})` : '';
  const bodyText = body.replace(/^\s*# .*/, '').trim();
  const text = sanitizeInlineText(bodyText ? `${title.replace(/[.:]$/, '')}. ${bodyText}` : title, MAX_RULE_LENGTH);
  return `${kind === 'rule' ? 'Rule' : 'Decision'}${origin}: ${text}${text.endsWith('…') ? ` (ops doc.show {doc: "${sanitizeInlineText(id)}"})` : ''}`;
}

/** Returns the line of each accepted rule and decision, with the paths of its scope, which a global rule lacks. */
export function listScopedRules(context: OperationContext): Promise<{ line: string; paths: string[] | undefined }[]> {
  const graph = ignoreErrors(() => readGraph(context.base)) ?? new MapGraph();
  return Promise.all(
    listRuleScopes(graph, listDocuments(context.base)).map(async ({ document, anchors }) => ({
      line: await formatRuleLine(context, document),
      paths: isGlobalRule(document) ? undefined : anchors.map(({ path }) => path),
    })),
  );
}

async function buildMapContextLines(context: OperationContext, codeScopes: readonly CodeScope[]): Promise<string[]> {
  const lines: string[] = [];
  let graph = new MapGraph();
  try {
    graph = readGraph(context.base);
  } catch (error) {
    lines.push(`Map skipped: ${toCtxosError(error).message}`);
  }
  const findBlocks = createBlockFinder(graph.list('block'));
  const enclosingBlocks = [...new Set(codeScopes.flatMap((codeScope) => findBlocks(codeScope)[0] ?? []))].slice(
    0,
    MAX_LISTED_BLOCKS,
  );
  const names = enclosingBlocks.map((block) =>
    sanitizeInlineText(
      isOverflowBlock(block)
        ? getQualifiedBlockName(graph, block).replace(/\/[^/]*$/, '')
        : getQualifiedBlockName(graph, block),
      60,
    ),
  );
  if (names.length > 0) lines.push(`Map: ${names.join(', ')}`);
  const rules = findApplicableRules(graph, listDocuments(context.base), codeScopes);
  lines.push(...(await Promise.all(rules.slice(0, MAX_LISTED_RULES).map((rule) => formatRuleLine(context, rule)))));
  const omittedRuleIds = rules.slice(MAX_LISTED_RULES).map(({ id }) => sanitizeInlineText(id));
  return omittedRuleIds.length > 0 ? [...lines, `More rules (ops doc.show): ${formatList(omittedRuleIds, 5)}`] : lines;
}

/**
 * Returns the reply lines that name the blocks containing `codeScopes` (most relevant first), and the rules that apply
 * to them. An error becomes a notice line, so that it does not fail the calling tool.
 */
export async function getMapContextLines(
  context: OperationContext,
  codeScopes: readonly CodeScope[],
): Promise<string[]> {
  if (codeScopes.length === 0 || !hasGraphOrDocuments(context.base)) return [];
  return buildMapContextLines(context, codeScopes).catch((error) => [`Map skipped: ${toCtxosError(error).message}`]);
}
