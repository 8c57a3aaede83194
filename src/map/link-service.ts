import { CtxosError } from '../platform/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { fingerprintBlocks } from './block-anchors.ts';
import { findBlock, getLinkKey } from './blocks.ts';
import { sanitizeInlineText } from './format.ts';
import { deriveRecordId, type MapGraph } from './graph.ts';
import { updateGraph } from './graph-file.ts';
import type { Block, Link } from './records.ts';

type LinkFields = Pick<Link, 'from' | 'to' | 'type'>;

export interface AddedLink {
  readonly link: Link;
  readonly from: Block;
  readonly to: Block;
}

function getOrCreateLink(graph: MapGraph, fields: LinkFields): Link {
  const existing = graph.list('link').find((link) => getLinkKey(link) === getLinkKey(fields));
  // Adding a derived link makes it manual, so that `map.derive` never drops it.
  if (existing) return graph.edit(existing, { derived: '' });
  const id = deriveRecordId('link', getLinkKey(fields));
  // A tombstone with the derived id would win every merge, so a re-added link needs a random id.
  return graph.records.has(id) ? graph.add('link', fields) : graph.put({ id, kind: 'link', ...fields });
}

/** Links the blocks that `request.from` and `request.to` refer to. It is idempotent. */
export function addLink(context: OperationContext, request: LinkFields): Promise<AddedLink> {
  return updateGraph(context.base, async (graph) => {
    const [from, to] = [findBlock(graph, request.from), findBlock(graph, request.to)];
    if (from.id === to.id) throw new CtxosError('bad_input', '`from` and `to` must be different blocks.');
    const link = getOrCreateLink(graph, { from: from.id, to: to.id, type: request.type });
    await fingerprintBlocks(context, graph, [from.id, to.id]);
    return { link, from, to };
  });
}

/** Removes and returns the links from `request.from` to `request.to`: of every type, unless `request.type` is set. */
export function removeLinks(
  { base }: OperationContext,
  request: Omit<LinkFields, 'type'> & { readonly type?: Link['type'] | undefined },
): Promise<Link[]> {
  return updateGraph(base, (graph) => {
    const [from, to] = [findBlock(graph, request.from), findBlock(graph, request.to)];
    const links = graph
      .list('link')
      .filter((link) => link.from === from.id && link.to === to.id && link.type === (request.type ?? link.type));
    if (links.length === 0)
      throw new CtxosError(
        'not_found',
        `No matching link from ${sanitizeInlineText(from.name)} to ${sanitizeInlineText(to.name)}. block.show lists a block's links.`,
      );
    for (const link of links) graph.remove(link);
    return links;
  });
}
