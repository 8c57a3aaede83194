import { join } from 'node:path';
import { readText } from '../../text/index.ts';
import type { EditorDefinition, SystemInfo } from '../editor.ts';
import { createSkillPart } from '../file-part.ts';
import { readJsoncValue } from '../formats/json.ts';
import { createJsonHooksPart } from '../hooks-part.ts';
import { createJsonServerPart } from '../server-part.ts';

const getHomeDirectory = ({ env, home }: SystemInfo) => env.GEMINI_CLI_HOME || home;
const getSettingsPath = (system: SystemInfo) => join(getHomeDirectory(system), '.gemini', 'settings.json');

export const geminiEditor: EditorDefinition = {
  title: 'Gemini CLI',
  program: 'gemini',
  postInstallNote: 'Gemini CLI starts MCP servers only in trusted directories.',
  // Antigravity also creates ~/.gemini, so the directory alone does not identify Gemini CLI.
  listDetectionPaths: (system) => [getSettingsPath(system)],
  listConfigParts: (system) => [
    createJsonServerPart(system, getSettingsPath(system)),
    createJsonHooksPart(system, getSettingsPath(system), {
      host: 'gemini',
      bindings: [
        ['session-start', 'SessionStart'],
        ['prompt', 'BeforeAgent'],
        ['post-tool', 'AfterTool', '^(read_file|write_file|replace)$'],
        ['pre-compact', 'PreCompress'],
        ['stop', 'AfterAgent'],
      ],
      handler: { type: 'command', timeout: 30_000 },
      windowsShell: 'powershell',
    }),
    createSkillPart(join(getHomeDirectory(system), '.agents')),
  ],
  findBlockingSettings(system) {
    const readSetting = (...path: string[]) => readJsoncValue(readText(getSettingsPath(system)) ?? '', path);
    const [allowed, excluded] = [readSetting('mcp', 'allowed'), readSetting('mcp', 'excluded')];
    return [
      readSetting('hooksConfig', 'enabled') === false && 'hooksConfig.enabled is false',
      Array.isArray(allowed) && allowed.length > 0 && !allowed.includes('ctxos') && 'mcp.allowed omits ctxos',
      Array.isArray(excluded) && excluded.includes('ctxos') && 'mcp.excluded lists ctxos',
    ].flatMap((cause) => (cause ? `${cause} in ${getSettingsPath(system)}.` : []));
  },
};
