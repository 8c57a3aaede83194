import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';
import { applyConfigChange } from './config-backups.ts';
import { EDITOR_NAMES } from './editor-names.ts';
import { getEditorStatus } from './editor-status.ts';
import { planInstall, planUninstall } from './install-plan.ts';

const createSystemInfo = (platform, files = {}, env = {}) => ({
  platform,
  home: createProject(files, { git: false }).root,
  env,
});
const collectChanges = (plans) => plans.flatMap(({ changes }) => changes);
const listPlannedPaths = (name, system) =>
  collectChanges(planInstall([name], system)).map(({ path }) => relative(system.home, path));

test.each(['linux', 'darwin', 'win32'])(
  'on %s, install is idempotent for every editor and uninstall leaves no files',
  (platform) => {
    process.env.CTXOS_HOME += " of O'Neil";
    const system = createSystemInfo(platform);
    for (const change of collectChanges(planInstall(EDITOR_NAMES, system))) {
      expect(change.after).not.toMatch(/"trust"|approv|alwaysAllow|permission/i);
      applyConfigChange(change, 'add');
    }
    for (const name of EDITOR_NAMES)
      expect(getEditorStatus(name, system)).toMatchObject({ installed: true, current: true });
    expect(collectChanges(planInstall(EDITOR_NAMES, system))).toEqual([]);
    for (const change of collectChanges(planUninstall(EDITOR_NAMES, system))) applyConfigChange(change, 'remove');
    expect(readdirSync(system.home, { recursive: true })).toEqual([]);
  },
);

test.each([
  ['linux', '.config'],
  ['darwin', 'Library/Application Support'],
  ['win32', 'AppData/Roaming'],
])('desktop applications on %s store their config in %s', (platform, directory) => {
  expect(listPlannedPaths('claude-desktop', createSystemInfo(platform))).toEqual([
    `${directory}/Claude/claude_desktop_config.json`,
  ]);
  expect(listPlannedPaths('vscode', createSystemInfo(platform))).toContain(`${directory}/Code/User/mcp.json`);
});

test('config paths follow environment variables and installation locations', () => {
  const packageDirectory = 'AppData/Local/Packages/Claude_x1';
  const system = createSystemInfo('win32', { [`${packageDirectory}/a`]: '', 'AppData/Roaming/devin/a': '' });
  const overrideDirectory = join(system.home, 'moved');
  system.env = {
    CLAUDE_CONFIG_DIR: overrideDirectory,
    CODEX_HOME: overrideDirectory,
    GEMINI_CLI_HOME: overrideDirectory,
    XDG_CONFIG_HOME: overrideDirectory,
  };
  expect(['claude-code', 'codex', 'gemini', 'opencode'].map((name) => listPlannedPaths(name, system)[0])).toEqual([
    'moved/.claude.json',
    'moved/config.toml',
    'moved/.gemini/settings.json',
    'moved/opencode/opencode.json',
  ]);
  expect(listPlannedPaths('claude-desktop', system)).toContain(
    `${packageDirectory}/LocalCache/Roaming/Claude/claude_desktop_config.json`,
  );
  expect(listPlannedPaths('windsurf', system)).toContain('AppData/Roaming/devin/mcp_config.json');
});

test('the OpenCode file with the ctxos server entry is edited, not one with another ctxos key', () => {
  const system = createSystemInfo('linux', {
    '.config/opencode/opencode.jsonc': '{"agent": {"ctxos": {}}}',
    '.config/opencode/opencode.json': '{"mcp": {"ctxos": {}}}',
  });
  expect(listPlannedPaths('opencode', system)[0]).toBe('.config/opencode/opencode.json');
});

test("Antigravity's directory is not detected as Gemini CLI", () => {
  const system = createSystemInfo('linux', { '.gemini/antigravity/a': '' });
  expect(EDITOR_NAMES.filter((name) => getEditorStatus(name, system).detected)).toEqual(['antigravity']);
});

test("on Windows, Claude Code's hooks name the shell for which a path is quoted, also when they already exist", () => {
  process.env.CTXOS_HOME += ' with spaces';
  const bashHandler = { type: 'command', command: "'C:/A User/ctxos.cmd' hook stop --host claude-code" };
  const system = createSystemInfo('win32', {
    '.claude/settings.json': JSON.stringify({ hooks: { Stop: [{ hooks: [bashHandler] }] } }),
  });
  const { after } = collectChanges(planInstall(['claude-code'], system)).find(({ path }) =>
    path.endsWith('settings.json'),
  );
  const handlers = Object.values(JSON.parse(after).hooks).flatMap((groups) => groups.flatMap(({ hooks }) => hooks));
  expect(handlers.map(({ shell, command }) => `${shell} ${command.slice(0, 3)}`)).toEqual(
    Array(7).fill("powershell & '"),
  );
});
