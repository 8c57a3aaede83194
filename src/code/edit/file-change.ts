import type { FileEntry, FileTransition } from './file-entry.ts';

/** A transition as shown to the user: a move is one change instead of a deletion and a creation. Directories are omitted. */
export interface FileChange extends FileTransition {
  readonly movedFrom?: string;
}

export function toFileChanges(
  transitions: readonly FileTransition[],
  moves: ReadonlyMap<string, string>,
): FileChange[] {
  const toFileEntry = (entry?: FileEntry) => (entry?.kind === 'folder' ? undefined : entry);
  const changes = new Map<string, FileChange>(
    transitions.map(({ path, before, after }) => [
      path,
      { path, before: toFileEntry(before), after: toFileEntry(after) },
    ]),
  );
  for (const [from, to] of moves) {
    const [source, target] = [changes.get(from), changes.get(to)];
    if (!source?.before || source.after || !target?.after || target.before) continue;
    changes.delete(from);
    changes.set(to, { ...target, before: source.before, movedFrom: from });
  }
  return [...changes.values()].filter(({ before, after }) => before || after);
}
