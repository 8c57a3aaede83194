// Resolves a git range, and reads the files that it changes.
import { CtxosError, readGitBlob, runGit } from '../../platform/index.ts';
import { isBinary, truncateText } from '../../text/index.ts';
import { decodeMaskedText } from '../source-text.ts';

export interface RevisionRange {
  readonly label: string;
  /** A commit or tree id. */
  readonly from: string;
  /** A commit id. Undefined for the working tree. */
  readonly to?: string | undefined;
}

export interface ChangedPath {
  readonly path: string;
  /** Differs from `path` for a renamed file. */
  readonly oldPath: string;
}

/** Stands for the commits of the current branch that the default branch lacks, with the uncommitted changes. */
export const CURRENT_BRANCH_RANGE = '...';
const DEFAULT_BRANCH_NAMES = ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master', 'trunk', 'develop'];

async function resolveCommit(root: string, name: string): Promise<string | undefined> {
  if (!/^[^-\0][^\0]*$/.test(name)) return undefined;
  return (await runGit(root, ['rev-parse', '--verify', '--quiet', `${name}^{commit}`]))?.trim();
}

/** Returns the id of the empty tree in the repository's hash algorithm. */
async function getEmptyTreeId(root: string): Promise<string> {
  const objectFormat = await runGit(root, ['rev-parse', '--show-object-format']);
  if (objectFormat === undefined)
    throw new CtxosError('bad_root', `${root} is not in a git repository that git can read.`);
  return objectFormat.trim() === 'sha256'
    ? '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321'
    : '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
}

const findMergeBase = async (root: string, a: string, b: string) => (await runGit(root, ['merge-base', a, b]))?.trim();

async function resolveBranchRange(root: string): Promise<RevisionRange | undefined> {
  for (const name of DEFAULT_BRANCH_NAMES) {
    const from = await findMergeBase(root, name, 'HEAD');
    if (from) return { label: `this branch since it left ${name}`, from };
  }
  return undefined;
}

export async function getUncommittedRange(root: string): Promise<RevisionRange> {
  return { label: 'the working tree', from: (await resolveCommit(root, 'HEAD')) ?? (await getEmptyTreeId(root)) };
}

/** Resolves `A..B`, `A...B`, `A^!` or `A` as `git diff` does. Returns undefined if `text` names no revision. */
export async function resolveRevisionRange(root: string, text: string): Promise<RevisionRange | undefined> {
  if (text === CURRENT_BRANCH_RANGE) return resolveBranchRange(root);
  const label = truncateText(text, 80);
  if (text.endsWith('^!')) {
    const to = await resolveCommit(root, text.slice(0, -2));
    return to ? { label, from: (await resolveCommit(root, `${to}^`)) ?? (await getEmptyTreeId(root)), to } : undefined;
  }
  const [, fromName = text, dots, toName] = text.match(/^(.*?)(\.{2,3})(.*)$/) ?? [];
  const from = await resolveCommit(root, fromName || 'HEAD');
  if (!dots) return from ? { label: `the working tree since ${label}`, from } : undefined;
  const to = await resolveCommit(root, toName || 'HEAD');
  const start = from && to && dots === '...' ? await findMergeBase(root, from, to) : from;
  return start && to ? { label, from: start, to } : undefined;
}

/** Returns options that disable the repository's clean filters, which comparing the working tree would run. */
async function getFilterOverrides(root: string): Promise<string[]> {
  const keys = await runGit(root, [
    'config',
    '-z',
    '--name-only',
    '--get-regexp',
    String.raw`^filter\..*\.(clean|process|required)$`,
  ]);
  return (keys?.split('\0') ?? []).filter(Boolean).flatMap((key) => ['-c', `${key}=`]);
}

/** Lists the changed files under `root`, including the untracked ones if the range ends at the working tree. */
export async function listChangedPaths(root: string, { from, to }: RevisionRange): Promise<ChangedPath[]> {
  const diffArguments = ['diff', '-z', '--name-status', '--find-renames', '--relative', '--ignore-submodules'];
  const [status = '', untracked = ''] = await Promise.all([
    runGit(root, [...(await getFilterOverrides(root)), ...diffArguments, from, ...(to ? [to] : []), '--']),
    to ? '' : runGit(root, ['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  const trackedPaths = Array.from(
    status.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0|\w\0([^\0]+)\0/g),
    ([, oldPath, newPath, path = '']) => ({ path: newPath ?? path, oldPath: oldPath ?? path }),
  );
  return [...trackedPaths, ...untracked.split('\0').flatMap((path) => (path ? { path, oldPath: path } : []))];
}

/** Reads `path` at `revision`, with secrets masked. Returns undefined if it does not exist, and null if it is binary. */
export async function readRevisionText(root: string, revision: string, path: string, otherPath = path) {
  const bytes = await readGitBlob(root, `${revision}:./${path}`);
  return bytes && (isBinary(bytes) ? null : decodeMaskedText(path, bytes, otherPath));
}
