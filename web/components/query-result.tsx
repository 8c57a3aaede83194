import type { ComponentChildren } from 'preact';
import { connectionError, type QueryState } from '../state.ts';

interface QueryResultProps<Data> {
  query: QueryState<Data>;
  children(data: Data, text: string): ComponentChildren;
}

/** Renders the result of `query`. The error of a refetch appears above the last result, which stays mounted. */
export function QueryResult<Data>({ query: { data, text, error }, children }: QueryResultProps<Data>) {
  const isShownInBanner = connectionError.useValue() === error;
  return (
    <>
      {error && !isShownInBanner && (
        <p class="error query-status" role="alert">
          {error}
        </p>
      )}
      {text === undefined && !error && <p class="muted query-status">Loading…</p>}
      {text !== undefined && children(data as Data, text)}
    </>
  );
}
