import { readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import {
  type CodeIndex,
  type Declaration,
  decodeSourceText,
  isNotebookPath,
  openCodeIndex,
  parseSource,
} from '../code/index.ts';
import {
  computeSha256,
  createCache,
  ensurePrivateDirectory,
  resolveContainedPath,
  runGit,
  writeAtomic,
} from '../platform/index.ts';
import { decodeText, readVersionedJson } from '../text/index.ts';
import type { Move, OperationContext } from '../workspace/index.ts';
import type { Anchor } from './anchor.ts';
import { type AnchorCodeView, type AnchorFileInfo, applyAnchorMove } from './resolve.ts';

const MAX_FILE_BYTES = 10 * 2 ** 20;
const MAX_CACHED_FILES = 500;
const MAX_CACHED_COMMITS = 20;
const MAX_RECORDED_MOVES = 500;
const MAX_RENAME_DEPTH = 5;
const HISTORY_DEPTH = 300;

/** Hashes `text`, ignoring line endings, trailing whitespace and blank lines. */
const hashNormalizedSource = (text: string) =>
  computeSha256(
    text
      .split(/\r\n?|\n/)
      .map((line) => line.trimEnd())
      .filter(Boolean)
      .join('\n'),
  ).slice(0, 12);

/** Returns a declaration's source without its own name, doc comment, leading `export` and base indentation. */
function normalizeDeclaration(text: string, { name, decoratorStart, end }: Declaration): string {
  const indent = text.slice(text.lastIndexOf('\n', decoratorStart) + 1, decoratorStart).match(/^[ \t]*/)?.[0] ?? '';
  const body = text
    .slice(decoratorStart, end)
    .replace(/^export /, '')
    .replaceAll(`\n${indent}`, '\n');
  return body.replace(/[\p{L}\p{N}_$]+/gu, (word) => (word === name ? '\0' : word));
}

async function computeSymbolHashes(path: string, text: string): Promise<Map<string, string>> {
  const parseResult = await parseSource(path, text);
  const hashes = new Map<string, string>();
  for (const declaration of parseResult?.declarations ?? []) {
    // Overloads share a name, so their hashes are chained.
    const { qualifiedName } = declaration;
    hashes.set(
      qualifiedName,
      hashNormalizedSource((hashes.get(qualifiedName) ?? '') + normalizeDeclaration(text, declaration)),
    );
  }
  return hashes;
}

const symbolHashCache = createCache<Promise<Map<string, string>>>(MAX_CACHED_FILES);

function readFileInfo(root: string, path: string): (AnchorFileInfo & { text: string }) | 'directory' | undefined {
  let bytes: Buffer;
  try {
    const { absolute } = resolveContainedPath(root, path);
    const stats = statSync(absolute);
    if (!stats.isFile()) return stats.isDirectory() ? 'directory' : undefined;
    bytes = stats.size > MAX_FILE_BYTES ? Buffer.from(String(stats.size)) : readFileSync(absolute);
  } catch {
    // `path` comes from a stored file and is untrusted. A path that is unreadable or outside the base counts as missing.
    return undefined;
  }
  const text = isNotebookPath(path) ? decodeSourceText(path, bytes) : decodeText(bytes);
  const hash = bytes.includes(0) ? computeSha256(bytes).slice(0, 12) : hashNormalizedSource(text);
  const getSymbolHashes = () => {
    const key = `${hash}${posix.extname(path)}`;
    const hashes = symbolHashCache.get(key) ?? computeSymbolHashes(path, text);
    symbolHashCache.set(key, hashes);
    return hashes;
  };
  return { text, hash, size: bytes.length, getSymbolHashes };
}

const getMovesPath = ({ base }: OperationContext) => join(base.stateDir, 'anchor-moves.json');
const readRecordedMoves = (context: OperationContext) =>
  readVersionedJson<{ version: number; moves: Move[] }>(getMovesPath(context), 1)?.moves ?? [];

/** Records `moves` for this work tree only. They are applied only to an anchor whose target is missing. */
export function recordAnchorMoves(context: OperationContext, moves: readonly Move[]): void {
  const allMoves = [...readRecordedMoves(context), ...moves].slice(-MAX_RECORDED_MOVES);
  ensurePrivateDirectory(context.base.stateDir);
  writeAtomic(getMovesPath(context), JSON.stringify({ version: 1, moves: allMoves }), { durable: false });
}

const renameCache = createCache<Promise<Map<string, string>>>(MAX_CACHED_COMMITS);

function parseRenames(gitOutput = ''): [from: string, to: string][] {
  return [...gitOutput.matchAll(/R\d+\0([^\0]+)\0([^\0]+)/g)].map(([, from = '', to = '']) => [from, to]);
}

/** Maps old paths to new paths for the renames in the last `HISTORY_DEPTH` commits and in the git index. */
async function readGitRenames({ base }: OperationContext): Promise<Map<string, string>> {
  const head = base.gitTop && (await runGit(base.root, ['rev-parse', 'HEAD']));
  if (!head) return new Map();
  const renameArguments = [
    '-M',
    '--diff-filter=R',
    '--name-status',
    '--relative',
    '--no-ext-diff',
    '--no-textconv',
    '-z',
  ];
  const boundaryCommit = await runGit(base.root, [
    'rev-list',
    '--first-parent',
    `--skip=${HISTORY_DEPTH}`,
    '-1',
    'HEAD',
  ]);
  const range = boundaryCommit?.trim() ? `${boundaryCommit.trim()}..HEAD` : 'HEAD';
  const committedRenames =
    renameCache.get(base.root + head) ??
    runGit(base.root, ['log', '--format=', '--reverse', ...renameArguments, range]).then(
      (gitOutput) => new Map(parseRenames(gitOutput)),
    );
  renameCache.set(base.root + head, committedRenames);
  return new Map([
    ...(await committedRenames),
    ...parseRenames(await runGit(base.root, ['diff', '--cached', ...renameArguments])),
  ]);
}

export interface IndexedCodeView extends AnchorCodeView {
  readText(path: string): string | undefined;
  getIndex(): Promise<CodeIndex>;
}

const viewCache = new WeakMap<OperationContext, IndexedCodeView>();

/** Returns the working tree's view for one call. Each file is read once, and the code index is opened on demand. */
export function getCodeView(context: OperationContext): IndexedCodeView {
  const cached = viewCache.get(context);
  if (cached) return cached;
  const fileInfoCache = new Map<string, ReturnType<typeof readFileInfo>>();
  const readCachedFileInfo = (path: string) =>
    fileInfoCache.getOrInsertComputed(path, () => readFileInfo(context.base.root, path));
  let indexPromise: Promise<CodeIndex> | undefined;
  const getIndex = () => (indexPromise ??= openCodeIndex(context.base, context));
  let renames: ReturnType<typeof readGitRenames> | undefined;
  const view: IndexedCodeView = {
    readFileInfo: readCachedFileInfo,
    getIndex,
    readText(path) {
      const file = readCachedFileInfo(path);
      return file === 'directory' ? undefined : file?.text;
    },
    findFilesMentioning: async (name) => (await getIndex()).findFilesMentioning(name),
    async findFilesByNameOrSize(name, size) {
      const files = [...(await getIndex()).files.values()];
      return files.filter((file) => file.size === size || posix.basename(file.path) === name).map(({ path }) => path);
    },
    async findMovedAnchor(anchor) {
      let moved = readRecordedMoves(context).reduce<Anchor>(applyAnchorMove, anchor);
      for (let depth = 0; depth < MAX_RENAME_DEPTH && !readCachedFileInfo(moved.path); depth++) {
        renames ??= readGitRenames(context);
        moved = { ...moved, path: (await renames).get(moved.path) ?? moved.path };
      }
      return moved.path === anchor.path && moved.symbol === anchor.symbol ? undefined : moved;
    },
  };
  viewCache.set(context, view);
  return view;
}
