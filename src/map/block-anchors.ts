// Creates and resolves the anchors of blocks. It extends `anchors/` with directory anchors that survive a move.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { applyAnchorMove, createAnchors, getCodeView, hashAnchor, resolveAnchor } from '../anchors/index.ts';
import { isCredentialFile } from '../code/index.ts';
import { CtxosError, resolveContainedPath, type WalkEntry, walkDirectory } from '../platform/index.ts';
import type { Move, OperationContext } from '../workspace/index.ts';
import { getQualifiedBlockName } from './blocks.ts';
import type { MapGraph } from './graph.ts';
import { type Block, type BlockAnchor, compareCodeUnits, formatBlockAnchor } from './records.ts';

const MAX_SCANNED_ENTRIES = 200;

/** Returns whether `path` exists under `root`. A stored path is untrusted, so one outside `root` counts as missing. */
export function existsInBase(root: string, path: string): boolean {
  try {
    return existsSync(resolveContainedPath(root, path).absolute);
  } catch {
    return false;
  }
}

/**
 * Picks a file whose hash locates `directory` after a move, from its first `MAX_SCANNED_ENTRIES` descendants. Returns
 * its relative path.
 */
function findSentinelFile(directory: string): string | undefined {
  const exclude = ({ dirent: { name } }: WalkEntry) => name.startsWith('.') || isCredentialFile(name);
  const files: string[] = [];
  for (const { path, dirent } of walkDirectory(directory, { exclude }).take(MAX_SCANNED_ENTRIES)) {
    if (files[0] && dirname(path) !== dirname(files[0])) break;
    if (dirent.isFile()) files.push(path);
  }
  // The longest name is the most likely to be unique in the base.
  return files.sort((a, b) => b.length - a.length || compareCodeUnits(a, b))[0];
}

/** Returns the anchor with the hash that locates its target after a move, or undefined if the target does not exist. */
async function fingerprintBlockAnchor(
  context: OperationContext,
  { path, symbol }: BlockAnchor,
): Promise<BlockAnchor | undefined> {
  const codeView = getCodeView(context);
  if (!codeView.readFileInfo(path)) return undefined;
  if (isCredentialFile(path)) return { path };
  if (codeView.readFileInfo(path) !== 'directory') return hashAnchor(codeView, symbol ? { path, symbol } : { path });
  const sentinelFile = findSentinelFile(join(context.base.root, path));
  return {
    path,
    tree: true,
    witness: sentinelFile,
    hash: sentinelFile && (await hashAnchor(codeView, { path: `${path}/${sentinelFile}` }))?.hash,
  };
}

/** Creates an anchor for each of `targets`. Throws `no_anchor` if any target does not exist. */
export async function createBlockAnchors(
  context: OperationContext,
  targets: readonly string[],
): Promise<BlockAnchor[]> {
  const { anchors, problems } = await createAnchors(context, targets, 'base');
  const createAnchorError = (cause: string) =>
    new CtxosError('no_anchor', `${cause} A block's anchors must be existing files, symbols or one directory.`);
  if (problems[0]) throw createAnchorError(problems[0].message);
  const blockAnchors: BlockAnchor[] = [];
  for (const anchor of anchors) {
    const blockAnchor = await fingerprintBlockAnchor(context, anchor);
    if (!blockAnchor) throw createAnchorError(`${anchor.path} is a glob pattern.`);
    blockAnchors.push(blockAnchor);
  }
  if (blockAnchors.length === 0) throw createAnchorError('`anchors` is empty.');
  if (blockAnchors.filter(({ tree }) => tree).length > 1)
    throw new CtxosError(
      'too_many_trees',
      'A block can have only one directory anchor. Add a block for each, or anchor to their parent directory.',
    );
  return blockAnchors;
}

/** Returns `anchor` itself if its target has not moved, a new anchor if it has, and undefined if it is lost. */
async function resolveBlockAnchor(context: OperationContext, anchor: BlockAnchor): Promise<BlockAnchor | undefined> {
  const { path, symbol, tree, witness: sentinelFile, hash } = anchor;
  const codeView = getCodeView(context);
  if (!symbol && existsInBase(context.base.root, path)) return anchor;
  if (tree && !sentinelFile) return undefined;
  const { anchor: currentAnchor, state } = await resolveAnchor(
    codeView,
    tree ? { path: `${path}/${sentinelFile}`, hash } : { path, symbol, hash },
  );
  if (state === 'gone') return undefined;
  if (!tree) return formatBlockAnchor(currentAnchor) === formatBlockAnchor(anchor) ? anchor : currentAnchor;
  return currentAnchor.path.endsWith(`/${sentinelFile}`)
    ? { ...anchor, path: currentAnchor.path.slice(0, -`/${sentinelFile}`.length) }
    : undefined;
}

interface BlockResolution {
  readonly block: Block;
  readonly anchors: BlockAnchor[];
  readonly moved: { from: string; to: string }[];
  readonly lost: string[];
}

export async function resolveBlock(context: OperationContext, block: Block): Promise<BlockResolution> {
  const resolution: BlockResolution = { block, anchors: [], moved: [], lost: [] };
  for (const anchor of block.anchors) {
    const currentAnchor = await resolveBlockAnchor(context, anchor);
    resolution.anchors.push(currentAnchor ?? anchor);
    if (!currentAnchor) resolution.lost.push(formatBlockAnchor(anchor));
    else if (currentAnchor !== anchor)
      resolution.moved.push({ from: formatBlockAnchor(anchor), to: formatBlockAnchor(currentAnchor) });
  }
  return resolution;
}

/** All work trees share one graph, so a move is saved only from the main work tree. */
export const canRecordMoves = ({ base, writable }: OperationContext) => writable && base.root === base.mainRoot;

export function setMovedAnchors(graph: MapGraph, block: Block, anchors: BlockAnchor[]): void {
  // `graph.edit` would mark the block as manually edited, and `map.derive` could then never drop or re-anchor it.
  if (block.derived && !block.edits?.anchors) graph.put({ ...block, anchors });
  else graph.edit(block, { anchors });
}

/** Updates moved anchors in `graph`, and returns the resolution of each block that has a moved or lost anchor. */
export async function refreshBlockAnchors(context: OperationContext, graph: MapGraph): Promise<BlockResolution[]> {
  const resolutions = [];
  for (const block of graph.list('block')) {
    const resolution = await resolveBlock(context, block);
    if (resolution.moved.length > 0 && canRecordMoves(context)) setMovedAnchors(graph, block, resolution.anchors);
    if (resolution.moved.length + resolution.lost.length > 0) resolutions.push(resolution);
  }
  return resolutions;
}

/** The moved and lost anchors of one block. */
export interface AnchorReport extends Pick<BlockResolution, 'moved' | 'lost'>, Pick<Block, 'id' | 'name'> {
  readonly qualifiedName: string;
}

export function toAnchorReport(graph: MapGraph, { block, moved, lost }: BlockResolution): AnchorReport {
  return { id: block.id, name: block.name, qualifiedName: getQualifiedBlockName(graph, block), moved, lost };
}

export function applyMovesToBlockAnchor(root: string, anchor: BlockAnchor, moves: readonly Move[]): BlockAnchor {
  const moved = { ...anchor, ...moves.reduce(applyAnchorMove, anchor) };
  if (!anchor.tree || moved.path !== anchor.path) return moved;
  // A directory also moves when all its files are moved individually to the same target directory.
  const containedMoves = moves.filter(({ from, symbol }) => !symbol && from.startsWith(`${anchor.path}/`));
  const [target, secondTarget] = new Set(
    containedMoves.map(({ from, to }) =>
      to.endsWith(from.slice(anchor.path.length)) ? to.slice(0, anchor.path.length - from.length) : '',
    ),
  );
  const isEmptied = () => !existsInBase(root, anchor.path) || !findSentinelFile(join(root, anchor.path));
  return target && secondTarget === undefined && isEmptied() ? { ...anchor, path: target } : anchor;
}

/**
 * Adds the missing anchor hashes of the blocks `ids`. Derived blocks have none, and need them to survive an external
 * move once they are edited or cited.
 */
export async function fingerprintBlocks(
  context: OperationContext,
  graph: MapGraph,
  ids: Iterable<string>,
): Promise<void> {
  for (const block of graph.getMany('block', [...ids]).filter(({ anchors }) => anchors.some(({ hash }) => !hash))) {
    const anchors = await Promise.all(
      block.anchors.map(async (anchor) => (await fingerprintBlockAnchor(context, anchor)) ?? anchor),
    );
    graph.put({ ...block, anchors });
  }
}
