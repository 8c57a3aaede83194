import './processes.css';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { OperationData } from '../src/operations/types.ts';
import { MAX_TOKEN_BUDGET } from './api.ts';
import { ActionGroup, Button } from './components/button.tsx';
import { Dialog } from './components/dialog.tsx';
import { PagedList } from './components/paged-list.tsx';
import { QueryResult } from './components/query-result.tsx';
import { Tag } from './components/tag.tsx';
import { runAction, useQuery } from './state.ts';

type HostedProcess = OperationData<'process.list'>[number];

const FOLLOW_TOLERANCE_PX = 24;

/** Follows the end of the log, unless the user has scrolled up. */
function ProcessLog({ lines }: { lines: readonly string[] }) {
  const log = useRef<HTMLPreElement>(null);
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    if (isFollowing.current) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [lines]);
  function handleScroll({ scrollHeight, scrollTop, clientHeight }: Element) {
    isFollowing.current = scrollHeight - scrollTop - clientHeight < FOLLOW_TOLERANCE_PX;
  }
  return (
    <pre
      ref={log}
      class="process-log"
      role="log"
      aria-label="Log"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be reachable by keyboard.
      tabIndex={0}
      onScroll={(event) => handleScroll(event.currentTarget)}
    >
      {lines.join('\n') || 'No output yet.'}
    </pre>
  );
}

function ProcessDialog({ name, onClose }: { name: string; onClose(): void }) {
  // With a pattern, the reply is the plain tail of the log instead of a condensed one.
  const query = useQuery('process.log', { name, pattern: '.', budget: MAX_TOKEN_BUDGET }, { refetchIntervalMs: 1000 });
  return (
    <Dialog title={name} onClose={onClose}>
      <QueryResult query={query}>
        {({ state, command, end, lines }) => (
          <>
            <div class="row process-summary">
              <Tag>{state}</Tag>
              {typeof end?.exit === 'number' && <small>exit status {end.exit}</small>}
              <code class="grow">{command}</code>
              <ActionGroup>
                <Button onClick={() => runAction('process.restart', { name }, '')}>Restart</Button>
                <Button isDisabled={state !== 'running'} onClick={() => runAction('process.stop', { name }, '')}>
                  Stop
                </Button>
              </ActionGroup>
            </div>
            <ProcessLog lines={lines} />
          </>
        )}
      </QueryResult>
    </Dialog>
  );
}

const ProcessRow = ({
  hostedProcess: { name, state, pid, ports },
  onOpen,
}: {
  hostedProcess: HostedProcess;
  onOpen(): void;
}) => (
  <div class={`process ${state}`}>
    <Button onClick={onOpen}>{name}</Button>
    <small>
      {state === 'running' ? `PID ${pid}` : state}
      {ports.map((port) => [
        ' ',
        <a key={port} href={`http://localhost:${port}/`} target="_blank" rel="noreferrer">
          :{port}
        </a>,
      ])}
    </small>
  </div>
);

export function Processes() {
  const { data = [] } = useQuery('process.list', {}, { refetchIntervalMs: 1500 });
  const [openProcessName, setOpenProcessName] = useState<string>();
  return (
    <section class="processes" aria-label="Processes">
      <h3>Processes</h3>
      {data.length === 0 && <small>None. Dev servers that agents start appear here.</small>}
      <PagedList items={data} getKey={({ name }) => name} pageSize={5}>
        {(hostedProcess) => (
          <ProcessRow hostedProcess={hostedProcess} onOpen={() => setOpenProcessName(hostedProcess.name)} />
        )}
      </PagedList>
      {openProcessName && <ProcessDialog name={openProcessName} onClose={() => setOpenProcessName(undefined)} />}
    </section>
  );
}
