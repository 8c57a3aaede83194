import './audit-trail.css';
import { useState } from 'preact/hooks';
import type { OperationData, OperationInput } from '../../src/operations/types.ts';
import { Button } from '../components/button.tsx';
import { PagedList, usePaging } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { formatDateTime } from '../format.ts';
import { buildMemoryHash } from '../links.ts';
import { runAction, useQuery } from '../state.ts';

const SUBJECTS_PER_PAGE = 5;
const MEMORY_ID_PREFIX = 'm_';

type Filters = Pick<OperationInput<'screen.audit'>, 'id' | 'event' | 'client' | 'since'>;

interface FilterSelectProps {
  label: string;
  anyLabel: string;
  values: readonly string[];
  onChange(value: string | undefined): void;
}

const FilterSelect = ({ label, anyLabel, values, onChange }: FilterSelectProps) => (
  <select aria-label={label} onChange={({ currentTarget }) => onChange(currentTarget.value || undefined)}>
    <option value="">{anyLabel}</option>
    {values.map((value) => (
      <option key={value}>{value}</option>
    ))}
  </select>
);

interface AuditRowProps {
  entry: OperationData<'screen.audit'>['entries'][number];
  previewById: ReadonlyMap<string, string>;
  onFilterById(id: string): void;
}

function AuditRow({ entry: { at, event, code, client, ids }, previewById, onFilterById }: AuditRowProps) {
  return (
    <article class="audit-row">
      <div>
        <div>
          <strong class={event === 'refuse' ? 'failure' : undefined}>{event}</strong> {code} by {client}
        </div>
        <small>{formatDateTime(at)}</small>
      </div>
      <div>
        <PagedList items={ids} getKey={(id) => id} pageSize={SUBJECTS_PER_PAGE}>
          {(id) =>
            id.startsWith('#') ? (
              <span class="muted">A passage of a document or chat</span>
            ) : (
              <div class="audit-subject">
                {previewById.has(id) ? (
                  <a href={buildMemoryHash(id)}>{previewById.get(id)}</a>
                ) : (
                  <span class="muted">
                    {id}
                    {id.startsWith(MEMORY_ID_PREFIX) && ' (erased, or not readable)'}
                  </span>
                )}
                <Button label={`History of ${id}`} onClick={() => onFilterById(id)}>
                  History
                </Button>
              </div>
            )
          }
        </PagedList>
      </div>
    </article>
  );
}

export function AuditTrailPage() {
  const [filters, setFilters] = useState<Filters>({});
  const paging = usePaging(undefined, JSON.stringify(filters));
  const { offset, limit } = paging;
  const addFilter = (filter: Filters) => setFilters({ ...filters, ...filter });
  return (
    <QueryResult query={useQuery('screen.audit', { ...filters, offset, limit }, { keepsPreviousData: true })}>
      {({ entries, total, events, clients, previews }) => (
        <>
          <p class="muted">
            Every write, read, export and denied request, newest first. The trail stores ids, never content. Browsing in
            this app is not listed.
          </p>
          <div class="row audit-filters">
            <FilterSelect
              label="Event"
              anyLabel="Any event"
              values={events}
              onChange={(event) => addFilter({ event })}
            />
            <FilterSelect
              label="Client"
              anyLabel="Any client"
              values={clients}
              onChange={(client) => addFilter({ client })}
            />
            <label>
              Since{' '}
              <input
                type="date"
                onChange={({ currentTarget: { value } }) =>
                  addFilter({ since: new Date(`${value}T00:00`).toJSON() ?? undefined })
                }
              />
            </label>
            {filters.id && (
              <Button onClick={() => addFilter({ id: undefined })}>Show all, not only {filters.id}</Button>
            )}
            <Button onClick={() => runAction('audit-trail.verify', {}, 'No entry was altered, removed or reordered.')}>
              Verify the trail
            </Button>
          </div>
          {total === 0 && <p class="muted">No entries.</p>}
          <PagedList items={entries} getKey={({ hash }) => hash} server={{ paging, total }}>
            {(entry) => (
              <AuditRow entry={entry} previewById={new Map(previews)} onFilterById={(id) => addFilter({ id })} />
            )}
          </PagedList>
        </>
      )}
    </QueryResult>
  );
}
