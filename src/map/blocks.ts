import { CtxosError } from '../platform/index.ts';
import { formatList } from '../text/index.ts';
import type { MapGraph } from './graph.ts';
import { type Block, type BlockAnchor, type Chain, formatBlockAnchor, type Link } from './records.ts';

/** A whole file or, if `symbols` is set, those symbols in it. */
export interface CodeScope {
  readonly path: string;
  readonly symbols?: readonly string[] | undefined;
}

/** Yields `path` and then each ancestor: `a/b/c`, `a/b`, `a`. */
export function* iteratePathPrefixes(path: string): Generator<string> {
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) yield path.slice(0, end);
}

const areSymbolsNested = (a: string, b: string) => `${a}.`.startsWith(`${b}.`) || b.startsWith(`${a}.`);

/** Returns a function that lists the blocks containing a scope, most specific first: by symbol, file, then directory. */
export function createBlockFinder<B extends Pick<Block, 'anchors'>>(blocks: readonly B[]): (scope: CodeScope) => B[] {
  const byPath = new Map<string, { block: B; anchor: BlockAnchor }[]>();
  for (const block of blocks) {
    for (const anchor of block.anchors) {
      byPath.getOrInsert(anchor.path, []).push({ block, anchor });
    }
  }
  return ({ path, symbols }) => {
    const enclosingEntries = [...iteratePathPrefixes(path)].flatMap((prefix) => byPath.get(prefix) ?? []);
    const bySymbol = enclosingEntries.filter(
      ({ anchor: { symbol } }) =>
        symbol && (symbols?.some((scopeSymbol) => areSymbolsNested(scopeSymbol, symbol)) ?? true),
    );
    const byWholePath = enclosingEntries.filter(({ anchor }) => !anchor.symbol);
    return [
      ...new Set((symbols ? [...bySymbol, ...byWholePath] : [...byWholePath, ...bySymbol]).map(({ block }) => block)),
    ];
  };
}

const MAX_OVERFLOW_NAME_LENGTH = 20;

/** Names the derived block that groups the nodes too small for a block of their own, after the first of their `names`. */
export function formatOverflowName(names: readonly string[]): string {
  const firstTwo = names.slice(0, 2).join(', ');
  return `${firstTwo.length > MAX_OVERFLOW_NAME_LENGTH ? names[0] : firstTwo}, …`;
}

/** A stored map may also name that block by a count. */
export const isOverflowBlock = ({ name }: Pick<Block, 'name'>) => /^\d+ more$|, …$/.test(name);

export const listBlockChains = (graph: MapGraph, block: Block) =>
  graph.list('chain').filter(({ blocks }) => blocks.includes(block.id));

/** Returns `chain/block`, which distinguishes blocks with the same name and is a valid block reference. */
export function getQualifiedBlockName(graph: MapGraph, block: Block): string {
  const [chain] = listBlockChains(graph, block);
  return chain ? `${chain.name}/${block.name}` : block.name;
}

/** Finds a block by id, name, `chain/name` or anchor. Throws if there is no unique match. */
export function findBlock(graph: MapGraph, reference: string): Block {
  const normalizedReference = reference.trim().toLowerCase();
  const allBlocks = graph.list('block');
  const nameMatches = allBlocks.filter(({ name }) => name.toLowerCase() === normalizedReference);
  const chainMatches = graph
    .list('chain')
    .filter(({ name }) => normalizedReference.startsWith(`${name.toLowerCase()}/`))
    .flatMap((chain) =>
      graph
        .getMany('block', chain.blocks)
        .filter(({ name }) => `${chain.name}/${name}`.toLowerCase() === normalizedReference),
    );
  const anchorMatches = allBlocks.filter(({ anchors }) =>
    anchors.some((anchor) => [reference, `${reference}/`].includes(formatBlockAnchor(anchor))),
  );
  const [firstMatch, ...otherMatches] =
    [nameMatches, chainMatches, anchorMatches].find((matches) => matches.length > 0) ?? [];
  if (!firstMatch) return graph.find('block', reference);
  if (otherMatches.length === 0) return firstMatch;
  const candidateLabels = [firstMatch, ...otherMatches].map(
    (block) => `${getQualifiedBlockName(graph, block)} [${block.id}]`,
  );
  throw new CtxosError('ambiguous', `Block ${reference} is ambiguous. Matches: ${formatList(candidateLabels, 5)}.`);
}

export const resolveBlockIds = (graph: MapGraph, names: readonly string[]) => [
  ...new Set(names.map((name) => findBlock(graph, name).id)),
];

/** Inserts `block` after the block `after`, by default at the end. Creates the chain if it does not exist. */
export function insertIntoChain(graph: MapGraph, block: Block, chainName: string, after?: string): Chain {
  const chainExists = graph
    .list('chain')
    .some(({ id, name }) => id === chainName || name.toLowerCase() === chainName.toLowerCase());
  const chain = chainExists
    ? graph.find('chain', chainName)
    : graph.add('chain', { name: chainName, blocks: [], order: graph.getNextOrder('chain') });
  if (after === undefined && chain.blocks.includes(block.id)) return chain;
  const otherBlockIds = chain.blocks.filter((id) => id !== block.id);
  const insertIndex =
    after === undefined ? otherBlockIds.length : otherBlockIds.indexOf(findBlock(graph, after).id) + 1;
  if (after !== undefined && insertIndex === 0)
    throw new CtxosError('not_found', `\`after\` must be another block in chain ${chain.name}, but is ${after}.`);
  return graph.edit(chain, { blocks: otherBlockIds.toSpliced(insertIndex, 0, block.id) });
}

/** Lists the links whose source and target blocks both exist. */
export const listValidLinks = (graph: MapGraph) =>
  graph.list('link').filter(({ from, to }) => graph.get('block', from) && graph.get('block', to));

export const getLinkKey = ({ from, to, type }: Pick<Link, 'from' | 'to' | 'type'>) => `${from} ${type} ${to}`;

/** Removes `block`, its links, and the references to it in chains and tasks. */
export function removeBlockRecords(graph: MapGraph, block: Block): void {
  for (const link of graph.list('link')) {
    if (link.from === block.id || link.to === block.id) graph[link.derived ? 'drop' : 'remove'](link);
  }
  // The block's tombstone wins every merge, so these updates need not increment `edits`.
  for (const referrer of [...graph.list('chain'), ...graph.list('task')]) {
    if (referrer.blocks.includes(block.id))
      graph.put({ ...referrer, blocks: referrer.blocks.filter((id) => id !== block.id) });
  }
  graph.remove(block);
}
