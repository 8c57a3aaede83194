import { useRef, useState } from 'preact/hooks';
import type { OperationData } from '../../src/operations/types.ts';
import { useLinePaging } from '../code/line-paging.ts';
import { ScrollRegion } from '../code/scroll-region.tsx';
import { Button } from '../components/button.tsx';
import { Pager } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { removeLogHints } from '../messages.ts';
import { useQuery } from '../state.ts';

const LINES_PER_PAGE = 300;
/** A log of at most this many lines is its own failure report. */
const MAX_SHORT_LOG_LINES = 25;
const RUNNING_REFETCH_INTERVAL_MS = 1000;

type LogIndex = NonNullable<OperationData<'screen.log-index'>['index']>;

interface LogViewerProps {
  id: string;
  /** The extract of the log that the agent received. */
  reply: string | undefined;
  hasFailed: boolean;
  isRunning: boolean;
}

function renderMatches(text: string, search: string) {
  if (!search) return text;
  return text
    .split(new RegExp(`(${RegExp.escape(search)})`, 'i'))
    .map((part, index) => (index % 2 === 1 ? <mark key={index}>{part}</mark> : part));
}

const FailureReport = ({ text }: { text: string }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be reachable by keyboard.
  <section class="failure-report" aria-label="Failure" tabIndex={0}>
    <pre>{removeLogHints(text)}</pre>
  </section>
);

interface LogPageProps extends LogViewerProps {
  index: LogIndex;
  search: string;
  selectedLine: number | undefined;
}

function LogPage({ id, hasFailed, isRunning, index, search, selectedLine }: LogPageProps) {
  const paging = useLinePaging(LINES_PER_PAGE, selectedLine ?? 1);
  const query = useQuery(
    'screen.log',
    { id, query: search, offset: paging.offset, limit: paging.limit },
    { keepsPreviousData: true, refetchIntervalMs: isRunning ? RUNNING_REFETCH_INTERVAL_MS : undefined },
  );
  const failureLines = new Set(hasFailed ? index.failureLines : []);
  const getLineClass = (line: number) =>
    `code-line ${failureLines.has(line) ? 'failed' : ''} ${line === selectedLine ? 'selected' : ''}`;
  return (
    <QueryResult query={query}>
      {({ offset, lines }) => (
        <>
          <ScrollRegion label="Log" scrollKey={`${offset} ${selectedLine}`}>
            {lines.map((text, pageIndex) => (
              <div key={offset + pageIndex} class={getLineClass(offset + pageIndex + 1)}>
                <span class="line-number">{offset + pageIndex + 1}</span>
                <code>{renderMatches(text, search)}</code>
              </div>
            ))}
          </ScrollRegion>
          <Pager paging={paging} total={index.lineCount} />
        </>
      )}
    </QueryResult>
  );
}

/** Shows the whole log of run `id`, from its first failure. The buttons step through the matches or the failures. */
export function LogViewer(props: LogViewerProps) {
  const { id, reply, hasFailed, isRunning } = props;
  const [search, setSearch] = useState('');
  const [step, setStep] = useState(0);
  const query = useQuery(
    'screen.log-index',
    { id, query: search },
    { keepsPreviousData: true, refetchIntervalMs: isRunning ? RUNNING_REFETCH_INTERVAL_MS : undefined },
  );
  // A run that fails while its log is being read must not move the page.
  const opensOnFailure = useRef(hasFailed).current;
  return (
    <QueryResult query={query}>
      {({ index }) => {
        const report = hasFailed && reply && <FailureReport text={reply} />;
        if (!index)
          return (
            <>
              {report}
              <p class="muted">The log is no longer kept. Run the command again for a new one.</p>
            </>
          );
        if (index.lineCount === 0) return <p class="muted">The command printed nothing.</p>;
        const stops = search ? index.matchLines : opensOnFailure ? index.failureLines : [];
        const position = ((step % stops.length) + stops.length) % stops.length;
        const selectedLine = stops[position] ?? (opensOnFailure && !search ? index.lineCount : undefined);
        const [noun, total] = search ? ['match', index.matchCount] : ['failure line', stops.length];
        return (
          <div class="log-viewer">
            {index.lineCount > MAX_SHORT_LOG_LINES && report}
            <div class="row">
              <input
                type="search"
                aria-label="Search the log"
                placeholder={`Search ${index.lineCount.toLocaleString()} ${index.lineCount === 1 ? 'line' : 'lines'}`}
                onInput={({ currentTarget }) => {
                  setSearch(currentTarget.value);
                  setStep(0);
                }}
                onKeyDown={({ key, shiftKey }) => key === 'Enter' && setStep(step + (shiftKey ? -1 : 1))}
              />
              <small class="grow" role="status">
                {stops.length > 0
                  ? `${noun} ${position + 1} of ${total.toLocaleString()}`
                  : search && !query.isStale && 'No match'}
              </small>
              {stops.length > 1 && (
                <>
                  <Button label={`Previous ${noun}`} isRepeatable onClick={() => setStep(step - 1)}>
                    ↑
                  </Button>
                  <Button label={`Next ${noun}`} isRepeatable onClick={() => setStep(step + 1)}>
                    ↓
                  </Button>
                </>
              )}
            </div>
            <LogPage {...props} index={index} search={search} selectedLine={selectedLine} />
          </div>
        );
      }}
    </QueryResult>
  );
}
