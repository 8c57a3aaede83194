import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  CtxosError,
  ensurePrivateDirectory,
  getHomePath,
  ignoreErrors,
  isWithin,
  listDirectory,
  writeAtomic,
} from '../platform/index.ts';
import { readVersionedJson } from '../text/index.ts';
import { type Base, findBase, getBaseId, hasStore, isOutsideProjects } from './base.ts';
import {
  adoptHubState,
  DETACHED_ID_PREFIX,
  getDirectoryIdentity,
  moveBaseData,
  verifyHubState,
} from './project-identity.ts';

export interface RegistryEntry {
  version: 1;
  root: string;
  /** Set for a linked work tree, which has task state of its own but is not a base of its own. */
  linked?: true;
  /** Directory identity (inode with birth time; store mtime). Survives `mv`, differs after `git clone`. */
  traits?: string[];
  /** The store had content before ctxos first saw it. */
  found?: boolean;
}

// One file for each base, so that processes never contend for a list.
const getEntryPath = (directory: string) => join(directory, 'base.json');

function readEntry(directory: string): RegistryEntry | undefined {
  try {
    const entry = readVersionedJson<RegistryEntry>(getEntryPath(directory), 1);
    return typeof entry?.root === 'string' ? entry : undefined;
  } catch (error) {
    if (error instanceof CtxosError && error.code === 'newer_format') throw error;
    // An unreadable entry is rewritten when the base is next used.
    return undefined;
  }
}

export function getRegistryEntry(base: Base): RegistryEntry | undefined {
  return readEntry(base.sharedDir);
}

export function isRegistered(base: Base): boolean {
  return existsSync(getEntryPath(base.sharedDir));
}

function writeEntry(directory: string, existing: RegistryEntry | undefined, entry: RegistryEntry): void {
  if (JSON.stringify(existing) === JSON.stringify(entry)) return;
  writeAtomic(getEntryPath(ensurePrivateDirectory(directory)), JSON.stringify(entry));
}

export function listRegistryEntries(): RegistryEntry[] {
  return listDirectory(getHomePath('bases')).flatMap(({ name: id }) => {
    if (id.startsWith(DETACHED_ID_PREFIX)) return [];
    try {
      return readEntry(getHomePath('bases', id)) ?? [];
    } catch {
      // One base from a newer ctxos must not hide the others.
      return [];
    }
  });
}

/** If `root` is a registered base that was moved, moves its state and cache to the new id. Returns whether it was. */
function migrateMovedBase(root: string): boolean {
  if (existsSync(getEntryPath(getHomePath('bases', getBaseId(root))))) return false;
  const identity = getDirectoryIdentity(root);
  const previous = listRegistryEntries().find(
    (entry) => entry.traits?.some((trait) => identity.includes(trait)) && !isAtRegisteredPath(entry),
  );
  if (!previous) return false;
  ignoreErrors(() => moveBaseData(getBaseId(previous.root), getBaseId(root)));
  return true;
}

function isAtRegisteredPath(entry: RegistryEntry): boolean {
  const now = getDirectoryIdentity(entry.root);
  return existsSync(entry.root) && entry.traits?.some((trait) => now.includes(trait)) === true;
}

/** Creates or updates the registry entry of `base`. */
export function registerBase(base: Base): void {
  migrateMovedBase(base.mainRoot);
  verifyHubState(base, () => getRegistryEntry(base)?.traits);
  const traits = getDirectoryIdentity(base.mainRoot);
  let existing = getRegistryEntry(base);
  if (existing?.traits?.join() !== traits.join()) {
    adoptHubState(base);
    existing = getRegistryEntry(base);
  }
  const found = hasStore(base)
    ? (existing?.found ?? readdirSync(base.storeDir).some((name) => !name.startsWith('.')))
    : undefined;
  writeEntry(base.sharedDir, existing, {
    version: 1,
    root: base.mainRoot,
    traits,
    found,
  });
  if (base.root === base.mainRoot) return;
  migrateMovedBase(base.root);
  const linked: RegistryEntry = { version: 1, root: base.root, linked: true, traits: getDirectoryIdentity(base.root) };
  writeEntry(base.stateDir, readEntry(base.stateDir), linked);
}

export function unregisterBase(root: string): void {
  rmSync(getEntryPath(getHomePath('bases', getBaseId(root))), { force: true });
}

/** Marks a pre-existing store as the user's own, so that its content is trusted. */
export function claimStore(base: Base): void {
  const existing = getRegistryEntry(base);
  if (existing) writeEntry(base.sharedDir, existing, { ...existing, found: false });
}

/** Returns the base at `root`, or undefined if `root` is missing or now lies inside another base. */
export function findBaseAt(root: string): Base | undefined {
  try {
    const base = findBase(root);
    return base.root === root ? base : undefined;
  } catch {
    return undefined;
  }
}

/** Lists the registered bases that exist and are not switched off, sorted by path. */
export function listEnabledBases(): Base[] {
  const off = listDisabledDirectories();
  return listRegistryEntries()
    .flatMap((entry) => (entry.linked ? [] : (findBaseAt(entry.root) ?? [])))
    .filter((base) => !findDisablingDirectory(base, off))
    .sort((a, b) => (a.root < b.root ? -1 : 1));
}

/** Lists the enabled bases that have a store. */
export const listActiveBases = (): Base[] => listEnabledBases().filter(hasStore);

export function listOtherBases(base: Base): Base[] {
  return listActiveBases().filter((other) => other.mainRoot !== base.mainRoot);
}

export function listDisabledDirectories(): string[] {
  return readVersionedJson<{ version: 1; folders: string[] }>(getHomePath('off.json'), 1)?.folders ?? [];
}

export function setDisabledDirectories(directories: readonly string[]): void {
  writeAtomic(
    join(ensurePrivateDirectory(getHomePath()), 'off.json'),
    JSON.stringify({ version: 1, folders: directories }, null, 2),
  );
}

/** Returns the directory at or above `base` for which the user ran `ctxos off`, if any. */
export function findDisablingDirectory(base: Base, directories = listDisabledDirectories()): string | undefined {
  return directories.find((directory) => isWithin(directory, base.root) || isWithin(directory, base.mainRoot));
}

/** Throws `switched_off` if the user ran `ctxos off` at or above `base`. */
export function assertEnabled(base: Base): void {
  const directory = findDisablingDirectory(base);
  if (!directory) return;
  throw new CtxosError('switched_off', `ctxos is off in ${directory}. Use other tools; the user can run \`ctxos on\`.`);
}

/** Updates the registry entry of a base that has a store, is registered, or was moved from a registered path. */
export function refreshRegistration(base: Base): void {
  if (isOutsideProjects(base)) return;
  try {
    if (hasStore(base) || isRegistered(base) || migrateMovedBase(base.mainRoot)) registerBase(base);
  } catch (error) {
    // Reading still works where the home can't be written.
    if (error instanceof CtxosError) throw error;
  }
}
