import {
  type ArtifactContent,
  type ArtifactPage,
  type ArtifactSummary,
  type SavedArtifact,
  toSingleLine,
} from '../memory/index.ts';
import { formatCount, TokenBudget } from '../text/index.ts';
import { STORE_NAME } from '../workspace/index.ts';
import { formatCharacterPage } from './character-page.ts';

export function formatAddedArtifact({ record, isDuplicate, secretCount }: SavedArtifact): string {
  const notes = [
    isDuplicate && 'already stored',
    record.status !== 'active' && record.status,
    secretCount > 0 && `${formatCount(secretCount, 'secret')} redacted`,
  ].filter(Boolean);
  return notes.length > 0 ? `${record.id} (${notes.join('; ')})` : record.id;
}

export function formatArtifactLine({ id, text, size, sources, memories, labels }: ArtifactSummary): string {
  const notes = [
    formatCount(size, 'byte'),
    ...sources.slice(-1).map(({ resource }) => `from ${toSingleLine(resource, 120)}`),
    ...(memories.length > 0 ? [`supports ${memories.join(', ')}`] : []),
    ...labels,
  ];
  return `[${id}] ${toSingleLine(text, 200)} (${notes.join('; ')})`;
}

export function formatArtifactPage({ artifacts, lines, nextOffset }: ArtifactPage): string {
  const overflowLines =
    nextOffset < artifacts.length ? [`+${artifacts.length - nextOffset} more: offset ${nextOffset}`] : [];
  return [...lines, ...overflowLines].join('\n') || 'No artifacts.';
}

export function formatArtifactContent(artifact: ArtifactContent, page: { from: number; budget: number }): string {
  const budget = new TokenBudget(page.budget);
  const headerLines = budget.takeLines([formatArtifactLine(artifact)], 50);
  const body =
    artifact.content === undefined
      ? `Binary file, stored at ${STORE_NAME}/${artifact.path}`
      : formatCharacterPage(artifact.content, page.from, budget);
  return [...headerLines, body].join('\n');
}
