import { formatInspection } from '../formatters/index.ts';
import { type Inspection, type InspectRequest, inspectTargets } from '../session/index.ts';
import { type OperationContext, recordCodeReplySize } from '../workspace/index.ts';
import { defineOperation } from './operation.ts';
import { inspectSchema } from './schemas/inspect.ts';

/** Returns the reply's text, because the usage metrics record its size after it is fitted to the budget. */
export async function runInspect(
  request: InspectRequest,
  context: OperationContext,
): Promise<{ text: string; miss: Inspection['miss'] }> {
  const inspection = await inspectTargets(context, request);
  const text = await formatInspection(inspection);
  await recordCodeReplySize(context, 'inspect', text, inspection.baselinePaths);
  return { text, miss: inspection.miss };
}

export const operations = [
  defineOperation({
    ...inspectSchema,
    run: runInspect,
    format: ({ text }) => text,
    toJson: ({ text, miss }) => miss && { text, error: miss },
    hasFailed: ({ miss }) => miss !== undefined,
  }),
];
