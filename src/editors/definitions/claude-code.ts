import { join } from 'node:path';
import { readText } from '../../text/index.ts';
import type { EditorDefinition, SystemInfo } from '../editor.ts';
import { createSkillPart } from '../file-part.ts';
import { readJsoncValue } from '../formats/json.ts';
import { COMMON_HOOK_BINDINGS, createJsonHooksPart, DEFAULT_HOOK_HANDLER } from '../hooks-part.ts';
import { needsLauncherQuoting } from '../launcher.ts';
import { createJsonServerPart, withStdioType } from '../server-part.ts';

const getConfigDirectory = ({ env, home }: SystemInfo) => env.CLAUDE_CONFIG_DIR || join(home, '.claude');
const getServerConfigPath = ({ env, home }: SystemInfo) => join(env.CLAUDE_CONFIG_DIR || home, '.claude.json');
const getSettingsPath = (system: SystemInfo) => join(getConfigDirectory(system), 'settings.json');

export const claudeCodeEditor: EditorDefinition = {
  title: 'Claude Code',
  program: 'claude',
  listDetectionPaths: (system) => [getConfigDirectory(system), getServerConfigPath(system)],
  listConfigParts: (system) => [
    // Without `alwaysLoad`, the model needs an extra turn to fetch the tool descriptions.
    createJsonServerPart(system, getServerConfigPath(system), {
      buildFields: withStdioType,
      defaults: { alwaysLoad: true },
    }),
    createJsonHooksPart(system, getSettingsPath(system), {
      host: 'claude-code',
      bindings: [
        ...COMMON_HOOK_BINDINGS,
        ['prompt', 'UserPromptSubmit'],
        ['pre-tool', 'PreToolUse', 'mcp__ctxos__.*'],
        ['post-tool', 'PostToolUse', 'Read|Edit|Write|NotebookEdit'],
      ],
      handler: DEFAULT_HOOK_HANDLER,
      // The default shell on Windows depends on whether Git Bash is installed. Cursor and Devin use PowerShell.
      shellFields: system.platform === 'win32' && needsLauncherQuoting(system) ? { shell: 'powershell' } : undefined,
      windowsShell: 'powershell',
    }),
    createSkillPart(getConfigDirectory(system)),
  ],
  findBlockingSettings: (system) =>
    readJsoncValue(readText(getSettingsPath(system)) ?? '', ['disableAllHooks']) === true
      ? [`disableAllHooks is set in ${getSettingsPath(system)}, so sessions start without the brief.`]
      : [],
};
