import { basename, relative } from 'node:path';
import { formatTurnCitation, type MemoryService, openMemoryService } from '../memory/index.ts';
import { CtxosError, isWithin, toPosix } from '../platform/index.ts';
import { type Base, type OperationContext, type RetentionKind, recordUsageEvent } from '../workspace/index.ts';
import { executeErasurePlan, runErasables } from './execute.ts';
import { createErasurePlan, type ErasurePlan, type ForgetSelection } from './plan.ts';
import { findUnreachableCopies } from './unreachable-copies.ts';
import { scanManagedFiles } from './verify.ts';

/** What an erasure affects. A path is relative to the base if it is inside it, and otherwise absolute. */
export interface ErasurePreview {
  readonly memories: readonly { id: string; text: string }[];
  /** `id` is the turn's citation. */
  readonly turns: readonly { id: string; text: string }[];
  /** The files with an occurrence that is not retained, apart from those of `memories`. */
  readonly files: string[];
  /** The free-text lines that change. */
  readonly changes: readonly { store: string; path: string; lines: readonly string[] }[];
  /** The occurrences that are not erased. */
  readonly retained: readonly { kind: RetentionKind; path: string }[];
  /** The ids of the remaining memories that quote a phrase. */
  readonly quotedBy: string[];
  /** The ids of the remaining memories that supersede, or are superseded by, one of `memories`. */
  readonly history: string[];
  readonly outOfReach: string[];
}

interface ErasureCheck {
  readonly clean: boolean;
  /** The number of files that were scanned. */
  readonly files: number;
  readonly remaining: string[];
  readonly failures: string[];
}

export type ForgetResult = { readonly preview: ErasurePreview } & (
  | { readonly outcome: 'no-match' | 'previewed' | 'declined' }
  | { readonly outcome: 'erased'; readonly check: ErasureCheck; readonly phraseCount: number }
);

const toDisplayPath = ({ mainRoot }: Base, path: string) =>
  isWithin(mainRoot, path) ? toPosix(relative(mainRoot, path)) : path;

async function previewErasure(
  context: OperationContext,
  memoryService: MemoryService,
  plan: ErasurePlan,
): Promise<ErasurePreview> {
  const { base } = context;
  const { memories, turns, erasure } = plan;
  const selectedIds = new Set(erasure.ids);
  const remainingMemories = memoryService.list().filter(({ id }) => !selectedIds.has(id));
  const relatedIds = new Set(memories.flatMap(({ supersedes, supersededBy }) => [...supersedes, supersededBy]));
  const isSelectedMemoryFile = (path: string) => selectedIds.has(basename(path).replace(/\..*/, ''));
  const { matches: allMatches } = await runErasables(context, plan, true);
  const matches = allMatches
    .filter(({ path }) => !isSelectedMemoryFile(path))
    .map((match) => ({ ...match, path: toDisplayPath(base, match.path) }));
  return {
    memories,
    turns: turns.map((turn) => ({ id: formatTurnCitation(turn), text: turn.text })),
    files: scanManagedFiles(plan, allMatches).matchingPaths.flatMap((path) =>
      isSelectedMemoryFile(path) ? [] : toDisplayPath(base, path),
    ),
    changes: matches.filter(({ lines }) => lines.length > 0),
    // A file's more specific kind also counts as `structure`, so that is reported only if it is the only one.
    retained: matches.flatMap(({ path, retained = [] }) =>
      retained.flatMap((kind) => (kind === 'structure' && retained.length > 1 ? [] : { kind, path })),
    ),
    quotedBy: remainingMemories.filter(({ text }) => erasure.matches(text)).map(({ id }) => id),
    history: remainingMemories.filter(({ id }) => relatedIds.has(id)).map(({ id }) => id),
    outOfReach: await findUnreachableCopies(base, plan),
  };
}

/** Previews the erasure of `selection` and, if `confirm` returns true, executes and verifies it. Undefined: no prompt. */
export async function forgetMemories(
  context: OperationContext,
  selection: ForgetSelection,
  confirm: (preview: ErasurePreview) => Promise<boolean | undefined>,
): Promise<ForgetResult> {
  if (!Object.values(selection).some((value) => value !== undefined && value !== false)) {
    throw new CtxosError('bad_input', 'Pass what to forget: ids, --text, --conversation, --expired or --deleted.');
  }
  const memoryService = await openMemoryService(context);
  const plan = await createErasurePlan(memoryService, await context.services.loadErasables(), selection);
  const preview = await previewErasure(context, memoryService, plan);
  const { memories, turns, files, changes } = preview;
  if (memories.length + turns.length + files.length + changes.length === 0) return { preview, outcome: 'no-match' };
  const isConfirmed = await confirm(preview);
  if (!isConfirmed) return { preview, outcome: isConfirmed === undefined ? 'previewed' : 'declined' };

  const failures = await executeErasurePlan(context, memoryService, plan, selection);
  const { fileCount, matchingPaths } = scanManagedFiles(plan, (await runErasables(context, plan, true)).matches);
  const remaining = matchingPaths.map((path) => toDisplayPath(context.base, path));
  const check = { clean: remaining.length + failures.length === 0, files: fileCount, remaining, failures };
  recordUsageEvent(context.base, { kind: 'forget', clean: check.clean });
  return { preview, outcome: 'erased', check, phraseCount: plan.erasure.phrases.length };
}
