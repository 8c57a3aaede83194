import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

function readNamespace(kind: 'pid' | 'mnt'): string {
  try {
    return readlinkSync(`/proc/self/ns/${kind}`);
  } catch {
    // Only Linux has namespaces.
    return '';
  }
}

/** Returns a value that is equal for two processes only if they have the same user, process ids and mounts. */
export const getProcessScope = () =>
  [hostname(), process.getuid?.(), readNamespace('pid'), readNamespace('mnt')].join(' ');
