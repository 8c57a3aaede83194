import {
  type AnchorReport,
  type MapCheck,
  type MapDerivation,
  type MapExport,
  type MapOverview,
  NO_MAP_MESSAGE,
  sanitizeInlineText,
} from '../map/index.ts';
import { formatCount, formatList } from '../text/index.ts';
import { joinLinesWithinBudget } from './line-budget.ts';

const DERIVATION_TOKEN_BUDGET = 600;

function formatAnchorReport({ id, qualifiedName, moved, lost }: AnchorReport): string[] {
  const name = sanitizeInlineText(qualifiedName);
  return [
    ...moved.map(({ from, to }) => `Moved: ${name}, ${sanitizeInlineText(from)} -> ${sanitizeInlineText(to)}`),
    ...(lost.length > 0 ? [`Lost: ${name} [${id}], ${sanitizeInlineText(formatList(lost, 3), 300)}`] : []),
  ];
}

export function formatMapDerivation({ counts, hadBlocks, chainNames, unresolvedBlocks }: MapDerivation): string {
  const totals = `${formatCount(counts.blocks, 'block')}, ${formatCount(counts.chains, 'chain')}, ${formatCount(counts.links, 'link')}`;
  const changes = hadBlocks ? ` (${counts.added} added, ${counts.dropped} dropped)` : '';
  const chains = chainNames.map((name) => sanitizeInlineText(name));
  return joinLinesWithinBudget(
    [`Map: ${totals}${changes}. Chains: ${formatList(chains, 12)}.`, ...unresolvedBlocks.flatMap(formatAnchorReport)],
    DERIVATION_TOKEN_BUDGET,
    'map.check',
  );
}

export function formatMapOverview(
  { blocks, chains, selectedLinks }: MapOverview,
  { budget }: { budget: number },
): string {
  const nameById = new Map(blocks.map(({ id, name }) => [id, sanitizeInlineText(name, 80)]));
  const formatBlockNames = (ids: readonly string[], maxCount: number) =>
    formatList(
      [...new Set(ids)].flatMap((id) => nameById.get(id) ?? []),
      maxCount,
    );
  const chainedIds = new Set(chains.flatMap((chain) => chain.blocks));
  const unchainedIds = blocks.map(({ id }) => id).filter((id) => !chainedIds.has(id));
  const missingIds = blocks.filter(({ missing }) => missing.length > 0).map(({ id }) => id);
  const lines = [
    ...(missingIds.length > 0 ? [`Moved or lost: ${formatBlockNames(missingIds, 5)}. map.check resolves them.`] : []),
    ...chains.map((chain) => `${sanitizeInlineText(chain.name)}: ${formatBlockNames(chain.blocks, 60)}`),
    ...(unchainedIds.length > 0 ? [`No chain: ${formatBlockNames(unchainedIds, 60)}`] : []),
    ...selectedLinks
      .map(({ type, endpointNames }) => endpointNames.map((name) => sanitizeInlineText(name)).join(` ${type} `))
      .sort(),
  ];
  return lines.length > 0 ? joinLinesWithinBudget(lines, budget) : NO_MAP_MESSAGE;
}

export function formatMapCheck(check: MapCheck, { budget }: { budget: number }): string {
  const lines = [
    ...(check.hasLostAnchors ? ['Fix a lost anchor with block.edit {anchors}, block.remove or map.derive.'] : []),
    ...check.reports.flatMap(formatAnchorReport),
    ...check.conflicts.map(
      ({ id, field, dropped }) =>
        `Merge conflict in ${sanitizeInlineText(field)} of [${id}]. Dropped: ${sanitizeInlineText(JSON.stringify(dropped) ?? 'no value')}`,
    ),
  ];
  if (lines.length > 0) return joinLinesWithinBudget(lines, budget);
  return check.blockCount > 0 ? `All anchors of ${formatCount(check.blockCount, 'block')} are valid.` : NO_MAP_MESSAGE;
}

export function formatMapExport(result: MapExport): string {
  if ('content' in result) return result.content.trimEnd();
  return `Wrote ${result.path}: ${formatCount(result.blockCount, 'block')}, ${formatCount(result.linkCount, 'link')}.`;
}
