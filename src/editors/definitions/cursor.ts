import { join } from 'node:path';
import type { EditorDefinition } from '../editor.ts';
import { createSharedSkillPart } from '../file-part.ts';
import { createJsonHooksPart } from '../hooks-part.ts';
import { createJsonServerPart, withStdioType } from '../server-part.ts';

export const cursorEditor: EditorDefinition = {
  title: 'Cursor',
  program: 'cursor',
  isDesktop: true,
  listDetectionPaths: ({ home }) => [join(home, '.cursor')],
  listConfigParts: (system) => [
    createJsonServerPart(system, join(system.home, '.cursor', 'mcp.json'), { buildFields: withStdioType }),
    createJsonHooksPart(system, join(system.home, '.cursor', 'hooks.json'), {
      host: 'cursor',
      bindings: [
        ['session-start', 'sessionStart'],
        ['prompt', 'beforeSubmitPrompt'],
        ['post-tool', 'postToolUse', 'Read|Write'],
        ['pre-compact', 'preCompact'],
        ['stop', 'afterAgentResponse'],
        ['stop', 'stop'],
      ],
      handler: {},
      flatHandlers: 'all',
      version: 1,
      windowsShell: 'powershell',
    }),
    createSharedSkillPart(system),
  ],
};
