const GRACE_PERIOD_MS = 1500;
const tasks = new Set<() => unknown>();

/** Registers `task` to run before the process exits. Returns a function that unregisters it. */
export function addShutdownHook(task: () => unknown): () => void {
  tasks.add(task);
  return () => tasks.delete(task);
}

export async function runShutdownHooks(): Promise<void> {
  const pending = [...tasks];
  tasks.clear();
  await Promise.allSettled(pending.map(async (task) => task()));
}

/** Exits with `status` once the shutdown hooks finish, or after `GRACE_PERIOD_MS`. */
export async function exitGracefully(status: number): Promise<never> {
  setTimeout(() => process.exit(status), GRACE_PERIOD_MS);
  await runShutdownHooks();
  process.exit(status);
}
