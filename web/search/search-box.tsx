import './search-box.css';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { OperationData } from '../../src/operations/types.ts';
import { callAction } from '../api.ts';
import { buildCodeHash, buildDocumentHash, buildMemoryHash } from '../links.ts';
import { buildRouteHash, getErrorMessage } from '../state.ts';

const DEBOUNCE_MS = 100;
const PAGE_SIZE = 20;
const KIND_LABELS = {
  station: 'Stations',
  chain: 'Chains',
  file: 'Files',
  document: 'Documents',
  memory: 'Memories',
  chat: 'Chats',
};

type SearchResponse = OperationData<'screen.search'>;
type SearchResult = SearchResponse['results'][number];

interface SearchRequest {
  readonly query: string;
  readonly kind: SearchResult['kind'] | undefined;
  readonly limit: number;
}

function buildResultHash({ kind, id, citation }: SearchResult): string {
  if (kind === 'file') return buildCodeHash(id);
  if (kind === 'memory') return buildMemoryHash(id);
  if (kind === 'document') return buildDocumentHash(id);
  return kind === 'chat' ? buildRouteHash('chats', id, ...(citation ? [citation] : [])) : buildRouteHash('map', id);
}

const fetchResults = (request: SearchRequest): Promise<SearchResponse> =>
  callAction('screen.search', request).then(
    ({ data }) => data,
    (error) => ({ results: [], total: 0, warnings: [getErrorMessage(error)] }),
  );

/** Returns the latest response with its request. Live updates do not refetch it, so the active result never moves. */
function useSearch(request: SearchRequest) {
  const [state, setState] = useState<{ request: SearchRequest; response: SearchResponse }>();
  useEffect(() => {
    if (!request.query) return setState(undefined);
    let isActive = true;
    const timer = setTimeout(async () => {
      const response = await fetchResults(request);
      if (isActive) setState({ request, response });
    }, DEBOUNCE_MS);
    return () => {
      isActive = false;
      clearTimeout(timer);
    };
  }, [request]);
  return state;
}

/** A combobox that searches the whole base. The last option loads the next page. */
export function SearchBox() {
  const input = useRef<HTMLInputElement>(null);
  const [request, setRequest] = useState<SearchRequest>({ query: '', kind: undefined, limit: PAGE_SIZE });
  const [activeIndex, setActiveIndex] = useState(0);
  const [hasFocus, setHasFocus] = useState(false);
  const search = useSearch(request);
  const { results = [], total = 0, warnings = [] } = search?.response ?? {};
  const optionCount = results.length + Number(total > results.length);
  const isOpen = hasFocus && request.query !== '' && search !== undefined;
  const activeId = `search-option-${activeIndex}`;
  useEffect(() => document.getElementById(activeId)?.scrollIntoView({ block: 'nearest' }), [activeId]);

  function changeRequest(changes: Partial<SearchRequest>) {
    setRequest({ ...request, limit: PAGE_SIZE, ...changes });
    setActiveIndex(0);
  }
  function closeSearch() {
    if (input.current) input.current.value = '';
    changeRequest({ query: '' });
  }
  function openResult(result: SearchResult | undefined) {
    if (!result) return;
    closeSearch();
    location.assign(buildResultHash(result));
    document.querySelector('main')?.focus();
  }
  function chooseOption(index: number) {
    if (index < results.length) return openResult(results[index]);
    setActiveIndex(index);
    setRequest({ ...request, limit: results.length + PAGE_SIZE });
  }
  async function handleKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && optionCount > 0) {
      event.preventDefault();
      setActiveIndex((index) => (index + step + optionCount) % optionCount);
    } else if (event.key === 'Escape') {
      closeSearch();
      input.current?.blur();
    } else if (event.key === 'Enter' && !event.isComposing) {
      const query = input.current?.value.trim() ?? '';
      // Enter can precede the results of the last keystroke. It then opens their first, unless a result was picked.
      const isCurrent = query === search?.request.query && request.kind === search.request.kind;
      if (isCurrent || activeIndex > 0) chooseOption(activeIndex);
      else if (query) openResult((await fetchResults({ ...request, query })).results[0]);
    }
  }
  const renderOption = (index: number, content: preact.ComponentChildren) => (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the combobox handles the keys.
    <div
      key={index}
      id={`search-option-${index}`}
      role="option"
      tabIndex={-1}
      aria-selected={index === activeIndex}
      onMouseDown={(event) => event.preventDefault()}
      onClick={({ detail }) => detail < 2 && chooseOption(index)}
    >
      {content}
    </div>
  );
  return (
    <search
      class="search-box"
      onFocusIn={() => setHasFocus(true)}
      onFocusOut={({ currentTarget, relatedTarget }) => setHasFocus(currentTarget.contains(relatedTarget as Node))}
    >
      <input
        ref={input}
        type="search"
        // biome-ignore lint/a11y/noRedundantRoles: the role is implicit only with a datalist.
        role="combobox"
        list={undefined}
        aria-label="Search everything"
        aria-expanded={isOpen && optionCount > 0}
        aria-controls="search-results"
        aria-activedescendant={isOpen && optionCount > 0 ? activeId : undefined}
        aria-autocomplete="list"
        autocomplete="off"
        maxLength={500}
        placeholder="Search stations, files, memories, documents and chats   /"
        onInput={({ currentTarget }) => changeRequest({ query: currentTarget.value.trim() })}
        onKeyDown={handleKeyDown}
      />
      <select
        aria-label="Search in"
        onChange={({ currentTarget }) =>
          changeRequest({ kind: (currentTarget.value || undefined) as SearchRequest['kind'] })
        }
      >
        <option value="">Everything</option>
        {Object.entries(KIND_LABELS).map(([kind, label]) => (
          <option key={kind} value={kind}>
            {label}
          </option>
        ))}
      </select>
      {isOpen && (
        <div class="search-popup">
          <div
            id="search-results"
            role="listbox"
            aria-label="Search results"
            aria-busy={search.request !== request}
            hidden={optionCount === 0}
          >
            {results.map(({ kind, title, detail }, index) =>
              renderOption(
                index,
                <>
                  <small>{kind}</small>
                  <span>{title}</span>
                  <small>{detail}</small>
                </>,
              ),
            )}
            {total > results.length && renderOption(results.length, <strong>Show more</strong>)}
          </div>
          <small role="status">
            {total === 0 ? 'No match.' : `${results.length} of ${total.toLocaleString()}`} {warnings.join(' ')}
          </small>
        </div>
      )}
    </search>
  );
}
