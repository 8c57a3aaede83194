import { expect, onTestFinished, test, vi } from 'vitest';
import { createProject } from '../../../test/support/project.ts';
import { getHostedProcess, readProcessLog, startProcess, stopProcess } from './process-manager.ts';
import { waitUntilReady } from './readiness.ts';

vi.mock('./process-manager.ts', { spy: true });

const SERVER_SCRIPT = `
require('net').createServer().listen(0, '127.0.0.1', function () { console.log('up ' + this.address().port); });`;

function blockUntil(condition) {
  for (let attempt = 0; attempt < 1200 && !condition(); attempt++)
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
}

test('a server that starts listening in the middle of a poll is reported with its port', async () => {
  const project = createProject({ 'server.js': SERVER_SCRIPT });
  const { base } = project;
  const command = 'until [ -e go ]; do sleep 0.05; done; node server.js';
  await startProcess(base, { command, name: 'web' }, { path: '', absolute: project.root });
  onTestFinished(() => stopProcess(base, 'web'));
  // The server starts immediately after the first poll has listed its ports.
  vi.mocked(getHostedProcess).mockImplementationOnce(() => {
    const hostedProcess = getHostedProcess(base, 'web');
    project.write({ go: '' });
    blockUntil(() => readProcessLog(base, 'web').length > 0);
    return hostedProcess;
  });
  const { hostedProcess, readyLine } = await waitUntilReady(project.context(), 'web', { ready: '^up' });
  expect(hostedProcess.ports).toEqual([Number(readyLine.slice('up '.length))]);
});
