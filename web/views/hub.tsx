import type { OperationData } from '../../src/operations/types.ts';
import { ActionGroup, Button } from '../components/button.tsx';
import { DialogButton } from '../components/dialog.tsx';
import { ActionForm, Field } from '../components/form.tsx';
import { PagedList } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { Tag } from '../components/tag.tsx';
import { formatDateTime } from '../format.ts';
import { removeCliHints } from '../messages.ts';
import { buildRouteHash, runAction, useQuery } from '../state.ts';
import { SyncConflictCard } from './sync-conflict.tsx';

type Hub = Extract<OperationData<'sync.status'>, { url: string }>;

const HEALTH_CHECK_INTERVAL_MS = 5000;
const HEALTH_LABELS = {
  local: 'local',
  online: 'online',
  unreachable: 'hub not responding',
  unauthorized: 'token revoked',
  failed: 'sync failed',
};

/** The hub's state now. A sync that failed while the hub responds is `failed`. */
function useHubHealth({ failure }: Pick<Hub, 'failure'>) {
  const { data } = useQuery(
    'screen.hub-health',
    {},
    { refetchIntervalMs: HEALTH_CHECK_INTERVAL_MS, isBackground: true },
  );
  const { state, message } =
    data?.state === 'online' && failure ? { state: 'failed' as const, message: failure } : (data ?? {});
  return { label: state ? HEALTH_LABELS[state] : 'checking', message };
}

export function HubIndicator({ hub }: { hub: Pick<Hub, 'failure' | 'pending' | 'conflicts'> }) {
  const { label } = useHubHealth(hub);
  return (
    <section aria-label="Hub">
      <h3>Hub</h3>
      <a href={buildRouteHash('settings')}>
        <Tag>{label}</Tag>
        <br />
        <small>
          {hub.pending} pending{hub.conflicts ? `, ${hub.conflicts} in conflict` : ''}
        </small>
      </a>
    </section>
  );
}

const JoinHubButton = ({ hub }: { hub?: Hub }) => (
  <DialogButton label={hub ? 'Change hub or token' : 'Join a hub'} variant={hub ? undefined : 'primary'}>
    {(closeDialog) => (
      <ActionForm
        layout="stack"
        submitLabel="Join"
        onSubmit={({ url = '', project = '', token = '' }) =>
          runAction('screen.hub-connect', { url, project, token }, 'Connected and synced.')
        }
        onSuccess={closeDialog}
        onCancel={closeDialog}
      >
        <p class="muted">
          Joining shares this base's approved memories, documents, map, plans and state with the team.
        </p>
        <Field
          name="url"
          label="Hub URL"
          initialValue={hub?.url}
          hint="For example https://hub.example.com"
          isRequired
        />
        <Field name="project" label="Project" initialValue={hub?.project} isRequired />
        <Field name="token" label="Token" type="password" hint="The hub's admin creates it." isRequired />
      </ActionForm>
    )}
  </DialogButton>
);

function HubConnection({ hub }: { hub: Hub }) {
  const { mode, url, project, user, role, pending, syncedAt } = hub;
  const { label, message } = useHubHealth(hub);
  return (
    <section class="card" aria-label="Connection">
      <p class="row">
        <Tag>{label}</Tag>
        <strong>{project}</strong> at {url}
        {user && ` as ${user} (${role})`}
      </p>
      {message && (
        <p class="error" role="alert">
          {removeCliHints(message)}
        </p>
      )}
      <footer class="row">
        <small class="grow">
          {pending} pending{syncedAt && ` · synced ${formatDateTime(syncedAt)}`}
        </small>
        {mode === 'shared' && <Button onClick={() => runAction('sync', {})}>Sync now</Button>}
        <Button onClick={() => runAction(mode === 'shared' ? 'hub.disconnect' : 'hub.connect', {})}>
          {mode === 'shared' ? 'Work locally' : 'Connect'}
        </Button>
        <JoinHubButton hub={hub} />
      </footer>
    </section>
  );
}

export const HubSettings = () => (
  <>
    <QueryResult query={useQuery('sync.status', {})}>
      {(hub) =>
        'url' in hub ? (
          <ActionGroup>
            <HubConnection hub={hub} />
          </ActionGroup>
        ) : (
          <div class="row">
            <span class="muted grow">This base is not shared with a team.</span>
            <JoinHubButton />
          </div>
        )
      }
    </QueryResult>
    <QueryResult query={useQuery('sync.conflicts', {})}>
      {(conflicts) => (
        <>
          {conflicts.length > 0 && <h2>Conflicts</h2>}
          <PagedList items={conflicts} getKey={({ id }) => id} pageSize={5}>
            {(conflict) => <SyncConflictCard conflict={conflict} />}
          </PagedList>
        </>
      )}
    </QueryResult>
  </>
);
