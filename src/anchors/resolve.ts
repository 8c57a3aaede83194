import { posix } from 'node:path';
import type { Move } from '../workspace/index.ts';
import type { Anchor } from './anchor.ts';

/** The hashes and size of a file that an anchor can refer to. */
export interface AnchorFileInfo {
  /** The hash of the whole file. */
  readonly hash: string;
  /** In bytes. */
  readonly size: number;
  /** Returns each declaration's hash by qualified name. Renaming a declaration does not change its hash. */
  getSymbolHashes(): Promise<ReadonlyMap<string, string>>;
}

/** The queries on the working tree that anchor resolution needs. */
export interface AnchorCodeView {
  /** Returns `'directory'` for a directory, and undefined if `path` is missing or outside the base. */
  readFileInfo(path: string): AnchorFileInfo | 'directory' | undefined;
  findFilesMentioning(name: string): Promise<string[]>;
  /** Lists the files whose base name is `name` or whose size in bytes is `size`. */
  findFilesByNameOrSize(name: string, size: number): Promise<string[]>;
  /** Applies recorded moves and git renames to `anchor`. Returns undefined if none affects it. */
  findMovedAnchor(anchor: Anchor): Promise<Anchor | undefined>;
}

export interface AnchorResolution {
  /** The anchor with its target's current location and hash. Unchanged if `state` is `gone`. */
  readonly anchor: Anchor;
  readonly state: 'same' | 'changed' | 'gone';
}

const MAX_CANDIDATES = 20;

export const isGlobPattern = (path: string) => /[*?{]/.test(path);
export const getUnqualifiedName = (symbol: string) => symbol.slice(symbol.lastIndexOf('.') + 1);

/**
 * `hash` is `<symbolHash>.<fileHash>` for a symbol and `<fileHash>.<size>` for a file. Only the first part is compared
 * for changes. The second avoids parsing an unchanged file, or finds a moved one.
 */
const splitAnchorHash = (hash: string | undefined) => hash?.split('.') ?? [];

/** Returns the anchor with its target's current hash, or undefined if the target does not exist. */
export async function hashAnchor(
  codeView: AnchorCodeView,
  { hash: _, ...anchor }: Anchor,
): Promise<Anchor | undefined> {
  const fileInfo = codeView.readFileInfo(anchor.path);
  if (!fileInfo) return isGlobPattern(anchor.path) ? anchor : undefined;
  if (fileInfo === 'directory') return anchor.symbol ? undefined : anchor;
  if (!anchor.symbol) return { ...anchor, hash: `${fileInfo.hash}.${fileInfo.size}` };
  const hash = (await fileInfo.getSymbolHashes()).get(anchor.symbol);
  return hash ? { ...anchor, hash: `${hash}.${fileInfo.hash}` } : undefined;
}

export const hasSameContentHash = (a: Anchor, b: Anchor) => splitAnchorHash(a.hash)[0] === splitAnchorHash(b.hash)[0];

async function findRelocatedAnchor(codeView: AnchorCodeView, anchor: Anchor): Promise<Anchor | undefined> {
  const { path, symbol } = anchor;
  const name = posix.basename(path);
  const hasSameBasename = (candidatePath: string) => posix.basename(candidatePath) === name;
  const paths = await (symbol
    ? codeView.findFilesMentioning(getUnqualifiedName(symbol))
    : codeView.findFilesByNameOrSize(name, Number(splitAnchorHash(anchor.hash)[1])));
  const candidatePaths = [
    ...paths.filter(hasSameBasename),
    ...paths.filter((candidatePath) => !hasSameBasename(candidatePath)),
  ].slice(0, MAX_CANDIDATES);
  const changedCandidates: Anchor[] = [];
  for (const candidatePath of candidatePaths) {
    const candidate = await hashAnchor(codeView, { ...anchor, path: candidatePath });
    if (candidate && hasSameContentHash(candidate, anchor)) return candidate;
    if (candidate) changedCandidates.push(candidate);
  }
  // The target may have been both moved and edited. Accept a single match, unless its name is common, such as `index.ts`.
  const [firstMatch, secondMatch] = changedCandidates.filter((candidate) => symbol || hasSameBasename(candidate.path));
  const isDistinctiveName = symbol
    ? symbol.length >= 8 || (firstMatch && hasSameBasename(firstMatch.path))
    : !/^(index|main|mod|lib|readme|__init__)\./i.test(name);
  return !secondMatch && isDistinctiveName ? firstMatch : undefined;
}

async function findRenamedSymbol(codeView: AnchorCodeView, anchor: Anchor): Promise<Anchor | undefined> {
  const fileInfo = codeView.readFileInfo(anchor.path);
  if (!anchor.symbol || !fileInfo || fileInfo === 'directory') return undefined;
  const [firstMatch, secondMatch] = [...(await fileInfo.getSymbolHashes())].filter(
    ([, hash]) => hash === splitAnchorHash(anchor.hash)[0],
  );
  return firstMatch && !secondMatch ? hashAnchor(codeView, { ...anchor, symbol: firstMatch[0] }) : undefined;
}

/** Locates the target of `anchor`, even after a move outside ctxos, and reports whether its content changed. */
export async function resolveAnchor(codeView: AnchorCodeView, anchor: Anchor): Promise<AnchorResolution> {
  const fileInfo = codeView.readFileInfo(anchor.path);
  const isFileUnchanged =
    anchor.symbol && typeof fileInfo === 'object' && splitAnchorHash(anchor.hash)[1] === fileInfo.hash;
  if (isFileUnchanged) return { anchor, state: 'same' };
  let currentAnchor = await hashAnchor(codeView, anchor);
  const recordedMove = currentAnchor ? undefined : await codeView.findMovedAnchor(anchor);
  if (recordedMove) currentAnchor = await hashAnchor(codeView, { ...anchor, ...recordedMove });
  if (!currentAnchor && anchor.hash) {
    // An identical body under another name may be a duplicate rather than a rename, so its state is `changed`.
    const renamed = await findRenamedSymbol(codeView, anchor);
    currentAnchor = await findRelocatedAnchor(codeView, anchor);
    if (renamed && !(currentAnchor && hasSameContentHash(currentAnchor, anchor)))
      return { anchor: renamed, state: 'changed' };
  }
  if (!currentAnchor) return { anchor, state: 'gone' };
  return {
    anchor: currentAnchor,
    state: !anchor.hash || hasSameContentHash(currentAnchor, anchor) ? 'same' : 'changed',
  };
}

/** Returns `anchor` updated for one move or symbol rename, or `anchor` itself if it is not affected. */
export function applyAnchorMove(anchor: Anchor, { from, to, symbol, renamed }: Move): Anchor {
  if (anchor.path !== from && !anchor.path.startsWith(`${from}/`)) return anchor;
  const path = to + anchor.path.slice(from.length);
  if (!symbol) return { ...anchor, path };
  if (anchor.symbol !== symbol && !anchor.symbol?.startsWith(`${symbol}.`)) return anchor;
  const qualifier = symbol.slice(0, -getUnqualifiedName(symbol).length);
  return {
    ...anchor,
    path,
    symbol: qualifier + getUnqualifiedName(renamed ?? symbol) + anchor.symbol.slice(symbol.length),
  };
}
