import { join } from 'node:path';
import { getHomePath, withLock } from '../platform/index.ts';
import type { Base } from './base.ts';

/** The cross-process locks. Code that holds one may acquire only those listed after it, which prevents deadlock. */
const LOCK_PATHS = {
  editors: () => getHomePath('locks', 'editors.lock'),
  disabledDirectories: () => getHomePath('off.lock'),
  sync: (base) => join(base.sharedDir, 'sync.lock'),
  personalSync: () => getHomePath('locks', 'personal-sync.lock'),
  changes: (base) => join(base.stateDir, 'changes.lock'),
  map: (base) => join(base.sharedDir, 'map.lock'),
  memoryMaintenance: (base) => join(base.sharedDir, 'memory-upkeep.lock'),
  memory: () => getHomePath('locks', 'memory'),
  coreFiles: (base) => join(base.sharedDir, 'core-files.lock'),
  mesh: () => getHomePath('mesh.lock'),
} satisfies Record<string, (base: Base) => string>;

export type LockName = keyof typeof LOCK_PATHS;

export interface LockHolder {
  readonly base: Base;
  /** Paths of the lock files that the executor holds for the current operation. */
  readonly heldLocks?: ReadonlySet<string>;
}

/** Runs `task` under the lock `name`. If the operation declares that lock, it is already held and `task` runs at once. */
export async function withNamedLock<T>(
  { base, heldLocks }: LockHolder,
  name: LockName,
  task: () => T | Promise<T>,
): Promise<T> {
  const path = LOCK_PATHS[name](base);
  return heldLocks?.has(path) ? task() : withLock(path, task);
}

/** Acquires `names` in lock order, and passes `task` a copy of `holder` that records them. */
export async function withDeclaredLocks<Holder extends LockHolder, T>(
  holder: Holder,
  names: readonly LockName[],
  task: (holder: Holder) => T | Promise<T>,
): Promise<T> {
  const [first, ...rest] = (Object.keys(LOCK_PATHS) as LockName[]).filter((name) => names.includes(name));
  if (!first) return task(holder);
  const heldLocks = new Set([...(holder.heldLocks ?? []), LOCK_PATHS[first](holder.base)]);
  return withNamedLock(holder, first, () => withDeclaredLocks({ ...holder, heldLocks }, rest, task));
}
