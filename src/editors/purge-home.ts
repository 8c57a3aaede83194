import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { followLinks, getHomePath, listDirectory } from '../platform/index.ts';
import { removeShortcut } from './install-shortcut.ts';

const CTXOS_ENTRY_NAME =
  /^(bases|cache|keys|locks|servers|personal|vault|launcher|editor-backups|hook-runs|CONTEXT-MESH\.md|(context-index|allowed-commands|hooks)\.json|(mesh|off)\.(lock|json))$/;

/**
 * Deletes ctxos's entries in the home directory, and returns the names of the others. CTXOS_HOME may be a directory
 * that also contains the user's own files.
 */
export function purgeHome(): string[] {
  const home = followLinks(getHomePath());
  if (!existsSync(home)) return [];
  removeShortcut();
  const names = listDirectory(home).map(({ name }) => name);
  const isDedicated =
    /^\.?ctxos([-_]?(home|data))?$/i.test(basename(home)) && !names.includes('.git') && !names.includes('package.json');
  const remainingNames = names.filter((name) => !isDedicated && !CTXOS_ENTRY_NAME.test(name));
  for (const name of names)
    if (!remainingNames.includes(name)) rmSync(getHomePath(name), { recursive: true, force: true });
  if (remainingNames.length === 0) rmdirSync(home);
  return remainingNames;
}
