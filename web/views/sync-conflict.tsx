import './sync-conflict.css';
import { diffArrays } from 'diff';
import type { OperationData } from '../../src/operations/types.ts';
import { ActionGroup, Button } from '../components/button.tsx';
import { Pager, usePaging } from '../components/paged-list.tsx';
import { runAction } from '../state.ts';

type Conflict = OperationData<'sync.conflicts'>[number];

interface ComparisonRow {
  readonly cells: readonly [string, string];
  readonly isChanged: boolean;
}

const CONTEXT_LINE_COUNT = 2;
const SUBJECT_KINDS: Record<string, string> = { memory: 'Memory', record: 'Map or plan', setting: 'Setting' };
/** Fields that the sync maintains, and that do not help a person to choose. */
const HIDDEN_FIELDS = /^(id|edits|verified|created|hash|kind|order)$/;

function formatValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(formatValue).join(', ');
  if (typeof value !== 'object' || value === null) return String(value ?? '').replace(/^human:/, '');
  return Object.entries(value)
    .flatMap(([name, field]) => (HIDDEN_FIELDS.test(name) ? [] : `${name} ${formatValue(field)}`))
    .join(' ');
}

function parseRecord(body: string): Record<string, unknown> | undefined {
  try {
    return Object(JSON.parse(body || '{}'));
  } catch {
    return undefined;
  }
}

/** One row for each field that differs, after the field that names the record. */
function compareRecords(current: Record<string, unknown>, other: Record<string, unknown>): ComparisonRow[] {
  const labelFields = ['text', 'title', 'name', 'command'];
  return [...new Set([...labelFields, ...Object.keys({ ...current, ...other })])].flatMap((name) => {
    const [left, right] = [formatValue(current[name]), formatValue(other[name])];
    if (HIDDEN_FIELDS.test(name) || (left === right && !(left && labelFields.includes(name)))) return [];
    return {
      cells: [`${name}: ${left || '(none)'}`, `${name}: ${right || '(none)'}`] as const,
      isChanged: left !== right,
    };
  });
}

/** Aligns the changed lines, and omits unchanged lines beyond `CONTEXT_LINE_COUNT`. */
function compareTexts(current: string, other: string): ComparisonRow[] {
  const parts = diffArrays(current.split('\n'), other.split('\n'));
  return parts.flatMap(({ value: lines, added, removed }, index): ComparisonRow[] => {
    if (added && parts[index - 1]?.removed) return [];
    if (!added && !removed) {
      const head = index > 0 ? lines.slice(0, CONTEXT_LINE_COUNT) : [];
      const tail = index < parts.length - 1 ? lines.slice(-CONTEXT_LINE_COUNT) : [];
      const shownLines = lines.length > head.length + tail.length + 1 ? [...head, '…', ...tail] : lines;
      return shownLines.map((line) => ({ cells: [line, line], isChanged: false }));
    }
    const nextPart = parts[index + 1];
    const [left, right] = added ? [[], lines] : [lines, nextPart?.added ? nextPart.value : []];
    return Array.from({ length: Math.max(left.length, right.length) }, (_, row) => ({
      cells: [left[row] ?? '', right[row] ?? ''],
      isChanged: true,
    }));
  });
}

export function SyncConflictCard({ conflict: { id, subject, by, current, other } }: { conflict: Conflict }) {
  const [, collection = '', name] = subject.match(/^(\w+)\/(.*)/s) ?? [];
  const kind = SUBJECT_KINDS[collection];
  const [currentRecord, otherRecord] = kind ? [current, other].map(parseRecord) : [];
  const rows = currentRecord && otherRecord ? compareRecords(currentRecord, otherRecord) : compareTexts(current, other);
  const paging = usePaging(60);
  const settleConflict = (keep: 'current' | 'other') => runAction('sync.settle', { id, keep }, 'Conflict resolved.');
  return (
    <article class="card sync-conflict" aria-label={`Conflict in ${name}`}>
      <strong>
        {kind ?? 'File'} {name}
      </strong>
      <table>
        <thead>
          <tr>
            <th>Current version{current === '' && ' (deleted)'}</th>
            <th>Version of {by}</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(paging.offset, paging.offset + paging.limit).map(({ cells, isChanged }, index) => (
            <tr key={index} class={isChanged ? 'changed-line' : undefined}>
              <td class="plain-text">{cells[0]}</td>
              <td class="plain-text">{cells[1]}</td>
            </tr>
          ))}
        </tbody>
        <tfoot>
          <ActionGroup>
            <tr>
              <td>
                <Button onClick={() => settleConflict('current')}>Keep the current version</Button>
              </td>
              <td>
                <Button onClick={() => settleConflict('other')}>Take this version</Button>
              </td>
            </tr>
          </ActionGroup>
        </tfoot>
      </table>
      <Pager paging={paging} total={rows.length} />
    </article>
  );
}
