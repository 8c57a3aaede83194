import { type Anchor, type AnchorResolution, parseAnchor } from '../anchors/index.ts';
import { TokenBudget } from '../text/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { formatMemoryLine, resolveMemoryAnchors } from './anchor-status.ts';
import { computeMemoryVersion, recordReadVersion, refreshReadVersion } from './edit-versions.ts';
import { getMemoryLabels } from './fact-line.ts';
import { openRefreshedMemoryService } from './maintenance.ts';
import type { StoredMemory } from './memory.ts';
import { getExpiryTime } from './policy.ts';
import type { MemoryFilter } from './reader.ts';
import { listReviewQueue } from './review.ts';
import type { MemoryService } from './service.ts';
import { createMemoryNotFoundError } from './writer.ts';

interface PageRequest {
  readonly offset: number;
  /** In tokens. */
  readonly budget: number;
}

export interface MemoryPage {
  /** All matches. For an MCP caller, only those on the page have labels that reflect the state of their anchors. */
  readonly memories: (StoredMemory & { readonly labels: string[]; readonly version: string })[];
  /** The formatted matches from the requested offset up to `nextOffset`. */
  readonly lines: string[];
  readonly nextOffset: number;
  readonly warnings: string[];
}

/** In a longer list, memories outside the page are not checked for conflicts unless they have anchors. */
const MAX_CONFLICT_CHECKS = 500;

/** Selects the part of `memories` that fits the budget, and records the read in the audit log. */
async function buildMemoryPage(
  context: OperationContext,
  memoryService: MemoryService,
  memories: readonly StoredMemory[],
  page: PageRequest,
): Promise<MemoryPage> {
  const budget = new TokenBudget(page.budget);
  const warnings = budget.takeLines(memoryService.warnings, 60);
  const lines: string[] = [];
  const labelsById = new Map<string, string[]>();
  for (const memory of memories.slice(page.offset)) {
    const resolutions = await resolveMemoryAnchors(context, memory);
    const line = formatMemoryLine(memoryService, memory, resolutions);
    labelsById.set(memory.id, getMemoryLabels(memoryService, memory, resolutions));
    if (!budget.take(line, 15) && lines.length > 0) break;
    lines.push(line);
    refreshReadVersion(context, memory);
  }
  // Other callers receive every match as JSON.
  for (const memory of context.caller.via === 'mcp' ? [] : memories) {
    if (labelsById.has(memory.id) || (memory.anchors.length === 0 && memories.length > MAX_CONFLICT_CHECKS)) continue;
    labelsById.set(memory.id, getMemoryLabels(memoryService, memory, await resolveMemoryAnchors(context, memory)));
  }
  const nextOffset = page.offset + lines.length;
  // An MCP client receives only the page; other callers can also receive the JSON, which has every match.
  const disclosedMemories = context.caller.via === 'mcp' ? memories.slice(page.offset, nextOffset) : memories;
  await memoryService.recordAudit(
    'read',
    disclosedMemories.map(({ id }) => id),
  );
  return {
    memories: memories.map((memory) => ({
      ...memory,
      labels: labelsById.get(memory.id) ?? memoryService.getLabels(memory),
      version: computeMemoryVersion(memory),
    })),
    lines,
    nextOffset,
    warnings,
  };
}

export interface MemoryQuery extends MemoryFilter {
  /** Selects memories anchored at or below this file, directory or `path#symbol`. */
  readonly about?: string | undefined;
  /** Selects current memories that have the `re-verify` label. */
  readonly stale?: boolean | undefined;
}

const isAnchorWithin = (anchor: Anchor, { path, symbol }: Anchor) =>
  `${anchor.path}/`.startsWith(`${path}/`) && (!symbol || `.${anchor.symbol}.`.includes(`.${symbol}.`));

/** Lists the memories that match a query, newest first. */
export async function listMemoryPage(
  context: OperationContext,
  { about, stale, ...filter }: MemoryQuery,
  page: PageRequest,
): Promise<MemoryPage> {
  const memoryService = await openRefreshedMemoryService(context);
  const anchorFilter = about === undefined ? undefined : parseAnchor(about.replace(/^\.\/|\/$/g, ''));
  const memories: StoredMemory[] = [];
  for (const memory of memoryService.list(filter).sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated))) {
    const resolutions = anchorFilter || stale ? await resolveMemoryAnchors(context, memory) : [];
    if (anchorFilter && !resolutions.some(({ anchor }) => isAnchorWithin(anchor, anchorFilter))) continue;
    if (
      !stale ||
      (memoryService.isCurrent(memory) && getMemoryLabels(memoryService, memory, resolutions).includes('re-verify'))
    )
      memories.push(memory);
  }
  return buildMemoryPage(context, memoryService, memories, page);
}

export async function listReviewPage(context: OperationContext, page: PageRequest): Promise<MemoryPage> {
  const memoryService = await openRefreshedMemoryService(context);
  return buildMemoryPage(context, memoryService, listReviewQueue(memoryService), page);
}

export interface MemoryDetails {
  readonly memory: StoredMemory;
  /** The value for `ifVersion` of `memory.edit`. */
  readonly version: string;
  readonly labels: string[];
  readonly resolutions: AnchorResolution[];
  /** Milliseconds since the epoch, or Infinity. */
  readonly expiryTimeMs: number;
}

export async function getMemoryDetails(context: OperationContext, id: string): Promise<MemoryDetails> {
  const memoryService = await openRefreshedMemoryService(context);
  const memory = memoryService.get(id);
  if (!memory) throw createMemoryNotFoundError(id);
  await memoryService.assertCanShowText(memory);
  await memoryService.recordAudit('read', [memory.id]);
  memoryService.recordUses([memory.id]);
  const resolutions = await resolveMemoryAnchors(context, memory);
  recordReadVersion(context, memory);
  return {
    memory,
    version: computeMemoryVersion(memory),
    labels: getMemoryLabels(memoryService, memory, resolutions),
    resolutions,
    expiryTimeMs: getExpiryTime(memoryService.getStore(memory.scope).policy, memory),
  };
}

export interface MemoryFileCheck {
  /** The number of memories that were read. */
  readonly memories: number;
  /** One message for each file that could not be read. */
  readonly problems: string[];
}

export async function checkMemoryFiles(context: OperationContext): Promise<MemoryFileCheck> {
  const memoryService = await openRefreshedMemoryService(context);
  return {
    memories: memoryService.stores.reduce((sum, { catalog }) => sum + catalog.size, 0),
    problems: memoryService.listFileErrors(),
  };
}
