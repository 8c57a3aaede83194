import { join } from 'node:path';
import type { ConfigPart, EditorDefinition, SystemInfo } from '../editor.ts';
import { createSharedSkillPart } from '../file-part.ts';
import { COMMON_HOOK_BINDINGS, createJsonHooksPart, DEFAULT_HOOK_HANDLER } from '../hooks-part.ts';
import { createJsonServerPart, withStdioType } from '../server-part.ts';

const getConfigDirectory = ({ env, home }: SystemInfo) => env.COPILOT_HOME || join(home, '.copilot');

/** Copilot CLI and VS Code run every file in `directory/hooks`, so they share one. */
export const createCopilotHooksPart = (system: SystemInfo, directory: string): ConfigPart => ({
  ...createJsonHooksPart(system, join(directory, 'hooks', 'ctxos.json'), {
    host: 'copilot',
    bindings: [
      ...COMMON_HOOK_BINDINGS,
      ['prompt', 'userPromptTransformed'],
      ['pre-tool', 'preToolUse', 'ctxos-.*'],
      ['post-tool', 'postToolUse', 'view|create|edit|apply_patch|str_replace_editor'],
    ],
    handler: DEFAULT_HOOK_HANDLER,
    flatHandlers: 'all',
    version: 1,
    windowsShell: 'powershell',
  }),
  isShared: true,
});

export const copilotEditor: EditorDefinition = {
  title: 'Copilot CLI',
  program: 'copilot',
  // The directory alone does not identify Copilot CLI, because VS Code's hooks are in it too.
  listDetectionPaths: (system) =>
    ['config.json', 'mcp-config.json'].map((name) => join(getConfigDirectory(system), name)),
  listConfigParts: (system) => [
    createJsonServerPart(system, join(getConfigDirectory(system), 'mcp-config.json'), {
      buildFields: withStdioType,
      defaults: { tools: ['*'] },
    }),
    createCopilotHooksPart(system, getConfigDirectory(system)),
    createSharedSkillPart(system),
  ],
};
