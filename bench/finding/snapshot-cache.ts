import { hash } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { IndexedFile } from '../../src/code/index/code-index.ts';
import { Lexer } from '../../src/code/index/lexer.ts';
import { findPostings, summarizeBag, type TermBag } from '../../src/code/index/term-bag.ts';
import { parseSource } from '../../src/code/languages/parse.ts';
import { PARSE_RESULT_VERSION } from '../../src/code/languages/parse-result.ts';
import {
  COMMIT_LOG_OPTIONS,
  type CommitHistory,
  compactCommitRecord,
  MAX_COMMITS,
  parseCommitLog,
} from '../../src/code/search/history.ts';
import type { SearchCorpus } from '../../src/code/search/path-catalog.ts';
import { decodeText } from '../../src/text/text-file.ts';
import { getClonePath } from './cases.ts';
import { readGitObjects, runGitToBuffer } from './git.ts';

interface FileVersion {
  readonly file: IndexedFile;
  readonly bag: TermBag;
  /** The byte offset of its content in the repository's `texts` file. */
  readonly textOffset: number;
}

/** A table of distinct values, and the indexes into it that each commit has. */
interface ValuesByCommit<Value> {
  readonly values: Value[];
  readonly indexesByCommit: Map<string, Uint32Array>;
}

async function memoizeOnDisk<T>(path: string, compute: () => T | Promise<T>): Promise<T> {
  if (existsSync(path)) return deserialize(readFileSync(path));
  const value = await compute();
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, serialize(value));
  return value;
}

function groupDistinctValues(
  commits: readonly string[],
  listValues: (commit: string) => string[],
): ValuesByCommit<string> {
  const indexByValue = new Map<string, number>();
  const indexesByCommit = new Map(
    commits.map((commit) => [
      commit,
      Uint32Array.from(listValues(commit), (value) => indexByValue.getOrInsert(value, indexByValue.size)),
    ]),
  );
  return { values: [...indexByValue.keys()], indexesByCommit };
}

/** Tokenizes each version of each file once, and writes the searchable ones to `textsPath`. */
function packFiles(clone: string, commits: readonly string[], textsPath: string): ValuesByCommit<FileVersion> {
  const { values: treeRows, indexesByCommit } = groupDistinctValues(commits, (commit) =>
    runGitToBuffer(clone, ['ls-tree', '-rz', commit])
      .toString()
      .split('\0')
      .filter((line) => line.startsWith('100'))
      .map((line) => line.slice(12)),
  );
  const [lexer, values, hashes] = [new Lexer(), [] as FileVersion[], treeRows.map((row) => row.slice(0, 40))];
  const descriptor = openSync(textsPath, 'w');
  let textOffset = 0;
  for (const bytes of readGitObjects(clone, hashes)) {
    const [bag, row = ''] = [lexer.createTermBag(bytes), treeRows[values.length]];
    const file = {
      hash: row.slice(0, 40),
      path: row.slice(41),
      size: bytes.length,
      searchable: summarizeBag(bag) !== undefined,
      ...(summarizeBag(bag) ?? { minified: false, length: 0 }),
    };
    values.push({ file, bag, textOffset });
    if (!file.searchable) continue;
    appendFileSync(descriptor, bytes);
    textOffset += bytes.length;
  }
  closeSync(descriptor);
  return { values, indexesByCommit };
}

/** Reads the log record of each ancestor of `commits` once. */
function packLogs(clone: string, commits: readonly string[]): ValuesByCommit<string> {
  const graph = runGitToBuffer(clone, ['rev-list', '--date-order', '--parents', ...commits])
    .toString()
    .trim()
    .split('\n')
    .map((line) => line.split(' '));
  const { values: hashes, indexesByCommit } = groupDistinctValues(commits, (commit) => {
    const [reachable, ancestors] = [new Set([commit]), [] as string[]];
    for (const [candidate = '', ...parents] of graph) {
      if (ancestors.length === MAX_COMMITS) break;
      if (!reachable.has(candidate)) continue;
      for (const parent of parents) reachable.add(parent);
      if (parents.length < 2) ancestors.push(candidate);
    }
    return ancestors;
  });
  const log = runGitToBuffer(clone, ['log', '--no-walk=unsorted', '--stdin', ...COMMIT_LOG_OPTIONS], hashes.join('\n'));
  return { values: log.toString().split('\x01').slice(1).map(compactCommitRecord), indexesByCommit };
}

function getValuesAtCommit<Value>({ values, indexesByCommit }: ValuesByCommit<Value>, commit: string): Value[] {
  const indexes = indexesByCommit.get(commit);
  if (!indexes) throw new Error(`Commit ${commit} is not one of the snapshot cache's commits.`);
  return [...indexes].flatMap((index) => values[index] ?? []);
}

/**
 * Returns a loader of the corpus and history at any of `commits`, with no checkout, so that fitting takes minutes.
 * Term bags, logs and parse results are cached under `cache/` in `dataDirectory`.
 */
export async function openSnapshotCache(dataDirectory: string, repo: string, commits: readonly string[]) {
  const [clone, cache] = [getClonePath(dataDirectory, repo), join(dataDirectory, 'cache', repo)];
  const distinctCommits = [...new Set(commits)].sort();
  const packDirectory = join(cache, hash('sha256', distinctCommits.join()).slice(0, 12));
  const textsPath = join(packDirectory, 'texts');
  mkdirSync(packDirectory, { recursive: true });
  const files = await memoizeOnDisk(join(packDirectory, 'files'), () => packFiles(clone, distinctCommits, textsPath));
  const logs = await memoizeOnDisk(join(packDirectory, 'logs'), () => packLogs(clone, distinctCommits));
  const readVersionText = ({ file, textOffset }: FileVersion) => {
    const [descriptor, bytes] = [openSync(textsPath, 'r'), Buffer.alloc(file.size)];
    readSync(descriptor, bytes, 0, file.size, textOffset);
    closeSync(descriptor);
    return decodeText(bytes);
  };
  return (commit: string): { corpus: SearchCorpus; history: CommitHistory } => {
    const versions = getValuesAtCommit(files, commit).filter(({ file }) => file.searchable);
    const [bags, byPath] = [
      versions.map(({ bag }) => bag),
      new Map(versions.map((version) => [version.file.path, version])),
    ];
    const corpus: SearchCorpus = {
      searchable: versions.map(({ file }) => file),
      findPostings: (terms) => findPostings(bags, terms),
      readText: (path) => {
        const version = byPath.get(path);
        return version && readVersionText(version);
      },
      getParseResult: async (path) => {
        const version = byPath.get(path);
        if (!version || version.file.minified) return undefined;
        return memoizeOnDisk(join(cache, `parse-results-${PARSE_RESULT_VERSION}`, version.file.hash), () =>
          parseSource(path, readVersionText(version)),
        );
      },
    };
    return { corpus, history: parseCommitLog(getValuesAtCommit(logs, commit).join('\x01')) };
  };
}
