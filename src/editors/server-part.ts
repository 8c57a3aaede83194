import { CtxosError } from '../platform/index.ts';
import type { ConfigPart, ServerCommand, ServerEntry, SystemInfo } from './editor.ts';
import { type JsonPath, readJsoncValue, removeJsoncValue, setJsoncValue } from './formats/json.ts';
import { toRecord } from './formats/record.ts';
import { readToml, removeTomlTable, setTomlKeys } from './formats/toml.ts';
import { getLauncherCommand } from './launcher.ts';

function parseServerEntry(value: unknown): ServerEntry | undefined {
  const table = toRecord(value);
  if (!table) return undefined;
  const [command = '', ...args] = [table.command ?? '', table.args ?? []].flat().map(String);
  const variables = Object.entries(toRecord(table.env ?? table.environment) ?? {});
  const env = Object.fromEntries(variables.map(([name, setting]) => [name, String(setting)]));
  return { command, args, env, disabled: table.enabled === false || table.disabled === true };
}

/** Builds the launcher's command, preserving any arguments after `mcp` in `existingEntry`, such as `--root`. */
function buildServerCommand(system: SystemInfo, existingEntry: unknown): ServerCommand {
  if (['url', 'serverUrl', 'httpUrl'].some((key) => toRecord(existingEntry)?.[key] !== undefined)) {
    throw new CtxosError('bad_config', 'already has a remote server named ctxos');
  }
  const args = parseServerEntry(existingEntry)?.args ?? [];
  return getLauncherCommand(system, 'mcp', ...(args.includes('mcp') ? args.slice(args.indexOf('mcp') + 1) : []));
}

interface JsonServerFormat {
  readonly key?: string;
  /** Another location of the entry, which is used if the entry is already there. */
  readonly alternativePath?: JsonPath;
  /** Builds the fields that ctxos manages. Other fields of the entry are preserved. */
  readonly buildFields?: (command: ServerCommand, existingEntry?: Record<string, unknown>) => object;
  /** Fields that are written only to a new entry, so that the user can change them. */
  readonly defaults?: object;
}

export function createJsonServerPart(system: SystemInfo, path: string, format: JsonServerFormat = {}): ConfigPart {
  const { key = 'mcpServers', alternativePath, buildFields = (command) => command, defaults } = format;
  const findKeyPath = (text: string) =>
    alternativePath && readJsoncValue(text, alternativePath) !== undefined ? alternativePath : [key, 'ctxos'];
  const remove = (text: string): string =>
    readJsoncValue(text, findKeyPath(text)) === undefined ? text : remove(removeJsoncValue(text, findKeyPath(text)));
  return {
    kind: 'server',
    path,
    add(text) {
      const keyPath = findKeyPath(text);
      const existingEntry = toRecord(readJsoncValue(text, keyPath));
      const expectedFields = buildFields(buildServerCommand(system, existingEntry), existingEntry);
      if (!existingEntry) return setJsoncValue(text, keyPath, { ...expectedFields, ...defaults });
      return Object.entries(expectedFields).reduce(
        (edited, [name, value]) => setJsoncValue(edited, [...keyPath, name], value),
        text,
      );
    },
    remove,
    readServerEntry: (text) => parseServerEntry(readJsoncValue(text, findKeyPath(text))),
  };
}

export const withStdioType = (command: ServerCommand) => ({ type: 'stdio', ...command });

export function createTomlServerPart(system: SystemInfo, path: string): ConfigPart {
  const keyPath = ['mcp_servers', 'ctxos'];
  return {
    kind: 'server',
    path,
    add: (text) => setTomlKeys(text, keyPath, { ...buildServerCommand(system, readToml(text, keyPath)) }),
    remove: (text) => removeTomlTable(text, keyPath),
    readServerEntry: (text) => parseServerEntry(readToml(text, keyPath)),
  };
}
