import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { EditorDefinition, SystemInfo } from '../editor.ts';
import { createSkillPart } from '../file-part.ts';
import { createJsonHooksPart, DEFAULT_HOOK_HANDLER } from '../hooks-part.ts';
import { createJsonServerPart } from '../server-part.ts';

const resolveGeminiPath = ({ home }: SystemInfo, ...segments: string[]) => join(home, '.gemini', ...segments);

export const antigravityEditor: EditorDefinition = {
  title: 'Antigravity',
  program: 'agy',
  isDesktop: true,
  listDetectionPaths: (system) =>
    ['antigravity', 'antigravity-cli', 'config'].map((name) => resolveGeminiPath(system, name)),
  listConfigParts: (system) => [
    createJsonServerPart(system, resolveGeminiPath(system, 'config', 'mcp_config.json')),
    createJsonHooksPart(system, resolveGeminiPath(system, 'config', 'hooks.json'), {
      host: 'antigravity',
      key: 'ctxos',
      bindings: [
        ['session-start', 'PreInvocation'],
        ['prompt', 'PreInvocation'],
        ['post-tool', 'PostToolUse', 'view_file|write_to_file|replace_file_content|multi_replace_file_content'],
        ['stop', 'Stop'],
      ],
      handler: DEFAULT_HOOK_HANDLER,
      flatHandlers: 'without-matcher',
      windowsShell: 'cmd',
    }),
    createSkillPart(resolveGeminiPath(system, 'config')),
    ...(existsSync(resolveGeminiPath(system, 'antigravity-cli'))
      ? [createSkillPart(resolveGeminiPath(system, 'antigravity-cli'))]
      : []),
  ],
};
