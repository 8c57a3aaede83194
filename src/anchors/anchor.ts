/** A reference from a memory, block or document to a file, directory, glob or symbol. */
export interface Anchor {
  readonly path: string;
  readonly symbol?: string;
  /** The target's content hash when the anchor was created or last confirmed. */
  readonly hash?: string;
  /** For a personal memory: the id of the base that `path` is relative to. */
  readonly base?: string;
}

export const formatAnchor = ({ path, symbol }: Anchor) => (symbol ? `${path}#${symbol}` : path);

/** Parses `path` or `path#symbol`. */
export function parseAnchor(name: string): Anchor {
  const [, path = name, symbol] = name.match(/^(.*?[^/])#([^/]+)$/) ?? [];
  return symbol ? { path, symbol } : { path };
}
