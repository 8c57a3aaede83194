import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../text/index.ts';
import { type EditorDefinition, getXdgConfigDirectory, type SystemInfo } from '../editor.ts';
import { createSharedSkillPart } from '../file-part.ts';
import { readJsoncValue } from '../formats/json.ts';
import { createJsonServerPart } from '../server-part.ts';
import { createOpencodePluginPart } from './opencode-plugin.ts';

/** Version 2 also reads an entry directly under `mcp`, where version 1 requires it. */
const VERSION_2_ENTRY_PATH = ['mcp', 'servers', 'ctxos'];

const getConfigDirectory = (system: SystemInfo) =>
  system.env.OPENCODE_CONFIG_DIR || join(getXdgConfigDirectory(system), 'opencode');

/** Returns true for an unparsable file too, so that it is selected and its error is reported. */
function mayHaveServerEntry(path: string): boolean {
  try {
    return [['mcp', 'ctxos'], VERSION_2_ENTRY_PATH].some(
      (keyPath) => readJsoncValue(readText(path) ?? '', keyPath) !== undefined,
    );
  } catch {
    return true;
  }
}

/** OpenCode merges opencode.jsonc and opencode.json, so the file that already has the ctxos entry is preferred. */
function getConfigPath(system: SystemInfo): string {
  const defaultPath = join(getConfigDirectory(system), 'opencode.json');
  const existingPaths = [`${defaultPath}c`, defaultPath].filter((path) => existsSync(path));
  return existingPaths.find(mayHaveServerEntry) ?? existingPaths[0] ?? defaultPath;
}

export const opencodeEditor: EditorDefinition = {
  title: 'OpenCode',
  program: 'opencode',
  postInstallNote: 'OpenCode runs MCP tools without asking, unless its `permission` setting says otherwise.',
  listDetectionPaths: (system) => [getConfigDirectory(system)],
  listConfigParts: (system) => [
    createJsonServerPart(system, getConfigPath(system), {
      key: 'mcp',
      alternativePath: VERSION_2_ENTRY_PATH,
      // By default, version 2 offers MCP tools only inside its JavaScript tool.
      buildFields: ({ command, args }, entry) => ({
        type: 'local',
        command: [command, ...args],
        codemode: entry?.codemode ?? false,
      }),
    }),
    createOpencodePluginPart(system, join(getConfigDirectory(system), 'plugins', 'ctxos.js')),
    createSharedSkillPart(system),
  ],
};
