import { CtxosError } from '../platform/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { fingerprintBlocks } from './block-anchors.ts';
import { resolveBlockIds } from './blocks.ts';
import type { MapGraph } from './graph.ts';
import { updateGraph } from './graph-file.ts';
import type { Chain } from './records.ts';
import { assertHasChanges, findNameConflict } from './validation.ts';

interface ChainChanges {
  readonly name?: string | undefined;
  /** Block references, in order. */
  readonly blocks?: readonly string[] | undefined;
  readonly color?: string | undefined;
}

function assertUniqueChainName(graph: MapGraph, name: string, renamedChain?: Chain): void {
  if (findNameConflict(graph.list('chain'), name, renamedChain))
    throw new CtxosError('exists', `Chain ${name} already exists. Use another name, or change it with chain.edit.`);
}

export function addChain(
  context: OperationContext,
  { name, blocks = [], color }: ChainChanges & { readonly name: string },
): Promise<Chain> {
  return updateGraph(context.base, async (graph) => {
    assertUniqueChainName(graph, name);
    const order = graph.getNextOrder('chain');
    const chain = graph.add('chain', { name, color, blocks: resolveBlockIds(graph, blocks), order });
    await fingerprintBlocks(context, graph, chain.blocks);
    return chain;
  });
}

export function editChain(context: OperationContext, idOrName: string, changes: ChainChanges): Promise<Chain> {
  assertHasChanges(changes, 'name, blocks or color');
  const { name, blocks, color } = changes;
  return updateGraph(context.base, async (graph) => {
    const chain = graph.find('chain', idOrName);
    if (name !== undefined) assertUniqueChainName(graph, name, chain);
    const editedChain = graph.edit(chain, { name, blocks: blocks && resolveBlockIds(graph, blocks), color });
    await fingerprintBlocks(context, graph, editedChain.blocks);
    return editedChain;
  });
}

export function removeChain({ base }: OperationContext, idOrName: string): Promise<Chain> {
  return updateGraph(base, (graph) => {
    const chain = graph.find('chain', idOrName);
    graph.remove(chain);
    return chain;
  });
}
