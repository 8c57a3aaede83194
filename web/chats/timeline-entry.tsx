import './chats.css';
import { useState } from 'preact/hooks';
import type { OperationData } from '../../src/operations/types.ts';
import { Button } from '../components/button.tsx';
import { PagedList } from '../components/paged-list.tsx';
import { Tag } from '../components/tag.tsx';
import { buildCodeHash } from '../links.ts';
import { buildRouteHash } from '../state.ts';

type Entry = OperationData<'screen.chat'>['entries'][number];

const [MAX_UNCOLLAPSED_LENGTH, COLLAPSED_TEXT_LENGTH] = [1500, 700];
const PATHS_PER_PAGE = 5;
const HOOK_DESCRIPTIONS: Record<string, string> = {
  'session-start': 'At the start of the chat',
  prompt: 'With the prompt',
  'post-tool': 'After a tool call',
  'subagent-start': 'At the start of a subagent',
  'pre-compact': 'Before compaction',
  stop: 'When the agent stopped',
};

/** Shows `text` verbatim. A long text is cut until the user expands it. */
export function ExpandableText({ text, isCode }: { text: string; isCode?: boolean }) {
  const [isExpanded, setExpanded] = useState(false);
  const isLong = text.length > MAX_UNCOLLAPSED_LENGTH;
  const shownText = isLong && !isExpanded ? `${text.slice(0, COLLAPSED_TEXT_LENGTH)}…` : text;
  return (
    <div class="expandable-text">
      {isCode ? <pre>{shownText}</pre> : <p>{shownText}</p>}
      {isLong && (
        <Button onClick={() => setExpanded(!isExpanded)}>
          {isExpanded ? 'Show less' : `Show all ${text.length.toLocaleString()} characters`}
        </Button>
      )}
    </div>
  );
}

export const PathList = ({ paths }: { paths: readonly string[] }) => (
  <PagedList items={paths} getKey={(path) => path} pageSize={PATHS_PER_PAGE}>
    {(path) => (
      <a href={buildCodeHash(path)}>
        <code>{path}</code>
      </a>
    )}
  </PagedList>
);

/** `hasLink` is false for a run of another work tree, whose id means another run here. */
export function ReceiptLine({ receipt, hasLink }: { receipt: Extract<Entry, { kind: 'receipt' }>; hasLink: boolean }) {
  const command = <code>{receipt.command}</code>;
  return (
    <div>
      <Tag>{receipt.passed ? 'pass' : 'fail'}</Tag>{' '}
      {hasLink ? <a href={buildRouteHash('receipts', receipt.id)}>{command}</a> : command}
    </div>
  );
}

function describeEntry(entry: Entry, hasReceiptLinks: boolean) {
  switch (entry.kind) {
    case 'turn':
      return { label: entry.speaker === 'user' ? 'Asked' : 'Agent', body: <ExpandableText text={entry.text} /> };
    case 'context':
      return {
        label: 'ctxos added',
        body: (
          <>
            <small>{HOOK_DESCRIPTIONS[entry.hook] ?? entry.hook}</small>
            <ExpandableText text={entry.text} isCode />
          </>
        ),
      };
    case 'nomination':
      return {
        label: 'Nominated',
        body: (
          <>
            {entry.text} <Tag>{entry.status}</Tag>
          </>
        ),
      };
    case 'files':
      return { label: 'Changed', body: <PathList paths={entry.paths} /> };
    case 'receipt':
      return { label: 'Ran', body: <ReceiptLine receipt={entry} hasLink={hasReceiptLinks} /> };
  }
}

interface TimelineEntryProps {
  entry: Entry;
  isCited: boolean;
  hasReceiptLinks: boolean;
}

export function TimelineEntry({ entry, isCited, hasReceiptLinks }: TimelineEntryProps) {
  const { label, body } = describeEntry(entry, hasReceiptLinks);
  return (
    <div class={`timeline-entry ${entry.kind === 'turn' ? entry.speaker : entry.kind}`} aria-current={isCited}>
      <div>
        <strong>{label}</strong>
        {entry.time && <small>{new Date(entry.time).toLocaleTimeString(undefined, { timeStyle: 'short' })}</small>}
      </div>
      <div>{body}</div>
    </div>
  );
}
