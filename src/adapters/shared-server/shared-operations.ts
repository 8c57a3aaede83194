/** The tools that the launcher forwards as a command line, without loading the program. */
export const SHARED_TOOLS: readonly string[] = ['explore', 'inspect', 'recall'];

/**
 * The `read` operations that use the code index, and depend on nothing in the caller's process. Only these run in the
 * shared server.
 */
export const SHARED_OPERATIONS: ReadonlySet<string> = /* @__PURE__ */ new Set([
  'explore',
  'inspect',
  'recall',
  'stats',
  'memory.list',
  'memory.get',
  'memory.check',
  'memory.review',
  'map.show',
  'block.show',
  'doc.list',
  'doc.show',
  'plan.list',
  'plan.show',
  // The embedding model is loaded where `recall` runs.
  'models.status',
  'screen.map',
  'screen.station',
  'screen.search',
  'screen.memories',
  'screen.readmes',
  'screen.page',
]);

/** Returns whether `--input` in `args` names a file or stdin, which only the caller may read. */
export const hasInputSource = (args: readonly string[]) =>
  args.some((argument, index) =>
    /^--input(?!=?\s*\{)/.test(argument === '--input' ? `${argument}=${args[index + 1]}` : argument),
  );
