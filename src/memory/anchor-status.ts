import { type Anchor, type AnchorResolution, getCodeView, resolveAnchor } from '../anchors/index.ts';
import { getBaseId, type OperationContext } from '../workspace/index.ts';
import { formatAttribution } from './attribution.ts';
import { toSingleLine } from './digest.ts';
import { formatAnchorLabels, getMemoryLabels } from './fact-line.ts';
import type { Memory, StoredMemory } from './memory.ts';
import type { MemoryService } from './service.ts';

const MAX_LINE_LENGTH = 300;

/** A personal memory is visible in every base, but each of its anchors is valid in only one. */
export function isAnchorInBase({ base }: OperationContext, memory: Memory, anchor: Anchor): boolean {
  return memory.scope === 'base' || anchor.base === getBaseId(base.mainRoot);
}

export function resolveMemoryAnchors(context: OperationContext, memory: Memory): Promise<AnchorResolution[]> {
  const anchors = memory.anchors.filter((anchor) => isAnchorInBase(context, memory, anchor));
  return Promise.all(anchors.map((anchor) => resolveAnchor(getCodeView(context), anchor)));
}

/** Formats `[m_x] text (2030-03-01; domain; a.ts#f changed; re-verify)`. `excerpt` replaces the truncated text. */
export function formatMemoryLine(
  memoryService: MemoryService,
  memory: StoredMemory,
  resolutions: readonly AnchorResolution[],
  excerpt?: string,
): string {
  const text = memoryService.canShowText(memory)
    ? (excerpt ?? toSingleLine(memory.text, MAX_LINE_LENGTH))
    : '(withheld)';
  return `[${memory.id}] ${text} ${formatMemorySuffix(memoryService, memory, resolutions)}`;
}

/** Formats the date, type, anchors and labels that follow a memory's text: `(2030-03-01; domain; a.ts#f changed; re-verify)`. */
export function formatMemorySuffix(
  memoryService: MemoryService,
  memory: StoredMemory,
  resolutions: readonly AnchorResolution[],
): string {
  return `(${[formatAttribution(memoryService, memory), toSingleLine(memory.type, 40), ...formatAnchorLabels(resolutions), ...getMemoryLabels(memoryService, memory, resolutions)].join('; ')})`;
}

/** Resolves the memory's anchors, then formats it with `formatMemoryLine`. */
export async function renderMemoryLine(
  context: OperationContext,
  memoryService: MemoryService,
  memory: StoredMemory,
  excerpt?: string,
): Promise<string> {
  return formatMemoryLine(memoryService, memory, await resolveMemoryAnchors(context, memory), excerpt);
}
