import type { MemoryService } from '../service.ts';
import { createPassageHit, getDocumentPassages, listRecallDocuments } from './documents.ts';
import { resolveMemoryHit } from './memory-source.ts';
import { listReadableArchives } from './router.ts';
import type { RecallHit } from './source.ts';
import { createTurnHit } from './turn-source.ts';

function resolvePassageCitation(memoryService: MemoryService, key: string, from: number, to: number): RecallHit[] {
  const document = listRecallDocuments(memoryService).find((candidate) => candidate.key === key);
  const passages = document ? getDocumentPassages(document).filter(({ start, end }) => end >= from && start <= to) : [];
  const [first, last] = [passages[0], passages.at(-1)];
  if (!document || !first || !last) return [];
  return [
    createPassageHit(memoryService, document, {
      ...first,
      end: last.end,
      text: passages.map(({ text }) => text).join('\n'),
    }),
  ];
}

/**
 * Returns the hit that `citation` identifies, followed by its adjacent turns if it is a turn. Empty if it is unknown or
 * denied.
 */
export function resolveCitation(memoryService: MemoryService, citation: string): RecallHit[] {
  const [, key, from, to = from] = citation.match(/^(\.agent-context\/.+|m_\w+):(\d+)(?:-(\d+))?$/) ?? [];
  if (key) return resolvePassageCitation(memoryService, key, Number(from), Number(to));
  if (/^m_\w+$/.test(citation)) return [resolveMemoryHit(memoryService, citation) ?? []].flat();
  for (const archive of citation.includes('/') ? listReadableArchives(memoryService) : []) {
    const turn = archive.getTurn(citation);
    if (turn)
      return [turn, ...archive.getAdjacentTurns(turn)].map((archivedTurn) =>
        createTurnHit(memoryService, archive, archivedTurn),
      );
  }
  return [];
}
