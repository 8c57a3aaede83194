import { type BlockDetails, type RemovedBlock, type SavedBlock, sanitizeInlineText } from '../map/index.ts';
import { formatList } from '../text/index.ts';
import { joinLinesWithinBudget } from './line-budget.ts';

export const formatSavedBlock = ({ block, qualifiedName }: SavedBlock) =>
  `[${block.id}] ${sanitizeInlineText(qualifiedName)}`;

export function formatRemovedBlock({ block, citingDocumentIds }: RemovedBlock): string {
  const note =
    citingDocumentIds.length > 0 ? ` Documents that still cite it: ${formatList(citingDocumentIds, 5)}.` : '';
  return `Removed ${sanitizeInlineText(block.name)}.${note}`;
}

export function formatBlockDetails(block: BlockDetails, { budget }: { budget: number }): string {
  const summary = block.summary ? `: ${sanitizeInlineText(block.summary, 300)}` : '';
  const anchors = block.anchors.map(
    (anchor) => sanitizeInlineText(anchor, 200) + (block.lost.includes(anchor) ? ' (lost)' : ''),
  );
  const linksByLabel = Map.groupBy(block.links, ({ isOutgoing, type }) => `${isOutgoing ? 'Out' : 'In'}, ${type}`);
  const lines = [
    `[${block.id}] ${sanitizeInlineText(block.qualifiedName)}${summary}`,
    formatList(anchors, 20),
    ...[...linksByLabel].map(([label, links]) => {
      const names = links.map(({ name }) => sanitizeInlineText(name));
      return `${label}: ${formatList(names, 8)}`;
    }),
    ...block.documents.map(
      ({ kind, id, status, title }) =>
        `${sanitizeInlineText(kind)} ${sanitizeInlineText(id)} (${sanitizeInlineText(status)}): ${sanitizeInlineText(title)}`,
    ),
    ...block.tasks.map(({ id, status, title }) => `[${id}] ${status}: ${sanitizeInlineText(title)}`),
    ...block.memories.map(({ line }) => line),
  ];
  return joinLinesWithinBudget(lines, budget);
}
