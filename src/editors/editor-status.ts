import { existsSync } from 'node:fs';
import { isOnPath } from '../platform/index.ts';
import { formatConfigError, readEditorConfig, withoutBom } from './config-file.ts';
import { type ConfigPart, getSystemInfo, type ServerEntry, type SystemInfo } from './editor.ts';
import { EDITOR_NAMES, type EditorName } from './editor-names.ts';
import { EDITORS } from './editor-registry.ts';

export interface ConfigPartStatus {
  readonly kind: ConfigPart['kind'];
  readonly path: string;
  /** `differs`: the part exists, but `install` would modify it. `unusable`: the file cannot be read or parsed. */
  readonly state: 'current' | 'differs' | 'missing' | 'unusable';
  readonly problem?: string;
  /** If `state` is `differs`, the events whose hooks `install` would add. */
  readonly missingHooks?: string[];
}

export interface EditorStatus {
  readonly name: EditorName;
  readonly title: string;
  readonly detected: boolean;
  /** True if the editor has a ctxos MCP entry or hooks. */
  readonly installed: boolean;
  /** True if `install` would make no changes. */
  readonly current: boolean;
  readonly parts: ConfigPartStatus[];
}

function getPartStatus(part: ConfigPart): ConfigPartStatus {
  const { kind, path } = part;
  try {
    const text = withoutBom(readEditorConfig(path));
    if (part.add(text) === text) return { kind, path, state: 'current' };
    if (part.remove(text) === text) return { kind, path, state: 'missing' };
    return { kind, path, state: 'differs', missingHooks: part.listMissingHooks?.(text) };
  } catch (error) {
    return { kind, path, state: 'unusable', problem: formatConfigError(path, error) };
  }
}

export function getEditorStatus(name: EditorName, system: SystemInfo): EditorStatus {
  const editor = EDITORS[name];
  const configParts = editor.listConfigParts(system);
  const parts = configParts.map(getPartStatus);
  const hasProgram = editor.program !== undefined && isOnPath(editor.program, system);
  return {
    name,
    title: editor.title,
    detected: hasProgram || editor.listDetectionPaths(system).some((path) => existsSync(path)),
    installed: parts.some(
      ({ kind, state }, index) =>
        kind !== 'skill' && !configParts[index]?.isShared && (state === 'current' || state === 'differs'),
    ),
    current: parts.every(({ state }) => state === 'current'),
    parts,
  };
}

export const listEditorStatuses = () => EDITOR_NAMES.map((name) => getEditorStatus(name, getSystemInfo()));

/** Reads the editor's ctxos server entries. They are not part of `EditorStatus`, because `env` may contain secrets. */
export function readServerEntries(name: EditorName, system: SystemInfo): ServerEntry[] {
  return EDITORS[name].listConfigParts(system).flatMap((part) => {
    if (!part.readServerEntry || getPartStatus(part).state === 'unusable') return [];
    return part.readServerEntry(withoutBom(readEditorConfig(part.path))) ?? [];
  });
}
