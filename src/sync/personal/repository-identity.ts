// Decides whether bases on two machines are clones of one repository.
import { relative } from 'node:path';
import * as z from 'zod';
import { computeSha256, runGitSync, toPosix } from '../../platform/index.ts';
import type { Base } from '../../workspace/index.ts';

export const repositoryIdentitySchema = z.object({
  /** The hash of the repository's `origin`, and of the base's path in that repository. */
  repository: z.string().optional(),
  /** Undefined without a commit. `path` is that of the base in the repository, and the others are commit ids. */
  history: z
    .object({ path: z.string(), rootCommit: z.string(), head: z.string().regex(/^[0-9a-f]{40,64}$/) })
    .optional(),
});
export type RepositoryIdentity = z.output<typeof repositoryIdentitySchema>;

const readGitLine = ({ gitTop }: Base, ...args: string[]) => (gitTop && runGitSync(gitTop, args)?.trim()) || undefined;

/** The SSH and HTTPS URLs of one repository have the same hash. */
function hashRemote(url: string, path: string): string {
  const location = url
    .replace(/^\w+:\/\//, '')
    .replace(/^[^/]*@/, '')
    .replace(/:(\d+\/)?/, '/')
    .replace(/(\.git)?\/*$/, '');
  return computeSha256(`${location.toLowerCase()} ${path}`).slice(0, 32);
}

export function readRepositoryIdentity(base: Base): RepositoryIdentity {
  const path = toPosix(relative(base.gitTop ?? base.root, base.root));
  const url = readGitLine(base, 'config', 'remote.origin.url');
  const head = readGitLine(base, 'rev-parse', '--verify', '--quiet', 'HEAD');
  const rootCommit = head && readGitLine(base, 'rev-list', '--first-parent', '--max-parents=0', head);
  return {
    repository: url && hashRemote(url, path),
    history: head && rootCommit ? { path, rootCommit, head } : undefined,
  };
}

export const hasSameRemote = (local: RepositoryIdentity, other: RepositoryIdentity) =>
  local.repository !== undefined && local.repository === other.repository;

/**
 * `local` is the identity of `base`. Projects that began from one template share a root commit, so if both have a
 * remote, `base` must also contain the other's HEAD.
 */
export function hasSameHistory(base: Base, local: RepositoryIdentity, other: RepositoryIdentity): boolean {
  if (!local.history || local.history.path !== other.history?.path) return false;
  if (local.history.rootCommit === other.history.rootCommit && !(local.repository && other.repository)) return true;
  return readGitLine(base, 'cat-file', '-t', other.history.head) === 'commit';
}
