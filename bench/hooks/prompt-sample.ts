// Samples the prompts that entireio/cli records in its checkpoint branch.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';

const DEFAULT_COMMIT = 'ec20ee95';
const PROMPT_SEPARATOR = '\n\n---\n\n';

export type Split = 'tuning' | 'held-out';

export interface SampledPrompt {
  /** The start of the SHA-256 of the session id and the text. */
  readonly id: string;
  readonly text: string;
  /** True for the first recorded prompt of a session. */
  readonly isFirst: boolean;
  /** The time of the checkpoint that recorded the prompt, in ISO 8601. */
  readonly createdAt: string;
  /** The files that the checkpoint's prompts changed together. */
  readonly touchedPaths: readonly string[];
}

function readBlobs(repository: string, commit: string, paths: readonly string[]): string[] {
  const input = paths.map((path) => `${commit}:${path}\n`).join('');
  const output = execFileSync('git', ['-C', repository, 'cat-file', '--batch'], { input, maxBuffer: 2 ** 30 });
  let offset = 0;
  return paths.map(() => {
    const start = output.indexOf('\n', offset) + 1;
    const size = Number(output.toString('utf8', offset, start).split(' ')[2]);
    offset = Number.isNaN(size) ? start : start + size + 1;
    return output.toString('utf8', start, start + (size || 0));
  });
}

/** Returns the distinct prompts of the checkpoints that have a ref of their own, under `refs/entire/checkpoints/`. */
export function listCheckpointRefPrompts(repository: string): string[] {
  const listGitLines = (...args: string[]) =>
    execFileSync('git', ['-C', repository, ...args], { encoding: 'utf8', maxBuffer: 2 ** 28 }).split('\n');
  const refs = listGitLines('for-each-ref', '--format=%(refname)', 'refs/entire/checkpoints').filter(Boolean);
  const blobs = refs.flatMap((ref) => {
    const paths = listGitLines('ls-tree', '-r', '--name-only', ref).filter((path) => path.endsWith('prompt.txt'));
    return readBlobs(repository, ref, paths);
  });
  return [...new Set(blobs.flatMap((blob) => blob.split(PROMPT_SEPARATOR).flatMap((part) => part.trim() || [])))];
}

/** Returns the distinct prompts of `split`, in order of `id`. Each session belongs to one split. */
export function listPrompts(repository: string, split: Split, commit = DEFAULT_COMMIT): SampledPrompt[] {
  const listing = execFileSync('git', ['-C', repository, 'ls-tree', '-r', '--name-only', commit], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const paths = listing.split('\n').filter((path) => path.endsWith('/prompt.txt'));
  const metadataTexts = readBlobs(
    repository,
    commit,
    paths.map((path) => path.replace('prompt.txt', 'metadata.json')),
  );
  const checkpoints = readBlobs(repository, commit, paths)
    .map((blob, index) => ({ blob, ...JSON.parse(metadataTexts[index] || '{}') }))
    .sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
  const [prompts, seenSessions] = [new Map<string, SampledPrompt>(), new Set<string>()];
  for (const { blob, session_id: sessionId, created_at: createdAt, files_touched: touchedPaths } of checkpoints) {
    if ((hash('sha256', String(sessionId)) < '8' ? 'tuning' : 'held-out') !== split) continue;
    for (const text of String(blob)
      .split(PROMPT_SEPARATOR)
      .map((part) => part.trim())) {
      const id = hash('sha256', `${sessionId}\0${text}`).slice(0, 8);
      if (!text || prompts.has(id)) continue;
      prompts.set(id, { id, text, isFirst: !seenSessions.has(sessionId), createdAt, touchedPaths: touchedPaths ?? [] });
      seenSessions.add(sessionId);
    }
  }
  return [...prompts.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
}
