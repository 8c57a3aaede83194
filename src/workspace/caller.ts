/** The identity of a call's origin. It is self-reported, not authenticated. */
export interface Caller {
  /**
   * The adapter. `mcp` and `hook` callers are models, `cli` and `app` callers are people, and `system` is ctxos
   * itself.
   */
  readonly via: 'mcp' | 'cli' | 'app' | 'hook' | 'system';
  /** The name that the editor reports, such as `claude-code`. Defaults to the adapter's name. */
  readonly client: string;
  /**
   * Distinguishes the agents of one base: the editor's thread id if it sends one, else an id of this server
   * process.
   */
  readonly agent: string;
}

export function isPerson(caller: Caller): boolean {
  return caller.via === 'cli' || caller.via === 'app';
}

/** Returns whether a read by `caller` is browsing: the app repeats its reads on every update, so they are not usage. */
export function isBrowsing({ via }: { readonly via: string }): boolean {
  return via === 'app';
}
