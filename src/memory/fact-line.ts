import { type AnchorResolution, formatAnchor } from '../anchors/index.ts';
import { formatList } from '../text/index.ts';
import { formatAttribution } from './attribution.ts';
import { toSingleLine } from './digest.ts';
import type { StoredMemory } from './memory.ts';
import type { MemoryReader, ReadableStore } from './reader.ts';

/** These labels do not change how a model should treat a fact. */
const OMITTED_LABELS = new Set(['unreviewed', 'pinned']);

export const formatAnchorResolution = ({ anchor, state }: AnchorResolution) =>
  toSingleLine(formatAnchor(anchor), 160) + (state === 'same' ? '' : ` ${state}`);

/** Formats up to two anchors as one label, changed ones first. */
export function formatAnchorLabels(resolutions: readonly AnchorResolution[]): string[] {
  const staleFirst = resolutions.toSorted((a, b) => Number(a.state === 'same') - Number(b.state === 'same'));
  return resolutions.length > 0 ? [formatList(staleFirst.map(formatAnchorResolution), 2)] : [];
}

export function getMemoryLabels(
  reader: MemoryReader<ReadableStore>,
  memory: StoredMemory,
  resolutions: readonly AnchorResolution[],
): string[] {
  const staleLabels = resolutions.some(({ state }) => state !== 'same') ? ['re-verify'] : [];
  return [...new Set([...reader.getLabels(memory), ...staleLabels, ...reader.getConflictLabels(memory)])];
}

/** Formats the compact line for unrequested context, which has no type: `[m_x] excerpt (2030-03-01; re-verify)`. */
export function formatFactLine(
  reader: MemoryReader<ReadableStore>,
  memory: StoredMemory,
  resolutions: readonly AnchorResolution[],
  excerpt: string,
): string {
  const labels = getMemoryLabels(reader, memory, resolutions).filter((label) => !OMITTED_LABELS.has(label));
  return `[${memory.id}] ${excerpt} (${[formatAttribution(reader, memory), ...formatAnchorLabels(resolutions), ...labels].join('; ')})`;
}
