import { CtxosError } from '../../platform/index.ts';
import { redactSecrets, truncateText } from '../../text/index.ts';
import {
  appendFeedback,
  ensureStore,
  type FeedbackEntry,
  type FeedbackKind,
  type OperationContext,
  readFeedback,
} from '../../workspace/index.ts';
import { stripIdBrackets } from '../input-schemas.ts';
import { PolicyDeniedError } from '../policy-denied-error.ts';
import { resolveCitation } from '../recall/citations.ts';
import { type MemoryService, openMemoryService } from '../service.ts';
import { isRegressionFeedback } from './regressions.ts';

export interface FeedbackPage {
  /** Newest first. */
  readonly entries: readonly FeedbackEntry[];
  /** The number of matching entries before `limit` was applied. */
  readonly totalCount: number;
}

/** Throws `policy_denied` unless the policy allows `action` on the feedback log, which counts as an evaluative base memory. */
export async function openServiceForFeedback(
  context: OperationContext,
  action: 'read' | 'write',
): Promise<MemoryService> {
  const memoryService = await openMemoryService(context);
  if (memoryService.isAllowed(action, { type: 'evaluative', scope: 'base', sensitivity: 'internal' }))
    return memoryService;
  return memoryService.throwDenial(
    new PolicyDeniedError(
      'policy_denied',
      `The memory policy does not allow this client to ${action} feedback. See policy.show.`,
    ),
  );
}

function validateCitation(memoryService: MemoryService, citation: string, hasFreeText: boolean): void {
  const memory = memoryService.get(citation);
  const [hit] = resolveCitation(memoryService, citation);
  if (!memory && !hit)
    throw new CtxosError(
      'not_found',
      `Citation ${truncateText(citation, 80)} was not found, so no feedback was logged. Pass it as recall prints it.`,
    );
  const isPrivate = memory ? !memoryService.isShareable(memory) : hit?.kind === 'turn';
  if (hasFreeText && isPrivate && memoryService.policy.ownership !== 'personal') {
    throw new CtxosError(
      'not_shared',
      `The feedback log is shared with the team, but ${citation} is private. Omit \`query\` and \`note\`.`,
    );
  }
}

/** Validates and redacts `request`, then appends it to the feedback log. */
export async function addFeedback(
  context: OperationContext,
  request: Omit<FeedbackEntry, 'day'>,
): Promise<{ isRegressionQuery: boolean }> {
  const { kind, query, note } = request;
  const citations = request.citations.map(stripIdBrackets);
  if (!query?.trim() && !note?.trim() && citations.length === 0)
    throw new CtxosError('bad_input', 'Pass at least one of `query`, `citations` and `note`.');
  const memoryService = await openServiceForFeedback(context, 'write');
  for (const citation of citations) validateCitation(memoryService, citation, Boolean(query || note));
  ensureStore(context.base);
  appendFeedback(context.base, {
    kind,
    citations,
    query: query && redactSecrets(query).text,
    note: note && redactSecrets(note).text,
  });
  await memoryService.recordAudit(
    'feedback',
    citations.filter((citation) => memoryService.get(citation)),
  );
  return { isRegressionQuery: isRegressionFeedback(request) };
}

/** Lists the latest `limit` entries, of `kind` only if it is defined. */
export async function listFeedback(
  context: OperationContext,
  { kind, limit }: { kind?: FeedbackKind | undefined; limit: number },
): Promise<FeedbackPage> {
  await openServiceForFeedback(context, 'read');
  const entries = readFeedback(context.base).filter((entry) => !kind || entry.kind === kind);
  return { entries: entries.reverse().slice(0, limit), totalCount: entries.length };
}
