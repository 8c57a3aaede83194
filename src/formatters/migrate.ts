import { type Memory, toSingleLine } from '../memory/index.ts';
import { formatCount } from '../text/index.ts';
import { type MigrationPreview, type MigrationResult, UNCHOSEN_REASON } from '../transfer/index.ts';

const MAX_ITEMS_PER_REASON = 5;
const OUTCOMES = ['kept', 're-scoped', 'redacted', 'withheld'] as const;

export const formatItemQuestion = ({ id, type, text }: Pick<Memory, 'id' | 'type' | 'text'>) =>
  `[${id}] ${type}: ${text}\nTake this out of the organisation?`;

export function formatMigrationPreview(
  { from, to, destination, effect, items }: MigrationPreview,
  showAll: boolean,
): string {
  const itemLines = OUTCOMES.flatMap((outcome) => {
    const itemsByReason = Map.groupBy(
      items.filter((item) => item.outcome === outcome),
      ({ why }) => why,
    );
    return [...itemsByReason].flatMap(([reason, group]) => {
      // The user chooses from these, so none is omitted or truncated.
      const isOffered = reason === UNCHOSEN_REASON;
      const shownItems = showAll || isOffered ? group : group.slice(0, MAX_ITEMS_PER_REASON);
      return [
        `${outcome} ${group.length} (${reason})`,
        ...shownItems.map(({ id, text }) => `  [${id}] ${toSingleLine(text, isOffered ? text.length : 100)}`),
        ...(shownItems.length < group.length ? [`  +${group.length - shownItems.length} more; --all lists them.`] : []),
      ];
    });
  });
  return [`From ${from} to ${to}, into ${destination}:`, ...itemLines, effect].join('\n');
}

/** With `wasPrompted`, the user has already seen the preview in the confirmation prompt. */
export function formatMigrationResult(
  result: MigrationResult,
  { all, into, wasPrompted }: { all: boolean; into?: string | undefined; wasPrompted: boolean },
): string {
  const { items, applied, undo } = result;
  const previewLines = wasPrompted ? [] : [formatMigrationPreview(result, all)];
  if (!applied) {
    return [...previewLines, wasPrompted ? 'Nothing was moved.' : 'This is a preview. Add --yes to migrate.'].join(
      '\n',
    );
  }
  const withheldCount = items.filter(({ outcome }) => outcome === 'withheld').length;
  return [
    ...previewLines,
    `Migrated ${formatCount(items.length - withheldCount, 'memory', 'memories')}${withheldCount > 0 ? `; the feedback log lists the ${withheldCount} withheld` : ''}.`,
    ...(undo ? [`Undo${into ? `, in ${into}` : ''}: ctxos import undo ${undo}`] : []),
  ].join('\n');
}
