// A person's review of nominated instructions.
import { CtxosError } from '../../platform/index.ts';
import { isPerson, type OperationContext } from '../../workspace/index.ts';
import { NOMINATION_TYPE } from '../archive/chat-policy.ts';
import { openReadableArchive } from '../archive/chat-queries.ts';
import type { MemoryScope, StoredMemory } from '../memory.ts';
import { rememberFacts } from '../remember-facts.ts';
import { approveMemories } from '../review-actions.ts';
import { listNominatedInstructions, type NominatedInstruction, setNominationStatus } from './store.ts';

export interface InstructionList {
  /** Newest first. */
  readonly instructions: NominatedInstruction[];
  readonly offset: number;
  readonly total: number;
}

export interface ConfirmedInstruction {
  readonly id: string;
  readonly memory: StoredMemory;
}

const MAX_REVIEWED_INSTRUCTIONS = 20;

/** An agent does not get the nominations that the policy holds for a person's review. */
async function listReviewableInstructions(context: OperationContext): Promise<NominatedInstruction[]> {
  await openReadableArchive(context);
  return listNominatedInstructions(context.base, { includesPending: isPerson(context.caller) });
}

export async function listInstructions(
  context: OperationContext,
  { offset, limit }: { offset: number; limit: number },
): Promise<InstructionList> {
  const instructions = await listReviewableInstructions(context);
  return {
    instructions: instructions.slice(offset, offset + limit).map((row) => ({ ...row })),
    offset,
    total: instructions.length,
  };
}

/** Returns the newest nominations for `memory review`. Only a person can settle them, so an agent gets none. */
export async function listInstructionsForReview(context: OperationContext): Promise<InstructionList> {
  if (!isPerson(context.caller)) return { instructions: [], offset: 0, total: 0 };
  return listInstructions(context, { offset: 0, limit: MAX_REVIEWED_INSTRUCTIONS });
}

async function requireInstructions(context: OperationContext, ids: readonly string[]): Promise<NominatedInstruction[]> {
  const instructions = await listReviewableInstructions(context);
  return [...new Set(ids)].map((id) => {
    const instruction = instructions.find((candidate) => candidate.id === id);
    if (instruction) return instruction;
    throw new CtxosError(
      'not_found',
      `No instruction ${id} awaits review, so nothing was changed. \`ctxos instruction list\` lists them.`,
    );
  });
}

/** Saves the nominations `ids` as approved facts. `text` replaces the user's wording of a single one. */
export async function confirmInstructions(
  context: OperationContext,
  ids: readonly string[],
  { text, scope }: { text?: string | undefined; scope: MemoryScope },
): Promise<ConfirmedInstruction[]> {
  const instructions = await requireInstructions(context, ids);
  if (text !== undefined && instructions.length > 1) throw new CtxosError('bad_input', 'Pass one id with `text`.');
  const { results } = await rememberFacts(
    context,
    instructions.map((instruction) => ({
      text: text ?? instruction.text,
      type: NOMINATION_TYPE,
      scope,
      supersedes: [],
    })),
  );
  const { memories } = await approveMemories(
    context,
    results.map(({ memory }) => memory.id),
  );
  setNominationStatus(context.base, ids, 'saved');
  return instructions.flatMap(({ id }, index) => {
    const memory = memories.find((candidate) => candidate.id === results[index]?.memory.id);
    return memory ? { id, memory } : [];
  });
}

/** Removes the nominations `ids` from briefs and from review. The same words are not nominated again. */
export async function dismissInstructions(context: OperationContext, ids: readonly string[]): Promise<string[]> {
  const dismissedIds = (await requireInstructions(context, ids)).map(({ id }) => id);
  setNominationStatus(context.base, dismissedIds, 'dismissed');
  return dismissedIds;
}
