import { join } from 'node:path';
import { ensurePrivateDirectory, runGit, writeAtomic } from '../../platform/index.ts';
import { readText, tokenizeText } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';
import { getHeadFingerprint } from '../index/repository.ts';
import { appendToMultimap } from './feature-vector.ts';

interface HistoryCommit {
  readonly paths: readonly string[];
  /** The number of distinct terms in its subject. */
  readonly length: number;
}

/** The latest commits, newest first. The maps' values are indexes into `commits`. */
export interface CommitHistory {
  readonly commits: readonly HistoryCommit[];
  readonly byTerm: ReadonlyMap<string, number[]>;
  readonly byPath: ReadonlyMap<string, number[]>;
}

export const MAX_COMMITS = 4000;
/** A commit that changes more paths is a bulk change, and is ignored. */
const MAX_PATHS_PER_COMMIT = 30;
const MAX_INCREMENTAL_COMMITS = 100;
const CACHE_FORMAT = 2;

/** The `git log` options that print one record for each commit: `\x01`, the subject, and the changed paths. */
export const COMMIT_LOG_OPTIONS = ['--no-merges', '--no-renames', '--name-only', '--relative', '-z', '--format=%x01%s'];

/** Replaces the subject in one commit's `record` with its terms. Returns an empty string for a bulk change. */
export function compactCommitRecord(record: string): string {
  if (record.split('\0', MAX_PATHS_PER_COMMIT + 3).length > MAX_PATHS_PER_COMMIT + 2) return '';
  return record.replace(/^[^\0]*/, (subject) => [...new Set(tokenizeText(subject.slice(0, 300)))].join(' '));
}

/** Returns the subject terms and changed paths for `commit`, a revision or range, in the format of `parseCommitLog`. */
export async function readCommitLog(root: string, commit: string): Promise<string | undefined> {
  const log = await runGit(root, ['log', `-${MAX_COMMITS}`, ...COMMIT_LOG_OPTIONS, commit, '--']);
  return log?.split('\x01').map(compactCommitRecord).join('\x01');
}

export function parseCommitLog(log: string): CommitHistory {
  const commits: HistoryCommit[] = [];
  const [byTerm, byPath] = [new Map<string, number[]>(), new Map<string, number[]>()];
  for (const record of log.split('\x01')) {
    const [subject = '', ...paths] = record.split(/\0\n?/).slice(0, -1);
    if (paths.length === 0) continue;
    const terms = subject ? subject.split(' ') : [];
    for (const term of terms) appendToMultimap(byTerm, term, commits.length);
    for (const path of paths) appendToMultimap(byPath, path, commits.length);
    commits.push({ paths, length: terms.length });
  }
  return { commits, byTerm, byPath };
}

export const EMPTY_HISTORY = parseCommitLog('');

async function loadCachedLog(base: Base, head: string): Promise<string> {
  const path = join(base.cacheDir, `history-${CACHE_FORMAT}-${base.id}`);
  const cached = readText(path) ?? '';
  const [cachedHead, cachedCommits] = [cached.slice(0, head.length), cached.slice(head.length)];
  if (cachedHead === head) return cachedCommits;
  // After a commit or a checkout of a nearby branch, only the new commits are read.
  if (/^[0-9a-f]+$/.test(cachedHead)) {
    const distance = await runGit(base.root, [
      'rev-list',
      '--count',
      `-${MAX_INCREMENTAL_COMMITS}`,
      `${cachedHead}...${head}`,
      '--',
    ]);
    if (distance && Number(distance) < MAX_INCREMENTAL_COMMITS)
      return ((await readCommitLog(base.root, `${cachedHead}..${head}`)) ?? '') + cachedCommits;
  }
  const log = await readCommitLog(base.root, head);
  if (log === undefined) return '';
  ensurePrivateDirectory(base.cacheDir);
  writeAtomic(path, head + log, { durable: false });
  return log;
}

let cachedByHead: { key: string; history: Promise<CommitHistory> } | undefined;
let cachedByFingerprint: { fingerprint: string; history: Promise<CommitHistory> } | undefined;

async function loadHistoryAtHead(base: Base): Promise<CommitHistory> {
  const head = await runGit(base.root, ['rev-parse', '--verify', 'HEAD']);
  if (!head) return EMPTY_HISTORY;
  const key = head + base.root;
  if (cachedByHead?.key !== key) cachedByHead = { key, history: loadCachedLog(base, head.trim()).then(parseCommitLog) };
  return cachedByHead.history;
}

/** Loads the history at HEAD. It is empty outside git and before the first commit. */
export async function loadCommitHistory(base: Base): Promise<CommitHistory> {
  if (!base.gitTop) return EMPTY_HISTORY;
  const fingerprint = getHeadFingerprint(base.gitTop);
  if (!fingerprint || cachedByFingerprint?.fingerprint !== fingerprint + base.root)
    cachedByFingerprint = { fingerprint: fingerprint + base.root, history: loadHistoryAtHead(base) };
  return cachedByFingerprint.history;
}
