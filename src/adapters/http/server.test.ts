import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { delimiter, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { serveApp } from '../../../test/support/browser.ts';
import { createProject, createTempDirectory } from '../../../test/support/project.ts';
import { createPlatformShortcut } from '../../editors/shortcut.ts';

function post(address, route, { body = {}, ...headers } = {}) {
  const url = new URL(address);
  const authorization = `Bearer ${url.searchParams.get('token')}`;
  return new Promise((resolve) => {
    request(new URL(route, url), { method: 'POST', headers: { authorization, ...headers } }, async (response) =>
      resolve({ status: response.statusCode, ...JSON.parse(Buffer.concat(await response.toArray())) }),
    ).end(JSON.stringify(body));
  });
}

test('the API rejects a wrong token, host or origin', async () => {
  const project = createProject({ 'a.ts': 'export const a = 1;\n', '.env': 'DB_PASSWORD=dummy-pw-4242\n' });
  const url = await serveApp(project.root);
  const statusOf = async (route, options) => (await post(url, route, options)).status;
  expect((await post(url, '/api/status')).data.base).toBe(project.root);
  expect(await statusOf('/api/status', { authorization: '' })).toBe(401);
  expect(await statusOf('/api/status', { authorization: 'Bearer other' })).toBe(401);
  expect(await statusOf('/api/status', { host: 'shop.example' })).toBe(403);
  expect(await statusOf('/api/status', { origin: 'https://shop.example' })).toBe(403);
  expect(await statusOf('/api/status', { body: [] })).toBe(400);
  const buildUploadRoute = (path) => `/api/import/upload?arguments=${encodeURIComponent(JSON.stringify({ path }))}`;
  expect(await statusOf(buildUploadRoute('a.md'), { authorization: '' })).toBe(401);
  expect(await statusOf(buildUploadRoute('a.md'), { 'content-length': 2 ** 31 + 1, connection: 'close' })).toBe(413);
  expect((await post(url, buildUploadRoute('../a.md'))).error.code).toBe('bad_input');
  expect((await post(url, buildUploadRoute('a.bin'))).error.message).toMatch(/^Nothing was imported from a\.bin\./);
  expect((await post(url, '/api/export/download', { body: { file: '../a.zip' } })).error.code).toBe('bad_input');
  expect(await statusOf('/api/no.such')).toBe(404);
  expect((await post(url, '/api/hub.token', { body: { role: 'admin' } })).error.code).toBe('people_only');
  expect((await post(url, '/api/screen.image', { body: { path: '../x.png' } })).error.code).toBe('outside_base');
  expect((await post(url, '/api/screen.page', { body: { path: '.env' } })).data.text).not.toContain('dummy-pw');
  expect((await fetch(url)).headers.get('content-security-policy')).toContain("default-src 'none'");
});

test('the change token is unaffected by reads, and changes after a write', async () => {
  const project = createProject({ 'src/a.ts': 'export const a = 1;\n' });
  const url = await serveApp(project.root);
  const call = (action, body) => post(url, `/api/${action}`, { body });
  await call('map.derive');
  await call('remember', { text: 'Prices are whole cents', journal: 'Began' });
  await call('change', { path: 'src/a.ts', find: '1', replace: '2', verify: 'node -v' });
  const views =
    'status map.show plan.list receipt.list receipt.check change.list change.diff doc.list memory.list memory.review scorecard bases state.show journal.list process.list';
  const showAll = async () => {
    for (const action of views.split(' ')) expect((await call(action)).status, action).toBe(200);
    await call('recall', { query: 'prices' });
    await call('inspect', { paths: ['src/a.ts#a'] });
    return (await call('screen.pulse')).data;
  };
  const pulse = await showAll();
  expect(await showAll()).toBe(pulse);
  await call('remember', { text: 'Tax is added last' });
  expect((await call('screen.pulse')).data).not.toBe(pulse);
});

test('a Chromium-based browser opens in app mode, with a single-use URL', async () => {
  const bin = createTempDirectory();
  writeFileSync(join(bin, 'google-chrome'), `#!/bin/sh\necho "$1" > "${bin}/argument"\n`);
  chmodSync(join(bin, 'google-chrome'), 0o755);
  const url = await serveApp(createProject().root, { PATH: bin + delimiter + process.env.PATH }, []);
  const launch = await vi.waitFor(() => readFileSync(join(bin, 'argument'), 'utf8').match(/^--app=(.+)/)[1], 10_000);
  expect((await post(launch, '/api/status')).status).toBe(401);
  expect((await post(launch, '/token')).data).toBe(new URL(url).searchParams.get('token'));
  expect((await post(launch, '/token')).data).toBe('');
});

test('the launcher is added with its icon, and removed', async () => {
  const project = createProject();
  const { path } = JSON.parse((await project.cli(['launcher', '--json'])).stdout);
  const entry = readFileSync(path, 'utf8');
  expect(entry).toMatch(/^Exec=".*launcher\/ctxos" app --exit-when-closed$/m);
  const png = readFileSync(entry.match(/^Icon=(.+)/m)[1]);
  const iconOf = (platform) => Object.values(createPlatformShortcut(platform, "/it's/ctxos", png).files).at(-1);
  expect([iconOf('darwin').readUInt32BE(4), iconOf('win32').readUInt32LE(14)]).toEqual([png.length + 16, png.length]);
  expect(createPlatformShortcut('win32', "/it's/ctxos", png).powershell).toContain("'/it''s/ctxos'");
  await project.cli(['launcher', '--remove']);
  expect(() => readFileSync(path)).toThrow('ENOENT');
});
