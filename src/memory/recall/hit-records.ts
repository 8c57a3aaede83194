import type { RecallHit } from './source.ts';

/** Converts `hit` to its JSON form, for `--json` and the app. */
export function toHitData(hit: RecallHit) {
  const { citation, kind, text } = hit;
  const commonFields = { citation, kind, text, base: hit.memoryService.access.base.mainRoot };
  if (hit.kind === 'memory') {
    const { id, type, scope } = hit.memory;
    return { ...commonFields, id, type, scope, labels: hit.memoryService.getLabels(hit.memory) };
  }
  if (hit.kind !== 'turn') return { ...commonFields, path: hit.path, title: hit.title };
  const { conversation, id, speaker, time } = hit.turn;
  return { ...commonFields, conversation, id, speaker, time };
}

/** Omits paths and conversation names, which can reveal content that the audit trail must not store. */
function getAuditId(hit: RecallHit): string {
  if (hit.kind === 'turn') return `turn:${hit.archive.scope}:${hit.turn.seq}`;
  return hit.kind === 'document' ? 'document' : hit.citation.replace(/:.*/, '');
}

export async function recordHitReads(hits: readonly RecallHit[]): Promise<void> {
  for (const memoryService of new Set(hits.map((hit) => hit.memoryService))) {
    await memoryService.recordAudit('read', [
      ...new Set(hits.filter((hit) => hit.memoryService === memoryService).map(getAuditId)),
    ]);
    memoryService.recordUses(hits.flatMap((hit) => (hit.kind === 'memory' ? hit.citation : [])));
  }
}
