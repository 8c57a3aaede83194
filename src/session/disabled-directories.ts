import { statSync } from 'node:fs';
import { CtxosError, followLinks, isWithin } from '../platform/index.ts';
import {
  type Base,
  findBase,
  findDisablingDirectory,
  listDisabledDirectories,
  type OperationContext,
  recordCaptureResumption,
  setDisabledDirectories,
  stopSharedServers,
  withNamedLock,
} from '../workspace/index.ts';
import { regenerateMesh } from './mesh-writer.ts';

function resolveBase(context: OperationContext, directory: string | undefined): Base {
  if (directory === undefined) return context.base;
  if (statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return findBase(directory);
  throw new CtxosError('not_found', `${directory} is not a directory. Check the path.`);
}

async function updateDisabledDirectories(
  context: OperationContext,
  update: (directories: string[]) => string[],
): Promise<void> {
  await withNamedLock(context, 'disabledDirectories', () => setDisabledDirectories(update(listDisabledDirectories())));
  await regenerateMesh();
}

/** Disables ctxos in the base at the absolute path `directory` (default: the current base), and returns its root. */
export async function disableDirectory(context: OperationContext, directory?: string): Promise<string> {
  const { mainRoot } = resolveBase(context, directory);
  await updateDisabledDirectories(context, (directories) => [...new Set([...directories, mainRoot])]);
  await stopSharedServers((server) => isWithin(mainRoot, server.mainRoot) || isWithin(mainRoot, server.root));
  return mainRoot;
}

function resolveRootToEnable(context: OperationContext, directory: string | undefined): string {
  const disabledDirectories = listDisabledDirectories();
  // A listed path is accepted even if its directory has been deleted.
  const realPath = directory && followLinks(directory);
  if (realPath && disabledDirectories.includes(realPath)) return realPath;
  const base = resolveBase(context, directory);
  const otherDirectories = disabledDirectories.filter((path) => path !== base.mainRoot);
  const ancestor = findDisablingDirectory(base, otherDirectories);
  if (ancestor)
    throw new CtxosError('switched_off', `ctxos is off in all of ${ancestor}. Run \`ctxos on ${ancestor}\`.`);
  return base.mainRoot;
}

/** Reverts `disableDirectory`, and returns the enabled root. Throws `switched_off` if only an ancestor can be enabled. */
export async function enableDirectory(context: OperationContext, directory?: string): Promise<string> {
  const root = resolveRootToEnable(context, directory);
  if (listDisabledDirectories().includes(root)) recordCaptureResumption(root);
  await updateDisabledDirectories(context, (directories) => directories.filter((path) => path !== root));
  return root;
}
