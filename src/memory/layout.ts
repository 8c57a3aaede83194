import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { computeSha256, resolveContainedPath } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import type { Memory, MemoryScope } from './memory.ts';

export const OBJECTS_DIRECTORY = 'memory_objects';
export const ARTIFACTS_DIRECTORY = 'artifacts';
export const MANIFEST_FILE = 'context_manifest.yaml';
export const POLICY_DOCUMENT_FILE = 'governance_policy.md';

/** `index.md` and `log.md` are reserved by the Open Knowledge Format, and dot files are not part of a bundle. */
export function isMemoryObjectPath(path: string): boolean {
  return path.startsWith(`${OBJECTS_DIRECTORY}/`) && /\.md$/i.test(path) && !/\/\.|\/(index|log)\.md$/.test(path);
}

export const inferTypeFromPath = (path: string) => path.match(/^memory_objects\/([^/]+)\//)?.[1] ?? 'domain';

/** Returns a deterministic id for a file without `x-ctxos-id`. */
export const deriveIdFromPath = (path: string, scope: MemoryScope) =>
  `m_${computeSha256(`${scope}:${path}`).slice(0, 8)}`;

/** Files are named by id alone, so that a path in a log, a link or the git index reveals no content. */
export function getSharedMemoryPath({ id, type }: Pick<Memory, 'id' | 'type'>): string {
  const directory = type.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-');
  return `${OBJECTS_DIRECTORY}/${directory.slice(0, 60)}/${id}.md`;
}

export const isLocalPath = (path: string) => /\.local\.[^./]+$/.test(path);

/** Returns `x.local.md` if `isLocal` is true, otherwise `x.md`. */
export function withLocalSuffix(path: string, isLocal: boolean): string {
  return path.replace(/(?:\.local)?(\.[^./]+)$/, isLocal ? '.local$1' : '$1');
}

const LOCAL_IGNORE_RULES = '*.local.*\n.ctxos-*.tmp\n';

/** Makes git ignore `*.local.*` in `directory`. The nearest .gitignore takes precedence over a cloned store's rules. */
export function ignoreLocalFiles(storeDirectory: string, directory: string): void {
  const file = resolveContainedPath(storeDirectory, join(directory, '.gitignore')).absolute;
  const rules = readText(file)?.replaceAll('\r\n', '\n');
  if (!rules?.endsWith(LOCAL_IGNORE_RULES))
    appendFileSync(file, (rules === undefined ? '.gitignore\n' : '\n') + LOCAL_IGNORE_RULES);
}
