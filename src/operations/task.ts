import * as z from 'zod';
import { formatRemovedTask, formatSavedTask, formatStartedTask } from '../formatters/index.ts';
import type { Task } from '../map/index.ts';
import { addPlanTask, editPlanTask, removePlanTask, startPlanTask } from '../plans/index.ts';
import { defineOperation } from './operation.ts';
import { recordTitleSchema } from './schemas/map-fields.ts';
import { taskFields, taskReferenceSchema } from './schemas/task-fields.ts';

const { checkpoints: _, ...editableFields } = taskFields;

const toTaskJson = ({ id, title, status }: Pick<Task, 'id' | 'title' | 'status'>) => ({ id, title, status });

export const operations = [
  defineOperation({
    name: 'task.add',
    summary: 'Add a task to a plan.',
    input: z.object({ ...taskFields, plan: z.string().optional().describe('Default: the current plan') }),
    positional: ['title'],
    examples: ['task add "Send Retry-After" --after "Token bucket" --checkpoints "npm test"'],
    effect: 'write',
    storesText: true,
    run: ({ plan, ...draft }, context) => addPlanTask(context, plan, draft),
    format: formatSavedTask,
    toJson: toTaskJson,
  }),
  defineOperation({
    name: 'task.start',
    summary: 'Make a task the active task of this work tree. ship closes it.',
    input: z.object({ task: taskReferenceSchema.optional().describe('Default: the next ready task') }),
    positional: ['task'],
    examples: ['task start', 'task start "Token bucket"'],
    effect: 'write',
    run: ({ task }, context) => startPlanTask(context, task),
    format: formatStartedTask,
    toJson: toTaskJson,
  }),
  defineOperation({
    name: 'task.edit',
    summary: 'Change a task, reset it to todo, drop it, or close it without ship once its checkpoints pass.',
    input: z.object({
      task: taskReferenceSchema,
      ...editableFields,
      title: recordTitleSchema.optional().describe('The new title'),
      status: z.enum(['todo', 'done', 'dropped']).optional().describe('For `doing`, use task.start'),
      before: z.string().optional().describe('The task to move it before'),
    }),
    positional: ['task'],
    examples: ['task edit "Token bucket" --status dropped', 'task edit t_3kq9x2ab --phase Rollout'],
    effect: 'write',
    storesText: true,
    run: ({ task, ...changes }, context) => editPlanTask(context, task, changes),
    format: formatSavedTask,
    toJson: toTaskJson,
  }),
  defineOperation({
    name: 'task.remove',
    summary: 'Remove a task and its checkpoints.',
    input: z.object({ task: taskReferenceSchema }),
    positional: ['task'],
    examples: ['task remove t_3kq9x2ab'],
    effect: 'write',
    run: ({ task }, context) => removePlanTask(context, task),
    format: formatRemovedTask,
    toJson: ({ id }) => ({ id }),
  }),
];
