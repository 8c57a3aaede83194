/** Each flag, and the flag that restores V8's default. */
const FLAGS = [
  ['--regexp-tier-up-ticks=200', '--regexp-tier-up-ticks=1'],
  ['--no-regexp-optimization', '--regexp-optimization'],
  ['--no-regexp-peephole-optimization', '--regexp-peephole-optimization'],
] as const;

/**
 * Runs the synchronous `task` while V8 compiles regular expressions without optimization, which takes a third of the
 * time. That suits a short process that runs many patterns on little text. V8 rejects cached bytecode while a flag
 * differs from its default, so `task` should load no large built-in module.
 */
export function runWithUnoptimizedRegExps<Result>(task: () => Result): Result {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  for (const [flag] of FLAGS) setFlagsFromString(flag);
  try {
    return task();
  } finally {
    for (const [, defaultFlag] of FLAGS) setFlagsFromString(defaultFlag);
  }
}
