import './bases.css';
import { useState } from 'preact/hooks';
import type { OperationData } from '../../src/operations/types.ts';
import { getSelectedRoot } from '../api.ts';
import { Button } from '../components/button.tsx';
import { ConfirmButton } from '../components/confirm-button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { ActionForm, Checkbox, type FormValues } from '../components/form.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { SplitView } from '../components/split-view.tsx';
import { Tag } from '../components/tag.tsx';
import { formatDateTime } from '../format.ts';
import { buildRouteHash, openBase, resetView, runAction, useQuery, useRoute, useStableSelection } from '../state.ts';
import { BaseState } from './base-state.tsx';

type Base = OperationData<'bases'>[number];

const STATUS_DESCRIPTIONS = {
  missing: 'Its directory no longer exists, so it cannot be opened.',
  off: 'ctxos is off here, so it cannot be opened.',
  'no store': 'Nothing is stored here yet.',
};

function getFreshnessLabel(base: Base): string {
  if (base.status !== 'active') return base.status;
  return base.stale ? 'stale' : base.lastOffload ? 'fresh' : 'no state';
}

function RemoveBaseDialog({ base: { root, status }, onClose }: { base: Base; onClose(): void }) {
  async function removeBase({ shouldPurge }: FormValues) {
    const reply = await runAction(
      'bases.remove',
      { base: root, purge: Boolean(shouldPurge), yes: true },
      'Base removed.',
    );
    if (reply && root === getSelectedRoot()) openBase(undefined, 'bases');
    else if (reply) resetView('bases');
    return reply;
  }
  return (
    <Dialog title="Remove base" onClose={onClose}>
      <ActionForm layout="stack" variant="danger" submitLabel="Remove base" onSubmit={removeBase} onCancel={onClose}>
        <p>
          This removes <code>{root}</code> from your bases, and changes no file in it.{' '}
          {status === 'off'
            ? 'ctxos stays off there.'
            : status !== 'missing' && 'It returns when an agent works there.'}
        </p>
        <Checkbox
          name="shouldPurge"
          label="Also delete its tasks, imports, audit trail and store backup. This cannot be undone."
        />
      </ActionForm>
    </Dialog>
  );
}

function UntrustedFiles() {
  const files = useQuery('status', {}).data?.foreignFiles ?? [];
  if (files.length === 0) return null;
  return (
    <div class="card row actions">
      <span class="grow">
        Agents get {files.join(', ')} as untrusted text, which was not written through ctxos on this machine.
      </span>
      <ConfirmButton
        label="Trust"
        confirmLabel="Trust these files"
        onConfirm={() => runAction('bases.trust', {}, 'Trusted.')}
      >
        Agents will follow their current contents as your own words. Read them first.
      </ConfirmButton>
    </div>
  );
}

function BasePage({ base, isOpen }: { base: Base; isOpen: boolean }) {
  const { name, root, status } = base;
  const { lastOffload, references = [] } = status === 'active' ? base : {};
  const [isRemoving, setRemoving] = useState(false);
  const isAvailable = status === 'active' || status === 'no store';
  return (
    <>
      <header class="row">
        <h1>{name}</h1>
        <Tag>{getFreshnessLabel(base)}</Tag>
        {isAvailable && !isOpen && (
          <Button variant="primary" onClick={() => openBase(root)}>
            Open
          </Button>
        )}
        {isAvailable && (
          <ConfirmButton
            label="Turn off"
            confirmLabel="Turn ctxos off"
            onConfirm={() => runAction('off', { folder: root }, 'Turned off.')}
          >
            Agents get no context in <code>{root}</code> and its subdirectories, and their chats there are not captured.
            No data is deleted.
          </ConfirmButton>
        )}
        {status === 'off' && <Button onClick={() => runAction('on', { folder: root })}>Turn on</Button>}
        {!(isAvailable && isOpen) && <Button onClick={() => setRemoving(true)}>Remove</Button>}
      </header>
      <p class="muted base-path">
        {root}
        {lastOffload && ` · last offload ${formatDateTime(lastOffload)}`}
      </p>
      {references.length > 0 && <p class="muted base-path">Refers to {references.join(', ')}</p>}
      {status !== 'active' && <p>{STATUS_DESCRIPTIONS[status]}</p>}
      {isAvailable && isOpen && <UntrustedFiles />}
      {isRemoving && <RemoveBaseDialog base={base} onClose={() => setRemoving(false)} />}
      {/* Reading a base registers it, so its queries must stop before it is removed. */}
      {isAvailable && !isRemoving && <BaseState root={root} />}
    </>
  );
}

export function BasesView() {
  const [, routeRoot] = useRoute();
  const query = useQuery('bases', {}, { refetchIntervalMs: 10_000 });
  const status = useQuery('status', {});
  const bases = (query.data ?? []).filter((base) => base.status === 'active' || base.registered);
  const openRoot = status.data?.base ?? getSelectedRoot();
  const defaultBase =
    bases.find((base) => base.root === openRoot) ?? (status.data || status.error ? bases[0] : undefined);
  const selectedRoot = useStableSelection(routeRoot, defaultBase?.root);
  const selectedBase = bases.find((base) => base.root === selectedRoot) ?? defaultBase;
  const items = bases.map((base) => ({
    href: buildRouteHash('bases', base.root),
    title: base.name,
    note: `${getFreshnessLabel(base)}${base.root === openRoot ? ' · open' : ''}`,
  }));
  return (
    <QueryResult query={query}>
      {() => (
        <SplitView items={items} selectedHref={buildRouteHash('bases', selectedBase?.root ?? '')}>
          {selectedBase && <BasePage base={selectedBase} isOpen={selectedBase.root === openRoot} />}
          {bases.length === 0 && (
            <EmptyState title="No bases yet">
              <p>A project becomes a base when you or an agent first save something in it.</p>
            </EmptyState>
          )}
        </SplitView>
      )}
    </QueryResult>
  );
}
