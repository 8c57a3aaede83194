export function logDebugError(error: unknown): undefined {
  if (process.env.CTXOS_DEBUG) console.error(error);
}

/**
 * Runs `task` and returns undefined if it throws. For bookkeeping that must not fail a call on a full or
 * read-only disk.
 */
export function ignoreErrors<T>(task: () => T): T | undefined {
  try {
    return task();
  } catch (error) {
    return logDebugError(error);
  }
}

/** The asynchronous form of `ignoreErrors`. */
export const ignoreErrorsAsync = <T>(task: () => T | Promise<T>): Promise<T | undefined> =>
  Promise.try(task).catch(logDebugError);
