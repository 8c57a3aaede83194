import { mergeBytes } from '../../text/index.ts';
import { type FileEntry, type FileTransition, hasSameContent } from './file-entry.ts';
import type { StagedChanges } from './staged-changes.ts';

const CONFLICT = Symbol('conflict');

function mergeTransition(
  { before, after }: FileTransition,
  current: FileEntry | undefined,
): FileEntry | undefined | typeof CONFLICT {
  if (hasSameContent(current, after)) return current;
  const allFiles = current?.kind === 'file' && before?.kind === 'file' && after?.kind === 'file';
  if (!allFiles) return hasSameContent(current, before) ? after : CONFLICT;
  const bytes = current.bytes.equals(before.bytes) ? after.bytes : mergeBytes(before.bytes, after.bytes, current.bytes);
  // Preserves a later `chmod`, unless the transition itself changes the mode.
  const mode = before.mode === after.mode ? current.mode : (after.mode ?? current.mode);
  return bytes ? { kind: 'file', bytes, mode } : CONFLICT;
}

/** Stages `transitions` with a three-way merge against the staged content. Returns the paths that conflict. */
export function replayTransitions(staged: StagedChanges, transitions: readonly FileTransition[]): string[] {
  const conflicts: string[] = [];
  for (const transition of transitions.toSorted((a, b) => a.path.length - b.path.length)) {
    const entry = mergeTransition(transition, staged.get(transition.path));
    if (entry === CONFLICT) conflicts.push(transition.path);
    else staged.set(transition.path, entry);
  }
  return conflicts;
}
