import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../test/support/project.ts';
import { getHomePath } from '../platform/home.ts';
import { getLauncherCommand, getLauncherPath, quoteLauncherPath, writeLauncher } from './launcher.ts';
import { renderPosixLauncher, renderWindowsLauncher } from './launcher-scripts.ts';
import { probeServer } from './probe.ts';

function createNodeSymlink(path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(process.execPath, path);
  return path;
}

test('the server starts from the fallback copy when the package is missing and Node is not on the PATH', async () => {
  process.env.CTXOS_HOME = join(createTempDirectory(), "O'Neil's $data");
  expect([writeLauncher(process), writeLauncher(process)]).toEqual([true, false]);
  const node = createNodeSymlink(join(createTempDirectory(), 'my tools/node22/bin/node'));
  const fallbackScriptPath = getHomePath('launcher/spare/dist/js/ctxos.js');
  writeFileSync(
    getLauncherPath(process),
    renderPosixLauncher({ node, script: '/gone/ctxos.js', fallbackScript: fallbackScriptPath, home: getHomePath() }),
  );
  const entry = { ...getLauncherCommand(process, 'mcp'), env: { PATH: '/nowhere' } };
  expect(await probeServer(entry, false)).toMatchObject({ tools: 8 });
  // `off` acquires a lock, so it needs the SQLite package, which is not bundled.
  const directory = createTempDirectory();
  const options = { cwd: directory, env: { PATH: '/nowhere', HOME: process.env.HOME }, encoding: 'utf8' };
  expect(execFileSync('/bin/sh', ['-c', `${quoteLauncherPath(process, 'powershell')} off`], options)).toContain(
    'is off',
  );
  expect(spawnSync('test', ['-f', getHomePath('off.json')]).status).toBe(0);
});

test('the launcher finds an upgraded Node, and never runs a node in the current directory', () => {
  const directory = createTempDirectory();
  const [script, launcher] = [join(directory, 'show.js'), join(directory, 'launcher')];
  writeFileSync(script, 'console.log(process.env.PATH, process.argv.slice(2))');
  writeFileSync(join(directory, 'node'), '#!/bin/sh\necho planted', { mode: 0o755 });
  const node = createNodeSymlink(join(directory, 'my tools/v20.1.0/bin/node'));
  writeFileSync(launcher, renderPosixLauncher({ node, script, fallbackScript: '', home: directory }), { mode: 0o755 });
  renameSync(join(directory, 'my tools/v20.1.0'), join(directory, 'my tools/v24.0.0'));
  const runLauncher = () => spawnSync(launcher, ['a b'], { cwd: directory, env: { PATH: '.' }, encoding: 'utf8' });
  expect(runLauncher().stdout).toBe(`.:${directory}/my tools/v24.0.0/bin [ 'a b' ]\n`);
  rmSync(join(directory, 'my tools'), { recursive: true });
  expect(runLauncher().stdout).not.toContain('planted');
});

test('on Windows each shell gets its own quoting', () => {
  const windows = { platform: 'win32' };
  process.env.CTXOS_HOME = '/plain';
  expect(quoteLauncherPath(windows, 'powershell')).toBe('/plain/launcher/ctxos.cmd');
  process.env.CTXOS_HOME = "/O'Neil A";
  expect(['powershell', 'cmd'].map((shell) => quoteLauncherPath(windows, shell))).toEqual([
    "& '/O''Neil A/launcher/ctxos.cmd'",
    `call "/O'Neil A/launcher/ctxos.cmd"`,
  ]);
  const batch = renderWindowsLauncher({
    node: 'C:\\100%\\node.exe',
    script: 'C:\\Zoë\\a.js',
    fallbackScript: 's',
    home: 'h',
  });
  expect(batch).toContain('chcp 65001 >nul <nul\r\nset "CTXOS_NODE=C:\\100%%\\node.exe"\r\n');
});
