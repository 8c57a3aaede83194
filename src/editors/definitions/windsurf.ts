import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type EditorDefinition, getAppConfigDirectory, getXdgConfigDirectory, type SystemInfo } from '../editor.ts';
import { createSkillPart } from '../file-part.ts';
import { createJsonHooksPart, DEFAULT_HOOK_HANDLER } from '../hooks-part.ts';
import { createJsonServerPart } from '../server-part.ts';

// Windsurf (Devin Desktop) has two agents, Cascade and Devin, with separate configs. Cascade's hooks cannot add
// text, so they only capture the chat.
const getCascadeDirectory = ({ home }: SystemInfo) => join(home, '.codeium', 'windsurf');
const getDevinDirectory = (system: SystemInfo) =>
  join(system.platform === 'win32' ? getAppConfigDirectory(system) : getXdgConfigDirectory(system), 'devin');

const createDevinParts = (system: SystemInfo) => [
  createJsonServerPart(system, join(getDevinDirectory(system), 'mcp_config.json')),
  createJsonHooksPart(system, join(getDevinDirectory(system), 'config.json'), {
    host: 'windsurf',
    bindings: [
      ['session-start', 'SessionStart'],
      ['prompt', 'UserPromptSubmit'],
      ['post-tool', 'PostToolUse', '^(read|edit|write|apply_patch)$'],
      ['stop', 'Stop'],
    ],
    handler: DEFAULT_HOOK_HANDLER,
    windowsShell: 'powershell',
  }),
  createSkillPart(getDevinDirectory(system)),
];

export const windsurfEditor: EditorDefinition = {
  title: 'Windsurf',
  program: 'windsurf',
  isDesktop: true,
  listDetectionPaths: (system) => [getCascadeDirectory(system), getDevinDirectory(system)],
  listConfigParts: (system) => [
    createJsonServerPart(system, join(getCascadeDirectory(system), 'mcp_config.json')),
    createJsonHooksPart(system, join(getCascadeDirectory(system), 'hooks.json'), {
      host: 'windsurf',
      bindings: [
        ['prompt', 'pre_user_prompt'],
        ['stop', 'post_cascade_response_with_transcript'],
      ],
      handler: {},
      flatHandlers: 'all',
      windowsShell: 'powershell',
    }),
    createSkillPart(getCascadeDirectory(system)),
    ...(existsSync(getDevinDirectory(system)) ? createDevinParts(system) : []),
  ],
};
