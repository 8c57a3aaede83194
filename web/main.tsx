import './app.css';
import { render } from 'preact';
import { useEffect } from 'preact/hooks';
import { callAction, getSelectedRoot, signIn } from './api.ts';
import { ErrorBoundary } from './components/error-boundary.tsx';
import { Notice } from './components/notice.tsx';
import { FormOptionsContext } from './form-options.ts';
import { suppressRepeatedActivation } from './repeated-activation.ts';
import './shell.css';
import { Processes } from './processes.tsx';
import { SearchBox } from './search/search-box.tsx';
import {
  buildRouteHash,
  checkForChanges,
  connectionError,
  openBase,
  pollForChanges,
  useQuery,
  useRoute,
  viewKey,
} from './state.ts';
import { applyTheme, getSavedTheme } from './theme.ts';
import { BasesView } from './views/bases.tsx';
import { ChangesView } from './views/changes.tsx';
import { ChatsView } from './views/chats.tsx';
import { CodeView } from './views/code.tsx';
import { HubIndicator } from './views/hub.tsx';
import { KnowledgeView } from './views/knowledge.tsx';
import { MapView } from './views/map.tsx';
import { MemoryView } from './views/memory.tsx';
import { PlansView } from './views/plans.tsx';
import { ReceiptsView } from './views/receipts.tsx';
import { SettingsView } from './views/settings.tsx';

const VIEWS = {
  Map: MapView,
  Code: CodeView,
  Plans: PlansView,
  Changes: ChangesView,
  Receipts: ReceiptsView,
  Chats: ChatsView,
  Knowledge: KnowledgeView,
  Memory: MemoryView,
  Bases: BasesView,
  Settings: SettingsView,
};

const getShortcutKey = (viewIndex: number) => `${(viewIndex + 1) % 10}`;

function handleShortcut(event: KeyboardEvent) {
  if (
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    (event.target as Element).closest('input,textarea,select,dialog')
  )
    return;
  const view = Object.keys(VIEWS).find((_, index) => getShortcutKey(index) === event.key);
  if (view) location.assign(buildRouteHash(view.toLowerCase()));
  if (event.key === 'Escape' && location.hash.startsWith('#/map/')) location.assign(buildRouteHash('map'));
  if (event.key !== '/') return;
  event.preventDefault();
  document.querySelector<HTMLElement>('input[type=search]')?.focus();
}

function Shell() {
  const [name = 'map'] = useRoute();
  const [title, View] = Object.entries(VIEWS).find(([key]) => key.toLowerCase() === name) ?? ['Map', MapView];
  const status = useQuery('status', {}).data;
  const [base, hub, task] = [status?.base, status?.hub, status?.task];
  const [projectName, errorMessage] = [base?.split(/[\\/]/).at(-1) ?? '', connectionError.useValue()];
  useEffect(() => {
    document.title = `${title} · ${projectName} · ctxos`;
  }, [title, projectName]);
  return (
    <FormOptionsContext.Provider value={useQuery('screen.options', {})}>
      <div class="sidebar">
        <a class="brand" href={buildRouteHash('bases')} title={base}>
          <img src="/icon.svg" alt="ctxos" width={26} height={26} />
          {projectName}
        </a>
        <nav aria-label="Views">
          {Object.keys(VIEWS).map((view, index) => (
            <a key={view} href={buildRouteHash(view.toLowerCase())} aria-current={view === title}>
              {view}
              <kbd aria-hidden>{getShortcutKey(index)}</kbd>
            </a>
          ))}
        </nav>
        {task?.intent && !task.shipped && (
          <section class="task">
            <h3>Agent's task</h3>
            <small>{task.intent}</small>
          </section>
        )}
        {hub?.mode === 'shared' && <HubIndicator hub={hub} />}
        <ErrorBoundary>
          <Processes />
        </ErrorBoundary>
      </div>
      <div class="content">
        {errorMessage && (
          <p class="banner error" role="alert">
            {errorMessage}
          </p>
        )}
        <SearchBox />
        <main tabIndex={-1}>
          <ErrorBoundary key={`${title} ${viewKey.useValue()}`}>
            <View />
          </ErrorBoundary>
        </main>
        <Notice />
      </div>
    </FormOptionsContext.Provider>
  );
}

/** Remounts the shell when another base is opened, so that no query keeps a result of the previous one. */
function App() {
  viewKey.useValue();
  return <Shell key={getSelectedRoot()} />;
}

/** Selects the most recently offloaded base if the current one is missing, off or no project, as under the desktop launcher. */
async function selectInitialBase(): Promise<void> {
  const status = await callAction('status', {}).catch(() => undefined);
  if (status?.data.off === false && (getSelectedRoot() || status.data.isProject)) return;
  const bases = (await callAction('bases', {})).data.filter((base) => base.status === 'active');
  const [latest] = bases.sort((a, b) => Date.parse(b.lastOffload ?? '0') - Date.parse(a.lastOffload ?? '0'));
  const isUnavailable = status?.data.off !== false;
  if (latest?.root !== getSelectedRoot() && (latest || isUnavailable))
    openBase(latest?.root, isUnavailable ? 'bases' : 'map');
  else if (isUnavailable) location.assign(buildRouteHash('bases'));
}

applyTheme(getSavedTheme());
suppressRepeatedActivation();
addEventListener('keydown', handleShortcut);
// An error here also fails the request of `checkForChanges`, which displays it.
await signIn()
  .then(selectInitialBase)
  .catch(() => {});
await checkForChanges();
render(<App />, document.body);
void pollForChanges();
