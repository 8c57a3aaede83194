import * as z from 'zod';
import { formatAddedPlan, formatPlanDetails, formatPlanList, formatRemovedPlan } from '../formatters/index.ts';
import { MAX_DOCUMENT_BODY_LENGTH } from '../map/index.ts';
import { addPlan, editPlan, formatPlanSummary, getPlanDetails, listPlans, removePlan } from '../plans/index.ts';
import { defineOperation, toSameJson } from './operation.ts';
import { createLineSchema, createProseSchema, mapBudgetSchema, recordTitleSchema } from './schemas/map-fields.ts';
import { taskFields } from './schemas/task-fields.ts';

const planSchema = z.string().min(1).describe("A plan's id or title");
const goalSchema = createLineSchema(1000).optional().describe('The intended outcome');
const docSchema = z.string().optional().describe('The document that it implements');

export const operations = [
  defineOperation({
    name: 'plan.add',
    summary: 'Write a plan with its proposal, phases, tasks and checkpoints, and start it, in one call.',
    input: z.object({
      title: recordTitleSchema.describe("The plan's title"),
      tasks: z
        .array(z.strictObject(taskFields))
        .max(500)
        .default([])
        .describe(
          'In order. `checkpoints` are commands that must pass before ship closes the task; `after` takes titles, or 1-based positions in this list',
        ),
      proposal: createProseSchema(MAX_DOCUMENT_BODY_LENGTH).optional().describe('Markdown, saved as a document'),
      goal: goalSchema,
      doc: docSchema,
      start: z.boolean().optional().describe('Activate the first ready task'),
    }),
    positional: ['title'],
    examples: [`plan add "Rate limits" --start --tasks '[{"title":"Token bucket","checkpoints":["npm test"]}]'`],
    effect: 'write',
    storesText: true,
    run: (input, context) => addPlan(context, input),
    format: formatAddedPlan,
    toJson: ({ plan, taskIds, activeTask }) => ({ ...plan, tasks: taskIds, active: activeTask?.id }),
  }),
  defineOperation({
    name: 'plan.list',
    summary: 'List the plans, newest first.',
    input: z.object({ budget: mapBudgetSchema }),
    examples: ['plan list'],
    effect: 'read',
    run: (_input, context) => listPlans(context),
    format: formatPlanList,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'plan.show',
    summary: 'Show a plan: its phases, its tasks, and the state of their checkpoints for the current code.',
    input: z.object({ plan: planSchema.optional().describe('Default: the current plan'), budget: mapBudgetSchema }),
    positional: ['plan'],
    examples: ['plan show'],
    effect: 'read',
    run: ({ plan }, context) => getPlanDetails(context, plan),
    format: formatPlanDetails,
    toJson: (plan) => (plan ? { ...plan, tasks: plan.tasks.map(({ isTrusted: _, ...task }) => task) } : null),
  }),
  defineOperation({
    name: 'plan.edit',
    summary: "Change a plan's title, goal or document.",
    input: z.object({
      plan: planSchema,
      title: recordTitleSchema.optional().describe('The new title'),
      goal: goalSchema,
      doc: docSchema,
    }),
    positional: ['plan'],
    examples: ['plan edit "Rate limits" --goal "No client gets over 100 requests a second"'],
    effect: 'write',
    storesText: true,
    run: ({ plan, ...changes }, context) => editPlan(context, plan, changes),
    format: formatPlanSummary,
    toJson: toSameJson,
  }),
  defineOperation({
    name: 'plan.remove',
    summary: 'Remove a plan with its tasks and checkpoints, but not its document or receipts.',
    input: z.object({ plan: planSchema }),
    positional: ['plan'],
    examples: ['plan remove "Rate limits"'],
    effect: 'write',
    run: ({ plan }, context) => removePlan(context, plan),
    format: formatRemovedPlan,
    toJson: ({ plan }) => ({ id: plan.id }),
  }),
];
