// Lists the files and the declarations that belong to a block.
import { getFileRole, openCodeIndex, readParsedFile, selectDeclarations } from '../code/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { createBlockFinder, isOverflowBlock } from './blocks.ts';
import type { MapGraph } from './graph.ts';
import { type Block, type BlockAnchor, compareCodeUnits } from './records.ts';

/** A whole file or, with `symbol`, the 1-based inclusive line range of a declaration. */
export interface BlockSource {
  readonly path: string;
  readonly symbol?: string;
  readonly firstLine?: number;
  readonly lastLine?: number;
}

/**
 * Lists the indexed files under the directory anchor in `anchors`, source files first. A derived block's directory can
 * enclose other derived blocks, whose files are excluded.
 */
export async function listDirectoryFiles(
  context: OperationContext,
  graph: MapGraph,
  block: Block,
  anchors: readonly BlockAnchor[],
): Promise<string[]> {
  const directory = anchors.find(({ tree }) => tree)?.path;
  if (directory === undefined) return [];
  const isInDirectory = (path: string) => path.startsWith(`${directory}/`);
  const isPartition = block.derived && !block.edits?.anchors;
  const findNestedBlocks = createBlockFinder(
    (isPartition ? graph.list('block') : [])
      .filter(({ id, derived }) => derived && id !== block.id)
      .map((other) => ({ anchors: other.anchors.filter(({ path, symbol }) => !symbol && isInDirectory(path)) })),
  );
  const paths = [...(await openCodeIndex(context.base, context)).files.keys()]
    .filter((path) => isInDirectory(path) && findNestedBlocks({ path }).length === 0)
    .sort(compareCodeUnits);
  const { sourcePaths = [], otherPaths = [] } = Object.groupBy(paths, (path) =>
    getFileRole(path) === 'source' ? 'sourcePaths' : 'otherPaths',
  );
  // Beside an overflow block's source files are the tests of its sibling blocks.
  if (isPartition && isOverflowBlock(block) && sourcePaths.length > 0) return sourcePaths;
  return [...sourcePaths, ...otherPaths];
}

/** Locates the existing file or symbol `anchor`. A symbol has one source for each overload. */
export async function locateBlockAnchor(
  context: OperationContext,
  { path, symbol }: BlockAnchor,
): Promise<BlockSource[]> {
  if (!symbol) return [{ path }];
  const { declarations } = await readParsedFile(context, path);
  return selectDeclarations(declarations, symbol).map(({ firstLine, lastLine }) => ({
    path,
    symbol,
    firstLine,
    lastLine,
  }));
}
