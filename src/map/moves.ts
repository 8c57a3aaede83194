import { parseAnchor } from '../anchors/index.ts';
import type { Move, OperationContext } from '../workspace/index.ts';
import { applyMovesToBlockAnchor, canRecordMoves, setMovedAnchors } from './block-anchors.ts';
import { saveDocument } from './document-writer.ts';
import { listDocuments } from './documents.ts';
import { updateGraph } from './graph-file.ts';
import { formatBlockAnchor, haveSameAnchorTargets } from './records.ts';

/** Applies `moves` to the anchors of every block and the `about` of every document. */
export async function updateMovedReferences(context: OperationContext, moves: readonly Move[]): Promise<void> {
  if (!canRecordMoves(context)) return;
  const { base } = context;
  await updateGraph(base, async (graph) => {
    for (const block of graph.list('block')) {
      const anchors = block.anchors.map((anchor) => applyMovesToBlockAnchor(base.root, anchor, moves));
      if (!haveSameAnchorTargets(anchors, block.anchors)) setMovedAnchors(graph, block, anchors);
    }
    for (const document of listDocuments(base)) {
      const about = document.about.map((target) => {
        const anchor = {
          ...parseAnchor(target.replace(/\/$/, '')),
          ...(target.endsWith('/') ? { tree: true as const } : {}),
        };
        return formatBlockAnchor(applyMovesToBlockAnchor(base.root, anchor, moves));
      });
      if (about.join() !== document.about.join()) await saveDocument(context, document, { about });
    }
  });
}
