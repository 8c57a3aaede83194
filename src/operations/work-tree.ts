// Selects the git work tree that an MCP call acts on. It uses only the call's own inputs, since agents share servers.
import { isAbsolute, join, relative, resolve } from 'node:path';
import { CtxosError, toPosix } from '../platform/index.ts';
import {
  findBaseInWorkTree,
  findContainingWorkTree,
  listWorkTrees,
  type OperationContext,
} from '../workspace/index.ts';
import { isRecord } from './arguments.ts';
import type { OperationSchema } from './operation.ts';

type Input = Record<string, unknown>;

export interface WorkTreeSelection {
  readonly context: OperationContext;
  /** The input, with its paths relative to `context.base` if that differs from the caller's. */
  readonly input: Input;
  /** The reply's line that names the work tree, if the repository has several. */
  readonly notice?: string;
}

const PATH_FIELDS = new Set(['path', 'paths', 'moveTo', 'cwd', 'about']);
/** These editors start a server for each working directory. */
const PER_DIRECTORY_CLIENTS = /codex|gemini|opencode/i;
/** Editors create their agents' work trees in directories such as `.cursor/worktrees` and `shop.worktrees`. */
const AGENT_WORK_TREE = /([\\/]\.\w+[\\/]|\w\.)worktrees[\\/]/;

/** Applies `mapPath` to each path in `value`, at any depth, without an exclusion's leading `!`. */
function mapPaths(value: unknown, mapPath: (path: string) => string, field = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => mapPaths(item, mapPath, field));
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapPaths(item, mapPath, name)]));
  if (typeof value !== 'string' || !PATH_FIELDS.has(field)) return value;
  // A relative `cwd` in a nested work tree runs there, with its receipt in the caller's tree.
  if (field === 'cwd' && !isAbsolute(value)) return value;
  return value.startsWith('!') ? `!${mapPath(value.slice(1))}` : mapPath(value);
}

/** Returns whether the caller must be in `context.base`, and not in another of `workTrees` through the same server. */
function isCallerTreeKnown({ base, caller, hasExplicitRoot }: OperationContext, workTrees: readonly string[]): boolean {
  if (hasExplicitRoot || PER_DIRECTORY_CLIENTS.test(caller.client)) return true;
  // Claude Code can move a chat to any work tree.
  if (caller.client === 'claude-code') return false;
  return !workTrees.some((workTree) => workTree !== base.gitTop && AGENT_WORK_TREE.test(workTree));
}

/**
 * Selects the work tree that the paths in `input` name, or else that of `context`. Throws if `operation` writes and
 * its work tree is unknown, or if it would write outside the linked work tree that the caller is in.
 */
export function selectWorkTree(operation: OperationSchema, input: Input, context: OperationContext): WorkTreeSelection {
  const { base, caller } = context;
  const workTrees = caller.via === 'mcp' && operation.workTreeUse !== 'none' ? listWorkTrees(base) : [];
  if (workTrees.length < 2) return { context, input };

  const locatePath = (path: string) => findContainingWorkTree(workTrees, resolve(base.root, path));
  const namedTrees = new Set<string>();
  let hasRelativePath = false;
  mapPaths(input, (path) => {
    const workTree = locatePath(path)?.workTree;
    if (workTree && (isAbsolute(path) || workTree !== base.gitTop)) namedTrees.add(workTree);
    else hasRelativePath ||= !isAbsolute(path);
    return path;
  });
  const isKnown = isCallerTreeKnown(context, workTrees);
  if (isKnown && hasRelativePath && base.gitTop) namedTrees.add(base.gitTop);
  const [namedTree] = namedTrees.size === 1 ? namedTrees : [];
  const selectedBase = namedTree ? findBaseInWorkTree(base, namedTree) : base;
  // A path in the server's own tree does not show where the call's relative paths are.
  const isCertain = isKnown || (namedTree !== undefined && (selectedBase !== base || !hasRelativePath));

  if (operation.effect !== 'read' && operation.workTreeUse !== 'optional') {
    if (namedTrees.size > 1) {
      const message = `The paths are in different work trees: ${[...namedTrees].join(', ')}. Make one call for each.`;
      throw new CtxosError('ambiguous_work_tree', message);
    }
    if (selectedBase !== base && isKnown && base.root !== base.mainRoot) {
      const message = `The paths are in ${namedTree}, but you are in the work tree ${base.root}. Pass paths relative to it.`;
      throw new CtxosError('outside_base', message);
    }
    if (!isCertain) {
      throw new CtxosError(
        'ambiguous_work_tree',
        `This repository has ${workTrees.length} work trees, and the editor did not say which one you are in. ` +
          'Nothing was changed or run. Pass your working directory as root, in this call and later ones.',
      );
    }
  }
  const notice = `Work tree: ${selectedBase.root}${isCertain ? '' : " (the server's). Pass your working directory as root in later calls."}`;
  if (selectedBase === base) return { context, input, notice };
  const toSelectedPath = (path: string) => {
    const location = locatePath(path);
    if (!location || location.workTree !== namedTree) return path;
    return toPosix(relative(selectedBase.root, join(location.workTree, location.relativePath))) || '.';
  };
  return { context: { ...context, base: selectedBase }, input: mapPaths(input, toSelectedPath) as Input, notice };
}
