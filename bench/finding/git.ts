import { spawnSync } from 'node:child_process';

const BATCH_SIZE = 500;

export function runGitToBuffer(directory: string, args: readonly string[], input?: string): Buffer {
  const { status, stdout, stderr } = spawnSync('git', ['-C', directory, ...args], { input, maxBuffer: 2 ** 31 });
  if (status !== 0) throw new Error(`git ${args[0]} failed in ${directory}: ${stderr}`);
  return stdout;
}

/** Yields the content of each of `objectNames`, in order. A missing object is empty. */
export function* readGitObjects(clone: string, objectNames: readonly string[]): Generator<Buffer> {
  for (let batchStart = 0; batchStart < objectNames.length; batchStart += BATCH_SIZE) {
    const batch = objectNames.slice(batchStart, batchStart + BATCH_SIZE);
    const output = runGitToBuffer(clone, ['cat-file', '--batch'], `${batch.join('\n')}\n`);
    for (let offset = 0; offset < output.length;) {
      const start = output.indexOf('\n', offset) + 1;
      const size = Number(output.toString('latin1', offset, start).split(' ')[2] ?? -1);
      yield output.subarray(start, start + Math.max(size, 0));
      offset = start + size + 1;
    }
  }
}

/** Returns the object id of each of `objectNames`, or an empty string if it doesn't exist. */
export function resolveGitObjects(clone: string, objectNames: readonly string[]): string[] {
  const output = runGitToBuffer(clone, ['cat-file', '--batch-check=%(objectname)'], `${objectNames.join('\n')}\n`);
  const lines = output.toString().split('\n');
  return objectNames.map((_, index) => /^[0-9a-f]{40}$/.exec(lines[index] ?? '')?.[0] ?? '');
}
