// Binds a hub connection and its replica to a project, not to the path that names their files in the home directory.

import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  computeSha256,
  ensurePrivateDirectory,
  getErrorCode,
  getHomePath,
  ignoreErrors,
  listDirectory,
  renameWithRetry,
  resolveContainedPath,
  writeAtomic,
} from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { type Base, findBase, STORE_NAME } from './base.ts';
import { findMainGitDirectory } from './git-index.ts';
import { readStateJson, writeStateJson } from './state-json.ts';
import { hasBackupMarker } from './store-backup.ts';

interface ProjectRecord {
  readonly root: string;
  /** Two directories are the same project if they share any trait. */
  readonly traits: readonly string[];
}

export const REPLICA_FILE = 'sync.db';
export const PERSONAL_REPLICA_FILE = 'personal.db';
const PROJECT_RECORD_FILE = 'project.json';
/** The data of a project whose path now holds another project is stored under an id with this prefix. */
export const DETACHED_ID_PREFIX = 'detached-';

const statPath = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false });

/** Survives `mv`. Inode numbers are reused, so the trait includes the birth time. */
function getInodeTrait(name: string, path: string): string[] {
  const stats = statPath(path);
  return stats?.birthtimeNs ? [`${name} ${stats.ino} ${stats.birthtimeNs}`] : [];
}

/** Survives a move to another volume, which keeps times to the millisecond. A whole-second time is not distinctive. */
function getMtimeTrait(name: string, path: string): string[] {
  const mtimeMs = ((statPath(path)?.mtimeNs ?? 0n) + 500_000n) / 1_000_000n;
  return mtimeMs % 1000n ? [`${name} ${mtimeMs}`] : [];
}

/** The identity of the directory `root`. It survives `mv` and differs after `git clone`. */
export const getDirectoryIdentity = (root: string): string[] => [
  ...getInodeTrait('folder', root),
  ...getMtimeTrait('store', join(root, STORE_NAME, '.gitignore')),
];

/** A new clone of the same remote is the same project. The URL is hashed, because it can contain a password. */
function getRemoteTrait(gitDirectory: string): string[] {
  const url = readText(join(gitDirectory, 'config'))?.match(/^\[remote "origin"\][^[]*?\burl = (.+)/m)?.[1];
  return url ? [`git-remote ${computeSha256(url).slice(0, 16)}`] : [];
}

/** Git ignores the file, so a copy of the directory has it and a clone does not. Throws if a link leaves the base. */
const getIdPath = (base: Base) => resolveContainedPath(base.mainRoot, `${STORE_NAME}/.local/project-id`).absolute;

/** Survives a move that keeps neither inodes nor times, such as `scp -r`. */
function getIdTrait(base: Base): string[] {
  const id = ignoreErrors(() => readText(getIdPath(base)));
  return id ? [`store-id ${computeSha256(id).slice(0, 32)}`] : [];
}

/** The identity of the store and the repository. Unlike that of their directory, it changes if both are replaced. */
function getProjectTraits(base: Base): string[] {
  const gitDirectory = findMainGitDirectory(base);
  return [
    ...getInodeTrait('store-directory', base.storeDir),
    ...getMtimeTrait('store', join(base.storeDir, '.gitignore')),
    ...getIdTrait(base),
    ...(base.gitTop ? getInodeTrait('git-directory', gitDirectory ?? base.mainRoot) : []),
    ...(gitDirectory
      ? [...getMtimeTrait('git', join(gitDirectory, 'description')), ...getRemoteTrait(gitDirectory)]
      : []),
  ];
}

const hasCommonTrait = (left: readonly string[], right: readonly string[]) =>
  left.some((trait) => right.includes(trait));

/** In the ctxos home, so that a repository can neither configure a hub nor contain a token. */
export const getConnectionPath = (baseId: string) => getHomePath('keys', 'hubs', `${baseId}.json`);
const getRecordPath = (baseId: string) => getHomePath('bases', baseId, PROJECT_RECORD_FILE);
const hasSyncState = (baseId: string) =>
  existsSync(getConnectionPath(baseId)) ||
  [REPLICA_FILE, PERSONAL_REPLICA_FILE].some((name) => existsSync(getHomePath('bases', baseId, name)));

function renameIfExists(source: string, target: string): void {
  if (!existsSync(source) || existsSync(target)) return;
  ensurePrivateDirectory(dirname(target));
  try {
    renameWithRetry(source, target);
  } catch (error) {
    // ENOENT means that another process has already moved the file.
    if (getErrorCode(error) !== 'ENOENT') throw error;
  }
}

/** Moves a base's connection, cache and state to another base id. It overwrites nothing. */
export function moveBaseData(sourceId: string, targetId: string): void {
  renameIfExists(getConnectionPath(sourceId), getConnectionPath(targetId));
  for (const kind of ['cache', 'bases'])
    for (const { name } of listDirectory(getHomePath(kind, sourceId)))
      renameIfExists(getHomePath(kind, sourceId, name), getHomePath(kind, targetId, name));
}

/** Records the current identity of `base` as that of the owner of its connection and replica. */
export function recordProjectIdentity(base: Base): void {
  const path = getRecordPath(basename(base.sharedDir));
  const previous = readStateJson<ProjectRecord>(path);
  // An id that was not recorded here is replaced, so that a repository cannot choose it.
  if (hasBackupMarker(base) && !hasCommonTrait(previous?.traits ?? [], getIdTrait(base)))
    ignoreErrors(() => writeAtomic(getIdPath(base), randomUUID()));
  const traits = getProjectTraits(base);
  if (previous?.root !== base.mainRoot || previous.traits.join() !== traits.join())
    writeStateJson(path, { root: base.mainRoot, traits });
}

/**
 * If the connection and replica under the id of `base` belong to another project, moves all its data to an unused id, where
 * `adoptHubState` can find them. `readRegisteredTraits` identifies the owner of a connection that has no project record.
 */
export function verifyHubState(base: Base, readRegisteredTraits: () => readonly string[] | undefined): void {
  const baseId = basename(base.sharedDir);
  if (!hasSyncState(baseId)) return;
  const record = readStateJson<ProjectRecord>(getRecordPath(baseId));
  const expectedTraits = record?.traits ?? readRegisteredTraits();
  const traits = record ? getProjectTraits(base) : getDirectoryIdentity(base.mainRoot);
  // A file system with no birth times and whole-second mtimes has no traits, so only the path identifies a project.
  if (expectedTraits && (expectedTraits.length === 0 || hasCommonTrait(expectedTraits, traits))) {
    recordProjectIdentity(base);
    return;
  }
  if (!record) writeStateJson(getRecordPath(baseId), { root: base.mainRoot, traits: expectedTraits ?? [] });
  moveBaseData(baseId, DETACHED_ID_PREFIX + randomUUID());
}

/** If `base` has no hub state, takes over that of the same project at a path where the project no longer is. */
export function adoptHubState(base: Base): void {
  const baseId = basename(base.sharedDir);
  if (hasSyncState(baseId)) return;
  const traits = [...getProjectTraits(base), ...getDirectoryIdentity(base.mainRoot)];
  for (const { name } of listDirectory(dirname(getConnectionPath(baseId)))) {
    const sourceId = basename(name, '.json');
    const record = readStateJson<ProjectRecord>(getRecordPath(sourceId));
    // All bases and clones of a repository share its traits, so only the other traits identify a moved one.
    const storeTraits = record?.traits.filter((trait) => !trait.startsWith('git')) ?? [];
    if (!record || !hasCommonTrait(storeTraits, traits)) continue;
    const isCopy =
      record.root !== base.mainRoot &&
      existsSync(record.root) &&
      hasCommonTrait(storeTraits, getProjectTraits(findBase(record.root)));
    if (isCopy) {
      // Otherwise the copy could take over the connection later, once the original is deleted.
      ignoreErrors(() => rmSync(getIdPath(base), { force: true }));
      continue;
    }
    moveBaseData(sourceId, baseId);
    recordProjectIdentity(base);
    return;
  }
}
