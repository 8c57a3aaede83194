import './memory-card.css';
import type { OperationData, OperationInput } from '../../src/operations/types.ts';
import { ActionGroup, Button } from '../components/button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { EditForm } from '../components/edit-form.tsx';
import { ActionForm, Field, splitLines } from '../components/form.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { Tag } from '../components/tag.tsx';
import { useFormOptions } from '../form-options.ts';
import { formatDateTime } from '../format.ts';
import { buildSymbolHash } from '../links.ts';
import { runAction, useRemovableQuery } from '../state.ts';

type MemoryRow = OperationData<'screen.memories'>['memories'][number];
type Memory = MemoryRow['conflicts'][number];

const SUCCESS_MESSAGES = {
  approve: 'Approved.',
  reject: 'Rejected.',
  confirm: 'Confirmed as still true.',
  pin: 'Pinned: every brief starts with it.',
  unpin: 'Unpinned.',
  delete: 'Deleted. You can restore it from Deleted.',
  restore: 'Restored.',
};

const GLOB_CHARACTERS = /[*?{]/;

const formatAnchor = ({ path, symbol }: Memory['anchors'][number]) => (symbol ? `${path}#${symbol}` : path);

export function ForgetForm({ selector, onClose }: { selector: OperationInput<'memory.forget'>; onClose(): void }) {
  const { query, runRemoval } = useRemovableQuery('memory.forget', selector);
  const eraseMemories = async () => (await runAction('memory.forget', { ...selector, yes: true }))?.failed === false;
  return (
    <QueryResult query={query}>
      {(_, preview) => (
        <ActionForm
          layout="stack"
          variant="danger"
          submitLabel="Erase every copy"
          onSubmit={() => runRemoval(eraseMemories)}
          onSuccess={onClose}
          onCancel={onClose}
        >
          <pre class="plain-text">{preview}</pre>
        </ActionForm>
      )}
    </QueryResult>
  );
}

function MemoryEditor({ memory, onClose }: { memory: Memory; onClose(): void }) {
  const { id, version, text, type, sensitivity } = memory;
  const values = { text, type, sensitivity, anchors: memory.anchors.map(formatAnchor).join('\n') };
  return (
    <QueryResult query={useFormOptions()}>
      {({ memoryTypes, sensitivities }) => (
        <EditForm
          values={values}
          onSave={({ anchors, ...changes }) =>
            runAction('memory.edit', { id, ...changes, about: splitLines(anchors), ifVersion: version }, 'Saved.')
          }
          onClose={onClose}
        >
          <Field name="text" label="Text" initialValue={text} rows={5} isRequired />
          <div class="field-row">
            <Field name="type" label="Type" initialValue={type} options={[...new Set([...memoryTypes, type])]} />
            <Field name="sensitivity" label="Sensitivity" initialValue={sensitivity} options={sensitivities} />
          </div>
          <Field
            name="anchors"
            label="Anchors"
            initialValue={values.anchors}
            rows={2}
            hint="The code that it is about, one a line: src/cart.ts#total"
          />
        </EditForm>
      )}
    </QueryResult>
  );
}

const Provenance = ({ memory: { author, updated, sources } }: { memory: Memory }) => (
  <p class="provenance">
    <small>
      By {author} · {formatDateTime(updated)}
      {sources.length > 0 && ` · Source: ${sources.join(', ')}`}
    </small>
  </p>
);

function ConflictResolver({ sides, onClose }: { sides: readonly [Memory, Memory]; onClose(): void }) {
  const sortedSides = sides.toSorted((a, b) => Date.parse(a.updated) - Date.parse(b.updated));
  const ids = sortedSides.map(({ id }) => id);
  const closeOnSuccess = (reply: unknown) => reply && onClose();
  return (
    <ActionGroup>
      <div class="side-by-side">
        {sortedSides.map((side, index) => (
          <section class="card conflict-side" key={side.id}>
            <h3>{index === 0 ? 'Older' : 'Newer'}</h3>
            <p class="plain-text grow">{side.text}</p>
            <Provenance memory={side} />
            <Button
              onClick={() =>
                runAction(
                  'memory.delete',
                  { id: ids.filter((id) => id !== side.id) },
                  'Resolved. The other memory is in Deleted.',
                ).then(closeOnSuccess)
              }
            >
              {index === 0 ? 'Keep the older' : 'Keep the newer'}
            </Button>
          </section>
        ))}
      </div>
      <Button onClick={() => runAction('memory.confirm', { id: ids }, 'Resolved: both are kept.').then(closeOnSuccess)}>
        Both are true
      </Button>
    </ActionGroup>
  );
}

function MemoryActions({ memory }: { memory: MemoryRow }) {
  const { id, status, labels, isAwaitingReview } = memory;
  const renderButton = (label: string, verb: keyof typeof SUCCESS_MESSAGES) => (
    <Button
      variant={verb === 'approve' ? 'primary' : undefined}
      onClick={() => runAction(`memory.${verb}`, { id: [id] }, SUCCESS_MESSAGES[verb])}
    >
      {label}
    </Button>
  );
  const isLive = status === 'active' || status === 'pending';
  return (
    <div class="actions">
      {(isAwaitingReview || status === 'rejected') && renderButton('Approve', 'approve')}
      {isAwaitingReview && renderButton('Reject', 'reject')}
      {(status === 'expired' || (isLive && labels.includes('re-verify'))) && renderButton('Still true', 'confirm')}
      {(status === 'deleted' || status === 'superseded') && renderButton('Restore', 'restore')}
      {isLive && (labels.includes('pinned') ? renderButton('Unpin', 'unpin') : renderButton('Pin', 'pin'))}
      <DialogButton label="Edit" title="Edit memory">
        {(closeDialog) => <MemoryEditor memory={memory} onClose={closeDialog} />}
      </DialogButton>
      {status !== 'deleted' && status !== 'pending' && renderButton('Delete', 'delete')}
      <DialogButton label="Forget" title="Forget permanently">
        {(closeDialog) => <ForgetForm selector={{ id: [id] }} onClose={closeDialog} />}
      </DialogButton>
    </div>
  );
}

export function MemoryCard({ memory }: { memory: MemoryRow }) {
  const { id, type, text, anchors, labels, supersedes, conflicts } = memory;
  return (
    <article class="card" aria-label={id}>
      <p class="plain-text">{text}</p>
      {supersedes.map((predecessor) => (
        <p class="related-memory" key={predecessor.id}>
          <small>Supersedes</small> {predecessor.text ?? `${predecessor.id}, which no longer exists`}
        </p>
      ))}
      {conflicts.map((other) => (
        <div class="related-memory row actions" key={other.id}>
          <span class="grow">
            <small class="warning">May conflict with</small> {other.text}
          </span>
          <DialogButton label="Resolve" title="Resolve conflict">
            {(closeDialog) => <ConflictResolver sides={[memory, other]} onClose={closeDialog} />}
          </DialogButton>
        </div>
      ))}
      <Provenance memory={memory} />
      <footer class="row">
        <div class="row memory-tags">
          {[type, ...labels.filter((label) => !label.startsWith('may conflict'))].map((tag) => (
            <Tag key={tag}>{tag}</Tag>
          ))}
          {anchors.map((anchor) =>
            anchor.state === 'gone' ? (
              <code key={formatAnchor(anchor)}>{formatAnchor(anchor)} (gone)</code>
            ) : GLOB_CHARACTERS.test(anchor.path) ? (
              <code key={anchor.path}>{anchor.path}</code>
            ) : (
              <a key={formatAnchor(anchor)} href={buildSymbolHash(anchor.path, anchor.symbol)}>
                <code>{formatAnchor(anchor)}</code>
              </a>
            ),
          )}
        </div>
        <ActionGroup>
          <MemoryActions memory={memory} />
        </ActionGroup>
      </footer>
    </article>
  );
}
