import * as z from 'zod';
import { formatWorkspaceSetup } from '../formatters/index.ts';
import { OWNERSHIPS } from '../memory/index.ts';
import { CtxosError } from '../platform/index.ts';
import { setUpWorkspace, type WorkspaceProfile } from '../session/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { defineOperation } from './operation.ts';

const createTextField = (question: string) => z.string().max(2000).optional().describe(question);
const createTextListField = (question: string) => z.array(z.string().max(2000)).max(50).optional().describe(question);
const profileFields = {
  ownership: z.enum(OWNERSHIPS).optional().describe('Who owns the memory: personal, team or enterprise'),
  name: createTextField("The workspace's name"),
  goal: createTextField('Its purpose'),
  sourceRuntime: createTextField('The assistant or editor that the context comes from'),
  targetRuntime: createTextField('The assistant or editor that will use it'),
  primaryActor: createTextField('Who mainly works here'),
  workflows: createTextListField('Its core workflows'),
  artifactTypes: createTextListField('The kinds of files that it stores'),
  constraints: createTextListField('What an agent must respect'),
};

/** Prompts for each field that is not yet configured, until the answer is valid. An empty answer skips the field. */
async function promptForProfile(
  ask: NonNullable<OperationContext['ask']>,
  isConfigured: (field: string) => boolean,
): Promise<WorkspaceProfile> {
  const answers: Record<string, unknown> = {};
  for (const [field, schema] of Object.entries(profileFields).filter(([name]) => !isConfigured(name))) {
    const isList = schema.safeParse([]).success;
    for (;;) {
      const answer = await ask(`${schema.description}${isList ? ', separated by commas' : ''} (Enter to skip):`);
      const items = answer.split(',').map((item) => item.trim());
      const value = isList ? items.filter(Boolean) : field === 'ownership' ? answer.toLowerCase() : answer;
      if (answer !== '' && !schema.safeParse(value).success) continue;
      if (answer !== '') answers[field] = value;
      break;
    }
  }
  return answers;
}

const workspaceInitOperation = defineOperation({
  name: 'init',
  summary: 'Create a full workspace, and check that it loads. Optional, and safe to run again.',
  input: z.object({
    dir: z.string().optional().describe("Default: the git repository's base or, outside git, this directory"),
    ...profileFields,
    yes: z.boolean().optional().describe('Do not prompt'),
  }),
  positional: ['dir'],
  examples: ['init', 'init ~/notes --name notes --yes', 'init --ownership team --goal "Run the shop"'],
  effect: 'write',
  audience: 'people',
  pathArguments: { dir: 'caller' },
  run({ dir, yes, ...profile }, context) {
    const { ask, caller } = context;
    if (dir !== undefined && caller.via !== 'cli')
      throw new CtxosError('bad_input', '`dir` is accepted only on the command line.');
    return setUpWorkspace(context, {
      directory: dir,
      profile,
      promptForProfile: ask && !yes ? (isConfigured) => promptForProfile(ask, isConfigured) : undefined,
    });
  },
  format: formatWorkspaceSetup,
  toJson: ({ check, createdPaths, serverEntry }) => ({ ...check.data, created: createdPaths, entry: serverEntry }),
  hasFailed: ({ check }) => check.failed,
});

export const operations = [workspaceInitOperation];
