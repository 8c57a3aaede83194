import { findAnchoredMemories, readMemoryPreviews } from '../memory/index.ts';
import { CtxosError } from '../platform/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { findApplicableRules, listCitedBlockIds } from './applicable-rules.ts';
import { createBlockAnchors, fingerprintBlocks, resolveBlock } from './block-anchors.ts';
import { type BlockSource, listDirectoryFiles, locateBlockAnchor } from './block-files.ts';
import {
  findBlock,
  getQualifiedBlockName,
  insertIntoChain,
  listBlockChains,
  listValidLinks,
  removeBlockRecords,
} from './blocks.ts';
import { listDocuments } from './documents.ts';
import type { MapGraph } from './graph.ts';
import { readGraph, updateGraph } from './graph-file.ts';
import { type Block, formatBlockAnchor, haveSameAnchorTargets } from './records.ts';
import { assertHasChanges } from './validation.ts';

const MAX_LISTED_FILES = 500;
const MAX_MEMORY_LOOKUP_FILES = 20_000;
const MAX_LISTED_MEMORIES = 10;

interface Placement {
  /** The id or name of the chain to insert the block into. Default: the first chain that contains `after`. */
  readonly chain?: string | undefined;
  /** The block to insert it after. Default: the last block of `chain`. */
  readonly after?: string | undefined;
}

interface BlockChanges extends Placement {
  readonly name?: string | undefined;
  readonly summary?: string | undefined;
  readonly anchors?: readonly string[] | undefined;
}

export interface SavedBlock {
  readonly block: Block;
  readonly qualifiedName: string;
}

function applyPlacement(graph: MapGraph, block: Block, { chain, after }: Placement): void {
  const chainName = chain ?? (after === undefined ? undefined : listBlockChains(graph, findBlock(graph, after))[0]?.id);
  if (chainName) insertIntoChain(graph, block, chainName, after);
  else if (after !== undefined) throw new CtxosError('bad_input', `Block ${after} is not in a chain. Pass \`chain\`.`);
}

/** Adds a block. It is idempotent: an existing block with the same name and anchors is updated instead. */
export async function addBlock(
  context: OperationContext,
  request: BlockChanges & { readonly name: string; readonly anchors: readonly string[] },
): Promise<SavedBlock> {
  const { name, summary } = request;
  const anchors = await createBlockAnchors(context, request.anchors);
  return updateGraph(context.base, (graph) => {
    const duplicate = graph
      .list('block')
      .find((block) => block.name === name && haveSameAnchorTargets(block.anchors, anchors));
    const block = duplicate
      ? graph.edit(duplicate, { summary, derived: '' })
      : graph.add('block', { name, summary, anchors });
    applyPlacement(graph, block, request);
    return { block, qualifiedName: getQualifiedBlockName(graph, block) };
  });
}

export async function editBlock(
  context: OperationContext,
  reference: string,
  changes: BlockChanges,
): Promise<SavedBlock> {
  assertHasChanges(changes, 'name, anchors, summary, chain or after');
  const anchors = changes.anchors && (await createBlockAnchors(context, changes.anchors));
  return updateGraph(context.base, async (graph) => {
    const block = graph.edit(findBlock(graph, reference), { name: changes.name, summary: changes.summary, anchors });
    await fingerprintBlocks(context, graph, [block.id]);
    applyPlacement(graph, block, changes);
    return { block, qualifiedName: getQualifiedBlockName(graph, block) };
  });
}

export interface RemovedBlock {
  readonly block: Block;
  /** The documents that still refer to the block. */
  readonly citingDocumentIds: readonly string[];
}

export function removeBlock({ base }: OperationContext, reference: string): Promise<RemovedBlock> {
  return updateGraph(base, (graph) => {
    const block = findBlock(graph, reference);
    const citingDocumentIds = listDocuments(base)
      .filter((document) => listCitedBlockIds(graph, document).includes(block.id))
      .map(({ id }) => id);
    removeBlockRecords(graph, block);
    return { block, citingDocumentIds };
  });
}

/** Lists the links of the block `blockId`: manual links first, then derived links by descending weight. */
function listBlockLinks(graph: MapGraph, blockId: string) {
  return listValidLinks(graph)
    .filter(({ from, to }) => from === blockId || to === blockId)
    .sort((a, b) => (b.weight ?? Number.MAX_VALUE) - (a.weight ?? Number.MAX_VALUE))
    .flatMap(({ id, from, to, type, weight }) =>
      graph.getMany('block', [from === blockId ? to : from]).map((other) => ({
        id,
        type,
        weight,
        isOutgoing: from === blockId,
        block: other.id,
        name: getQualifiedBlockName(graph, other),
      })),
    );
}

export type BlockDetails = Awaited<ReturnType<typeof getBlockDetails>>;

async function loadBlockDetails(context: OperationContext, reference: string, maxMemoryCount: number) {
  const graph = readGraph(context.base);
  const block = findBlock(graph, reference);
  const { anchors, lost } = await resolveBlock(context, block);
  const codeScopes = anchors.map(({ path, symbol }) => ({ path, symbols: symbol ? [symbol] : undefined }));
  const documents = listDocuments(context.base);
  const rules = findApplicableRules(graph, documents, codeScopes);
  const files = await listDirectoryFiles(context, graph, block, anchors);
  const fileScopes = files.slice(0, MAX_MEMORY_LOOKUP_FILES).map((path) => ({ path }));
  const details = {
    id: block.id,
    name: block.name,
    qualifiedName: getQualifiedBlockName(graph, block),
    summary: block.summary,
    anchors: anchors.map(formatBlockAnchor),
    lost,
    files,
    chains: listBlockChains(graph, block).map(({ id, name }) => ({ id, name })),
    links: listBlockLinks(graph, block.id),
    documents: documents
      .filter((document) => rules.includes(document) || listCitedBlockIds(graph, document).includes(block.id))
      .map(({ id, kind, title, status }) => ({ id, kind, title, status })),
    tasks: graph
      .list('task')
      .filter((task) => task.blocks.includes(block.id))
      .map(({ id, plan, title, status }) => ({ id, plan, title, status })),
    memories: await findAnchoredMemories(context, [...codeScopes, ...fileScopes], maxMemoryCount),
  };
  return { details, anchors };
}

/** Returns a block with its anchors resolved against the current files, and the records that refer to it. */
export async function getBlockDetails(context: OperationContext, reference: string) {
  const { details } = await loadBlockDetails(context, reference, MAX_LISTED_MEMORIES);
  return { ...details, files: details.files.slice(0, MAX_LISTED_FILES) };
}

/** Like `getBlockDetails`, with every memory, and with `sources`: the block's declarations and files. */
export async function getStationDetails(context: OperationContext, reference: string) {
  const { details, anchors } = await loadBlockDetails(context, reference, Infinity);
  const { files, memories, ...fields } = details;
  const fileAnchors = anchors.filter((anchor) => !anchor.tree && !fields.lost.includes(formatBlockAnchor(anchor)));
  const anchoredSources = await Promise.all(fileAnchors.map((anchor) => locateBlockAnchor(context, anchor)));
  const anchoredPaths = new Set(fileAnchors.flatMap(({ path, symbol }) => (symbol ? [] : path)));
  const previews = await readMemoryPreviews(
    context,
    memories.flatMap(({ id }) => id || []),
  );
  return {
    ...fields,
    sources: [
      ...anchoredSources.flat(),
      ...files.flatMap((path): BlockSource[] => (anchoredPaths.has(path) ? [] : [{ path }])),
    ],
    memories: memories.map(({ id, line }) => ({
      id,
      text: previews.get(id) ?? line,
      isStale: line.replace(previews.get(id) ?? '', '').includes('re-verify'),
    })),
  };
}
