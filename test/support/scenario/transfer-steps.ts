import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import { CLI_CALLER, CLI_PATH, createProject, createTempDirectory } from '../project.ts';
import { CHAT, createPath } from './inputs.ts';

export async function runTransferSteps({ project, step, createStepRunner }) {
  const path = createProject(
    {
      'chat.jsonl': CHAT.map((turn) => JSON.stringify(turn)).join('\n'),
      'AGENTS.md': '- Always deploy from the main branch.\n',
      'broken.json': '{',
      'truncated.jsonl': `${JSON.stringify(CHAT[0])}\n{"conversation":`,
    },
    { git: false },
  ).root;
  await step('import (dry run)', { path, scope: 'base', dryRun: true });
  const { id } = await step('import', { path, scope: 'base' });
  const { hits } = await step('recall (turn)', { query: 'warehouse closes' });
  const { done } = await step('import.distil', { scope: 'base' });
  const facts = [{ text: 'The warehouse closes at six on Fridays', type: 'domain', cites: [hits[0].citation] }];
  await step('import.distil (last batch)', { scope: 'base', done, facts });
  await step('import.list');

  await project.call('remember', { text: 'The landlord is paid in advance', sensitivity: 'sensitive' }, CLI_CALLER);
  const file = createPath('bundle.zip');
  await step('export (dry run)', { file, dryRun: true });
  await step('export', { file, pending: true, chats: true });
  await step('export (terms)', { file: createPath('terms.zip'), retainUntil: '2999-01-01' });
  await step('export (text)', { to: 'text' });
  await step('export (rule file)', { to: 'cursor' });
  await step('bundle.inspect', { file, all: true });
  await step('migrate (preview)', { to: 'team', out: createPath('team.zip') });
  await step('migrate (bundle)', { to: 'team', out: createPath('team.zip'), yes: true });
  await step('migrate (base)', { to: 'personal', into: createProject().root, yes: true });
  project.write({ 'HOURS.md': `${CHAT[0].text}\n` });
  await project.call('remember', { journal: CHAT[0].text }, CLI_CALLER);
  project.git('add', '--force', '.agent-context/JOURNAL.md');
  project.commit();
  await step('memory.forget (text)', { text: 'warehouse closes at six on Fridays', yes: true });
  await step('import.undo', { id });
  await step('audit', { out: createPath('report.md') });
  await step('audit (fix)', { fix: true });

  const other = createProject();
  const otherStep = createStepRunner(other);
  await otherStep('status (no store)');
  await otherStep('explore (empty brief)');
  await otherStep('import (bundle)', { path: file });
  await other.call('remember', { journal: 'Written before git clean' }, CLI_CALLER);
  other.git('clean', '-fdx');
  await other.call('remember', { journal: 'Written after git clean' }, CLI_CALLER);
  await otherStep('store.restore');
  other.git('clean', '-fdx');
  await otherStep('store.discard', { yes: true });
  await step('bases.remove', { base: other.root, purge: true, yes: true });
}

export async function runHubSteps({ step, createStepRunner, record }) {
  const database = createPath('hub.db');
  const server = spawn(process.execPath, [CLI_PATH, 'hub', 'serve', '--port', '0', '--database', database, '--json'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => server.kill());
  const data = JSON.parse((await once(server.stdout, 'data'))[0]);
  record('hub.serve', { text: data.url, data });

  const hubProject = { project: 'shop', database };
  await step('hub.worker', { folder: createTempDirectory() });
  await step('hub.token (sql)', { project: 'shop', role: 'reader', user: 'reader', sql: createPath('token.sql') });
  const { token } = await step('hub.token', { ...hubProject, role: 'admin', user: 'admin' });
  vi.stubEnv('CTXOS_HUB_TOKEN', token);

  const [first, second] = [createProject(), createProject()];
  const [firstStep, secondStep] = [first, second].map(createStepRunner);
  const connection = { url: data.url, project: 'shop' };
  await firstStep('sync.status (local)');
  await first.call('remember', { state: { threads: 'Original' } }, CLI_CALLER);
  await firstStep('hub.connect', connection);
  await second.call('hub.connect', connection, CLI_CALLER);
  await first.call('remember', { state: { threads: 'First' } }, CLI_CALLER);
  await second.call('remember', { state: { threads: 'Second' } }, CLI_CALLER);
  await firstStep('screen.hub-connect', { ...connection, token });
  await firstStep('screen.hub-health');
  await firstStep('sync');
  await second.call('sync', {}, CLI_CALLER);
  await secondStep('sync.status');
  await secondStep('status (shared)');
  const [conflict] = await secondStep('sync.conflicts');
  await secondStep('sync.settle', { id: conflict.id, keep: 'other' });

  await firstStep('hub.token (connected)', { role: 'writer', user: 'writer' });
  await firstStep('hub.revoke', { which: 'writer' });
  await firstStep('hub.tokens (connected)');
  await step('hub.tokens', hubProject);
  await firstStep('hub.audit');
  const { code } = await firstStep('hub.link');
  await firstStep('sync.status (linked)');
  vi.stubEnv('CTXOS_JOIN_CODE', code);
  await firstStep('hub.join', { url: data.url });
  await firstStep('hub.unlink', { erase: true });
  const bundleFile = createPath('everything.zip');
  await firstStep('export (all)', { file: bundleFile, all: true });
  await firstStep('bundle.merge', { file: bundleFile });
  await firstStep('hub.disconnect');
  await firstStep('hub.connect (agent)', {}, {});
}

export async function runEditorSteps({ step }) {
  createProject(
    { '.cursor/mcp.json': '{"mcpServers":{}}\n', '.gemini/settings.json': '{' },
    { git: false, root: process.env.HOME },
  );
  // An empty PATH hides the editors that are installed on the test machine.
  vi.stubEnv('PATH', createTempDirectory());
  await step('install (dry run)', { dryRun: true });
  await step('install', { yes: true });
  await step('editors');
  await step('doctor');
  await step('launcher');
  await step('launcher (remove)', { remove: true });
  await step('uninstall (dry run)', { dryRun: true });
  await step('uninstall', { yes: true });
}
