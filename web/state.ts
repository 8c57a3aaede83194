// Shared UI state, routing, and queries that refetch when the base changes.
import { useEffect, useRef, useState } from 'preact/hooks';
import type { OperationData, OperationName } from '../src/operations/types.ts';
import { type ActionArguments, type ApiResponse, callAction, getSelectedRoot, setSelectedRoot } from './api.ts';
import { removeCliHints, toAppSuccessMessage } from './messages.ts';

const POLL_INTERVAL_MS = 700;
const MAX_REFETCH_WAIT_MS = 10_000;

/** Creates a shared value. A component that calls `useValue` re-renders after each `set`. */
function createObservable<Value>(value: Value) {
  const subscribers = new Set<(next: Value) => void>();
  return {
    set(next: Value) {
      value = next;
      for (const notify of subscribers) notify(next);
    },
    subscribe(notify: (next: Value) => void) {
      subscribers.add(notify);
      return () => void subscribers.delete(notify);
    },
    useValue(): Value {
      const [, notify] = useState(value);
      useEffect(() => {
        subscribers.add(notify);
        notify(value);
        return () => void subscribers.delete(notify);
      }, []);
      return value;
    },
  };
}

const queryVersion = createObservable({});
export const notice = createObservable<{ text: string; isError?: boolean } | undefined>(undefined);
export const connectionError = createObservable('');
const route = createObservable(location.hash);
addEventListener('hashchange', () => route.set(location.hash));

/** Changing it remounts the view. */
export const viewKey = createObservable('');

/** Opens `view` with its default selection, also if it is already open. */
export function resetView(view: string): void {
  location.assign(buildRouteHash(view));
  route.set(location.hash);
  viewKey.set(crypto.randomUUID());
}

/** Opens `view` in the base at `root`, or else in the server's own base. */
export function openBase(root: string | undefined, view = 'map'): void {
  setSelectedRoot(root);
  connectionError.set('');
  resetView(view);
}

/** The error handlers of the open dialogs, topmost last. */
export const dialogErrorHandlers: ((message: string) => void)[] = [];
export const openDialogCount = createObservable(0);
const pendingFetches = new Set<Promise<unknown>>();

let lastLiveUpdateAt = -Infinity;

/** Returns the `performance.now()` at which a query last replaced a displayed result. */
export const getLastLiveUpdateTime = () => lastLiveUpdateAt;
const invalidateQueries = () => queryVersion.set({});
export const getErrorMessage = (error: unknown) => (error instanceof Error ? error.message : String(error));

let lastChangeToken: string | undefined;

/** Refetches the queries if the base has changed since the last call. The first call must precede the first query. */
export async function checkForChanges(): Promise<void> {
  const root = getSelectedRoot();
  const { data: changeToken, error } = await callAction('screen.pulse', {}).then(
    ({ data }) => ({ data, error: '' }),
    (cause) => ({ data: '', error: getErrorMessage(cause) }),
  );
  if (root !== getSelectedRoot()) return;
  if (changeToken !== lastChangeToken) invalidateQueries();
  lastChangeToken = changeToken;
  connectionError.set(error);
}

export async function pollForChanges(): Promise<never> {
  // The user edits source and memory files while this window is unfocused.
  addEventListener('focus', invalidateQueries);
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
    await checkForChanges();
  }
}

export interface QueryState<Data> extends Partial<ApiResponse<Data>> {
  readonly error?: string;
  /** True while `keepsPreviousData` returns the result of earlier arguments. */
  readonly isStale?: boolean;
}

interface QueryOptions {
  readonly refetchIntervalMs?: number;
  /** Returns the previous result while new `args` load, so that a pager or a search field stays mounted. */
  readonly keepsPreviousData?: boolean;
  /** `refetchQueries` does not wait for it, as for a request to the hub. */
  readonly isBackground?: boolean;
  /** While `current` is true, no request is sent and no reply is applied. */
  readonly isPaused?: { readonly current: boolean };
}

/**
 * Calls operation `name`, and again whenever the base changes. A failed refetch sets `error` and keeps the last result,
 * so no form is unmounted. At most one request is in flight for the same `args`.
 */
export function useQuery<Name extends OperationName>(
  name: Name,
  args: ActionArguments<Name>,
  { refetchIntervalMs, keepsPreviousData, isBackground, isPaused }: QueryOptions = {},
): QueryState<OperationData<Name>> {
  const key = JSON.stringify([name, args]);
  const [state, setState] = useState<{ key: string; query: QueryState<OperationData<Name>> }>();
  useEffect(() => {
    let [isActive, isQueued, lastJson] = [true, false, ''];
    let [lastQuery, lastFetch] = [{} as QueryState<OperationData<Name>>, Promise.resolve()];
    async function fetchQuery() {
      isQueued = false;
      if (!isActive || isPaused?.current) return;
      lastQuery = await callAction(name, args).catch((error) => ({ ...lastQuery, error: getErrorMessage(error) }));
      const json = JSON.stringify(lastQuery);
      if (!isActive || isPaused?.current || json === lastJson) return;
      if (lastJson || keepsPreviousData) lastLiveUpdateAt = performance.now();
      lastJson = json;
      setState({ key, query: lastQuery });
    }
    function enqueueFetch() {
      if (isQueued) return;
      isQueued = true;
      const nextFetch = lastFetch.then(fetchQuery).finally(() => pendingFetches.delete(nextFetch));
      if (!isBackground) pendingFetches.add(nextFetch);
      lastFetch = nextFetch;
    }
    enqueueFetch();
    const unsubscribe = queryVersion.subscribe(enqueueFetch);
    const timer = refetchIntervalMs && setInterval(() => document.hidden || enqueueFetch(), refetchIntervalMs);
    return () => {
      isActive = false;
      unsubscribe();
      clearInterval(timer);
    };
  }, [key]);
  if (state?.key === key) return state.query;
  return state && keepsPreviousData ? { ...state.query, isStale: true } : {};
}

/** Runs `remove` and returns its result, which must be truthy if the record was removed. */
export type RemovalRunner = <Result>(remove: () => Promise<Result>) => Promise<Result>;

/**
 * Like `useQuery`, for a record that the caller can remove. A refetch of a removed record would fail, so `runRemoval`
 * pauses the query, and resumes it only if the removal fails. After a removal, the caller must be unmounted.
 */
export function useRemovableQuery<Name extends OperationName>(name: Name, args: ActionArguments<Name>) {
  const isPaused = useRef(false);
  const runRemoval: RemovalRunner = async (remove) => {
    isPaused.current = true;
    const result = await remove();
    if (!result) {
      isPaused.current = false;
      invalidateQueries();
    }
    return result;
  };
  return { query: useQuery(name, args, { isPaused }), runRemoval };
}

/** Returns `routeId`, or else the first defined `defaultId`, so that a live update cannot change the selection. */
export function useStableSelection<Id>(routeId: Id | undefined, defaultId: Id | undefined): Id | undefined {
  const initialId = useRef<Id | undefined>(undefined);
  initialId.current = routeId === undefined ? (initialId.current ?? defaultId) : undefined;
  return routeId ?? initialId.current;
}

/** Shows `message` in the topmost dialog, or else as a notice. */
export function showError(message: string): void {
  const handler = dialogErrorHandlers.at(-1);
  if (handler) handler(message);
  else notice.set({ text: message, isError: true });
}

/** Refetches every query. Resolves when all have settled, or after `timeoutMs`. */
export async function refetchQueries(timeoutMs = MAX_REFETCH_WAIT_MS): Promise<void> {
  invalidateQueries();
  await Promise.race([Promise.all(pendingFetches), new Promise((resolve) => setTimeout(resolve, timeoutMs))]);
}

/**
 * Calls operation `name`, refetches the queries, and then shows `successMessage` (default: the reply's text) or the
 * error. So the calling control is enabled again just as the outcome appears. Returns undefined on an error.
 */
export async function runAction<Name extends OperationName>(
  name: Name,
  args: ActionArguments<Name>,
  successMessage?: string,
): Promise<ApiResponse<OperationData<Name>> | undefined> {
  dialogErrorHandlers.at(-1)?.('');
  try {
    const reply = await callAction(name, args).finally(refetchQueries);
    // The reply of a process that failed to start quotes its log.
    if (reply.failed) showError(name.startsWith('process.') ? reply.text : removeCliHints(reply.text));
    else notice.set({ text: successMessage ?? toAppSuccessMessage(reply.text) });
    return reply;
  } catch (error) {
    showError(getErrorMessage(error));
    return undefined;
  }
}

export const buildRouteHash = (...parts: string[]) => `#/${parts.map(encodeURIComponent).join('/')}`;
export const decodeUrlComponent = (text: string) =>
  new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get('v') ?? '';
export const useRoute = () => route.useValue().split('/').slice(1).map(decodeUrlComponent);
