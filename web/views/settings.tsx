import { useEffect, useState } from 'preact/hooks';
import type { OperationData, OperationInput } from '../../src/operations/types.ts';
import { callAction } from '../api.ts';
import { ActionGroup, Button } from '../components/button.tsx';
import { PagedList } from '../components/paged-list.tsx';
import { QueryResult } from '../components/query-result.tsx';
import { Tag } from '../components/tag.tsx';
import { notice, runAction, useQuery } from '../state.ts';
import { applyTheme, getSavedTheme } from '../theme.ts';
import { HubSettings } from './hub.tsx';

function Editors({ editors }: { editors: OperationData<'editors'> }) {
  async function installEditors(names: OperationInput<'install'>['host']) {
    const reply = await runAction('install', { host: names, yes: true }, '');
    if (reply?.failed === false)
      notice.set({ text: ['Set up.', ...reply.data.editors.flatMap(({ afterwards }) => afterwards ?? [])].join('\n') });
  }
  const installedEditors = editors.filter((editor) => editor.installed);
  // The order does not depend on `installed`, so that no row moves when it is set up.
  const sortedEditors = editors.toSorted((a, b) => Number(b.detected) - Number(a.detected));
  return (
    <>
      <header class="row">
        <h2>Editors</h2>
        {installedEditors.length > 0 && (
          <Button onClick={() => installEditors(installedEditors.map(({ name }) => name))}>Sync all</Button>
        )}
      </header>
      <p class="muted">
        Install adds the MCP entry, the hooks and one skill. It backs up each file, and approves no command for you.
        While capture is on, the hooks also keep your chats, so that later ones can resume them.
      </p>
      {!editors.some(({ detected }) => detected) && <p>No editor was found on this machine.</p>}
      {sortedEditors.map(({ name, title, detected, installed, current }) => (
        <article class="card row actions" key={name} aria-label={title}>
          <strong class="grow">{title}</strong>
          <Tag>{installed ? (current ? 'set up' : 'outdated') : detected ? 'found' : 'not found'}</Tag>
          {!(installed && current) && (
            <Button variant={detected ? 'primary' : undefined} onClick={() => installEditors([name])}>
              {installed ? 'Sync' : 'Install'}
            </Button>
          )}
          {installed && (
            <Button
              onClick={() => runAction('uninstall', { host: [name], yes: true }, 'Removed. Your data is unchanged.')}
            >
              Remove
            </Button>
          )}
        </article>
      ))}
    </>
  );
}

/** Disabled directories that are not listed as bases: those that contain bases, and bases that were removed. */
function DisabledDirectories() {
  const directories = (useQuery('bases', {}).data ?? []).filter((base) => base.status === 'off' && !base.registered);
  return (
    <>
      {directories.length > 0 && <h2>Directories where ctxos is off</h2>}
      <PagedList items={directories} getKey={({ root }) => root} pageSize={10}>
        {({ root }) => (
          <div class="card row actions">
            <code class="grow">{root}</code>
            <Button onClick={() => runAction('on', { folder: root })}>Turn on</Button>
          </div>
        )}
      </PagedList>
    </>
  );
}

/** `chat.capture` is a write operation, so it is read once instead of through a live query. */
function CaptureSetting() {
  const [isEnabled, setEnabled] = useState<boolean>();
  useEffect(() => {
    callAction('chat.capture', {}).then(
      ({ data }) => setEnabled(data.isEnabled),
      () => {},
    );
  }, []);
  async function toggleCapture() {
    const reply = await runAction('chat.capture', { state: isEnabled ? 'off' : 'on' }, '');
    if (reply) setEnabled(reply.data.isEnabled);
  }
  if (isEnabled === undefined) return null;
  return (
    <p class="row">
      <span class="grow">
        {isEnabled ? 'Chats are captured on this machine, with secrets masked.' : 'Chats are not captured.'}
      </span>
      <Button onClick={toggleCapture}>{isEnabled ? 'Stop capturing' : 'Capture chats'}</Button>
    </p>
  );
}

export const SettingsView = () => (
  <section class="page">
    <h1>Settings</h1>
    <h2>Team hub</h2>
    <HubSettings />
    <QueryResult query={useQuery('editors', {})}>
      {(editors) => (
        <ActionGroup>
          <Editors editors={editors} />
        </ActionGroup>
      )}
    </QueryResult>
    <CaptureSetting />
    <DisabledDirectories />
    <h2>App</h2>
    <p class="row">
      <label class="row grow">
        Theme
        <select onChange={({ currentTarget }) => applyTheme(currentTarget.value)}>
          {['system', 'light', 'dark'].map((theme) => (
            <option key={theme} selected={theme === getSavedTheme()}>
              {theme}
            </option>
          ))}
        </select>
      </label>
      <Button onClick={() => runAction('launcher', {})}>Add to the system's programs</Button>
    </p>
  </section>
);
