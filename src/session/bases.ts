import { existsSync, rmSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { trustRepositoryFiles } from '../memory/index.ts';
import { CtxosError, followLinks, getHomePath, isWithin } from '../platform/index.ts';
import {
  claimStore,
  getBaseId,
  getPersonName,
  hasStore,
  listDisabledDirectories,
  listRegistryEntries,
  markTrusted,
  type OperationContext,
  unregisterBase,
} from '../workspace/index.ts';
import { CORE_FILES, type CoreFile } from './core-file-templates.ts';
import type { MeshNode } from './mesh.ts';
import { regenerateMesh } from './mesh-writer.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';
import { getPersonalStatePath } from './state-document.ts';

interface InactiveBase {
  readonly name: string;
  readonly root: string;
  readonly status: 'no store' | 'missing' | 'off';
  /** False for a disabled directory that is not in the registry. */
  readonly registered: boolean;
}

export interface BaseListing {
  readonly activeBases: MeshNode[];
  readonly inactiveBases: InactiveBase[];
}

/** Rebuilds the mesh, and lists the registered bases and the disabled directories. */
export async function listBases(): Promise<BaseListing> {
  const activeBases = await regenerateMesh();
  const activeRoots = new Set(activeBases.map(({ root }) => root));
  const disabledDirectories = listDisabledDirectories();
  const registeredRoots = listRegistryEntries().flatMap(({ root, linked }) => (linked ? [] : root));
  function toInactiveBase(root: string): InactiveBase {
    const isOff = disabledDirectories.some((directory) => isWithin(directory, root));
    const status = isOff ? 'off' : existsSync(root) ? 'no store' : 'missing';
    return { name: basename(root), root, status, registered: registeredRoots.includes(root) };
  }
  const inactiveRoots = registeredRoots.filter((root) => !activeRoots.has(root) && !disabledDirectories.includes(root));
  const inactiveBases = [...inactiveRoots, ...disabledDirectories].map(toInactiveBase);
  return { activeBases, inactiveBases };
}

function resolveKnownRoot(cwd: string, pathOrName: string): string {
  const roots = listRegistryEntries().map(({ root }) => root);
  const path = followLinks(resolve(cwd, pathOrName));
  // An unregistered base can still have data in the home directory.
  if (roots.includes(path) || existsSync(getHomePath('bases', getBaseId(path)))) return path;
  const matchingRoots = roots.filter((root) => basename(root) === pathOrName);
  const [root] = matchingRoots;
  if (!root) throw new CtxosError('unknown_base', `${pathOrName} is not a known base. \`ctxos bases\` lists them.`);
  if (matchingRoots.length > 1) {
    throw new CtxosError(
      'ambiguous_base',
      `Several bases are named ${pathOrName}. Pass one of these paths: ${matchingRoots.join(', ')}.`,
    );
  }
  return root;
}

interface BaseRemovalRequest {
  /** The path of the base, or the name of its directory. */
  readonly base: string;
  /** Also deletes the base's data in the ctxos home directory. */
  readonly purge?: boolean | undefined;
  /** Skips the confirmation of `purge`. */
  readonly yes?: boolean | undefined;
}

export interface BaseRemoval {
  readonly root: string;
  readonly purged: boolean;
  readonly rootExists: boolean;
}

/** Removes a base from the registry and the mesh. Its directory and store are not modified. */
export async function removeBase(
  context: OperationContext,
  { base, purge = false, yes }: BaseRemovalRequest,
): Promise<BaseRemoval> {
  const root = resolveKnownRoot(context.cwd, base);
  const question = `Delete all data of ${root} in the ctxos home directory? [y/N]`;
  if (purge && !yes && !/^y/i.test((await context.ask?.(question)) ?? '')) {
    throw new CtxosError('not_confirmed', '--purge cannot be undone. Add --yes to confirm.');
  }
  unregisterBase(root);
  for (const directory of purge ? ['cache', 'bases'] : []) {
    rmSync(getHomePath(directory, getBaseId(root)), { recursive: true, force: true });
  }
  await regenerateMesh();
  return { root, purged: purge, rootExists: existsSync(root) };
}

export interface TrustedStore {
  readonly files: readonly CoreFile[];
  /** The number of memories and documents that came with the repository. */
  readonly otherFileCount: number;
}

/** Marks the current contents of the core files, memories and documents as written by the user. */
export async function trustStore(context: OperationContext): Promise<TrustedStore> {
  const { base } = context;
  if (!hasStore(base)) throw new CtxosError('no_store', `${base.root} has no store, so there are no files to trust.`);
  const trustedFiles: CoreFile[] = [];
  for (const name of CORE_FILES) {
    const document = readStoreMarkdown(base, name);
    if (!document) continue;
    markTrusted(base, name, document);
    trustedFiles.push(name);
  }
  const ownStatePath = getPersonalStatePath(getPersonName(base));
  const ownState = readStoreMarkdown(base, ownStatePath);
  if (ownState) markTrusted(base, ownStatePath, ownState);
  claimStore(base);
  const otherFileCount = (await trustRepositoryFiles(context)).length;
  await regenerateMesh(base);
  return { files: trustedFiles, otherFileCount };
}
