import * as z from 'zod';
import type { OperationContext } from '../workspace/index.ts';
import { formatOperationSignature, formatSchemaType, listFields } from './arguments.ts';
import { executeOperation, isAvailable } from './execute.ts';
import { defineOperation, type Operation, type OperationResult } from './operation.ts';
import { findAction, loadActions, loadAllActions } from './registry.ts';

function formatActionHelp(action: Operation): string {
  const fields = listFields(action).map(
    (field) =>
      `${field.name}${field.isRequired ? '' : '?'}: ${formatSchemaType(field)}${field.description ? ` - ${field.description}` : ''}`,
  );
  return [`${action.name}: ${action.guide ?? action.summary}`, ...fields].join('\n');
}

function formatActionIndex(actions: readonly Operation[]): string {
  const verbsByNoun = new Map<string, string[]>();
  for (const { name } of actions) {
    const [noun = '', verb] = name.split('.');
    verbsByNoun.set(noun, [...(verbsByNoun.get(noun) ?? []), ...(verb ? [verb] : [])]);
  }
  const lines = [...verbsByNoun].map(([noun, verbs]) => (verbs.length > 0 ? `${noun}.${verbs.join('|')}` : noun));
  return [...lines, 'Details: help {action: a noun or noun.verb}'].join('\n');
}

async function getHelp(topic: unknown, context: OperationContext): Promise<string> {
  const filterAvailable = (actions: Operation[]) => actions.filter((action) => isAvailable(action, context));
  if (typeof topic !== 'string') return formatActionIndex(filterAvailable(await loadAllActions()));
  const group = filterAvailable(await loadActions(topic));
  if (group.length > 1)
    return group.map((action) => `${formatOperationSignature(action)} ${action.summary}`).join('\n');
  return formatActionHelp(group[0] ?? (await findAction(topic)));
}

export const opsOperation = defineOperation({
  name: 'ops',
  summary: 'Run any other action by its name.',
  guide:
    'Rare actions as noun.verb: change.undo, memory.list, plan.add… "help" lists them; help with args {action} describes one.',
  input: z.object({
    action: z.string().describe('`noun.verb`, or `help`'),
    args: z.record(z.string(), z.unknown()).default({}).describe("The action's arguments"),
  }),
  positional: ['action', 'args'],
  examples: ['ops help', `ops change.diff '{"id":"c3"}'`],
  // Each action is checked for its own effect; the tool list declares the widest of them.
  effect: 'read',
  workTreeUse: 'none',
  async run({ action, args }, context): Promise<OperationResult> {
    if (action === 'help') return { text: await getHelp(args.action, context) };
    return executeOperation(await findAction(action), args, context);
  },
  format: ({ text }) => text,
  toJson: ({ data }) => data,
  hasFailed: ({ failed }) => failed === true,
});
