import type { FactWriteResult, RememberedFacts } from '../memory/index.ts';
import { formatCount, formatList, type SecretLabel } from '../text/index.ts';

/** For example `2 secrets redacted: password in DB_PASSWORD, URL token`. */
function formatRedactions(labels: readonly SecretLabel[]): string {
  const descriptions = labels.map(({ kind, name }) => (name && name !== kind ? `${kind} in ${name}` : kind));
  return `${formatCount(labels.length, 'secret')} redacted: ${formatList([...new Set(descriptions)], 5)}`;
}

function formatFactResult(
  { memory, kind, updatedFields = [], secrets, conflicts, nearest }: FactWriteResult,
  relatedLines: ReadonlyMap<string, string>,
): string[] {
  const pendingNote = memory.provisional
    ? `pending: usable here, ${memory.sensitivity === 'sensitive' ? 'never shared' : 'shared once a person approves it'}`
    : 'pending: not recalled until a person approves it';
  const notes = [
    kind === 'repeat' && 'already known',
    updatedFields.length > 0 && `updated ${updatedFields.join(', ')}`,
    kind === 'rejected' && 'not saved: the user rejected this fact',
    kind !== 'rejected' && memory.supersedes.length > 0 && `supersedes ${memory.supersedes.join(', ')}`,
    memory.status === 'pending' && pendingNote,
    memory.status === 'expired' && 'already expired',
    secrets.length > 0 && formatRedactions(secrets),
  ].filter(Boolean);
  return [
    notes.length > 0 ? `${memory.id} (${notes.join('; ')})` : memory.id,
    ...conflicts.map(({ id }) => `  may contradict ${relatedLines.get(id)}`),
    ...nearest.map(({ id }) => `  similar to ${relatedLines.get(id)}`),
  ];
}

/** `stateLines` are the reply lines of the call's state update. */
export function formatRememberResult({
  results,
  relatedLines,
  anchorNotes,
  warnings,
  stateLines,
}: RememberedFacts & { readonly stateLines: readonly string[] }): string {
  const conflictHints =
    relatedLines.size > 0
      ? ['If the new fact replaces an older one, remember the new text again with supersedes: its id.']
      : [];
  const lines = [
    ...results.flatMap((result) => formatFactResult(result, relatedLines)),
    ...anchorNotes,
    ...conflictHints,
    ...warnings,
    ...stateLines,
  ];
  return lines.join('\n') || 'Nothing changed.';
}
