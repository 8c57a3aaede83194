import type { EditorStatus } from '../editors/index.ts';

function formatEditorState({ detected, installed, current, parts }: EditorStatus): string {
  const problem = parts.find((part) => part.problem)?.problem;
  if (problem) return problem;
  if (installed) return current ? 'set up' : 'partly set up; run `ctxos install`';
  return detected ? 'found, not set up' : 'not found';
}

export function formatEditorStatuses(statuses: readonly EditorStatus[]): string {
  return statuses.map((status) => `${status.name.padEnd(16)}${formatEditorState(status)}`).join('\n');
}
