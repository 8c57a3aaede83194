import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';
import { openArchive } from '../memory/archive/archive.ts';
import { getHomePath } from '../platform/home.ts';
import { isCaptureEnabled } from '../workspace/hook-settings.ts';

function createHome(files = {}) {
  const home = createProject(files, { git: false, root: process.env.HOME });
  const runOperation = async (name, input = {}, contextOverrides = {}) => {
    const path = process.env.PATH;
    // Editors that are installed on this machine must not be found.
    process.env.PATH = '/nowhere';
    try {
      return await home.call(name, input, { via: 'cli' }, contextOverrides);
    } finally {
      process.env.PATH = path;
    }
  };
  return { ...home, runOperation };
}

const OPENCODE_CONFIG_PATH = '.config/opencode/opencode.jsonc';
const TEAM_CONFIG =
  '\ufeff{\r\n  // team\r\n  "mcp": {\r\n    "lint": { "type": "local", "command": ["lint"] },\r\n  },\r\n}\r\n';

test('a commented file gains only the entry, and an invalid file is reported and not modified', async () => {
  const home = createHome({ [OPENCODE_CONFIG_PATH]: TEAM_CONFIG, '.cursor/mcp.json': '{"mcpServers": {"a"' });
  const { text, failed, data } = await home.runOperation('install', { yes: true });
  expect(failed).toBe(true);
  expect(text).toMatch(/Cursor: .*mcp\.json is not valid JSON .*line 1/);
  expect([home.read('.cursor/mcp.json'), home.exists('.cursor/hooks.json')]).toEqual(['{"mcpServers": {"a"', false]);
  expect(home.read(OPENCODE_CONFIG_PATH).replace(/ {4}"ctxos": \{.*?\r\n {4}\},\r\n/s, '')).toBe(TEAM_CONFIG);
  expect(home.exists('.config/opencode/opencode.json')).toBe(false);
  expect(readFileSync(data.editors[1].files[0].backup, 'utf8')).toBe(TEAM_CONFIG);

  const editComment = (config) => config.replace('// team', '// team, edited since');
  home.write({ [OPENCODE_CONFIG_PATH]: editComment(home.read(OPENCODE_CONFIG_PATH)) });
  expect((await home.runOperation('uninstall', { yes: true })).failed).toBe(false);
  expect(home.read(OPENCODE_CONFIG_PATH)).toBe(editComment(TEAM_CONFIG));
  expect([home.exists('.agents'), existsSync(getHomePath('launcher/spare'))]).toEqual([false, false]);
});

test("a hand-written TOML entry retains the user's settings, and install is idempotent", async () => {
  const userConfig =
    '# mine\n[mcp_servers."ctxos"]\ncommand = "npx"\nargs = ["ctxos", "mcp", "--root", "/shop"]\n\n[mcp_servers."ctxos".env]\nA = "b"\n';
  const home = createHome({ '.codex/config.toml': userConfig });
  expect((await home.runOperation('install', { yes: true })).text).toContain('/hooks');
  expect(parseToml(home.read('.codex/config.toml')).mcp_servers).toEqual({
    ctxos: { command: getHomePath('launcher/ctxos'), args: ['mcp', '--root', '/shop'], env: { A: 'b' } },
  });
  const { ino } = statSync(home.path('.codex/config.toml'));
  expect((await home.runOperation('install')).text).toBe('Codex: already set up.');
  expect(statSync(home.path('.codex/config.toml')).ino).toBe(ino);
});

test("the user's hooks, symbolic links, file modes, skills and empty objects are preserved", async () => {
  const userHook = { matcher: 'startup', hooks: [{ type: 'command', command: 'say hi && /bin/ctxos hook stop' }] };
  const settings = JSON.stringify({ hooks: { Stop: [userHook], SessionStart: [] } }, null, 4);
  const skillPath = '.claude/skills/ctxos/SKILL.md';
  const home = createHome({
    'dotfiles/settings.json': settings,
    '.claude.json': '{"mcpServers":{}}',
    [skillPath]: 'mine',
  });
  symlinkSync('../dotfiles/settings.json', home.path('.claude/settings.json'));
  chmodSync(home.path('dotfiles/settings.json'), 0o640);
  await home.runOperation('install', { yes: true });
  expect(parse(home.read('dotfiles/settings.json')).hooks.Stop).toEqual([
    userHook,
    { hooks: [expect.objectContaining({ type: 'command' })] },
  ]);
  expect(lstatSync(home.path('.claude/settings.json')).isSymbolicLink()).toBe(true);
  expect(statSync(home.path('dotfiles/settings.json')).mode & 0o777).toBe(0o640);
  await home.runOperation('uninstall', { yes: true });
  expect(['.claude/settings.json', '.claude.json', skillPath].map((path) => home.read(path))).toEqual([
    settings,
    '{"mcpServers":{}}',
    'mine',
  ]);
});

test('no file is written without confirmation, and the diff omits adjacent values', async () => {
  const config = JSON.stringify({ mcpServers: { a: { env: { X: 'plain-but-private' } } }, pad: 'x'.repeat(300) });
  const home = createHome({ '.cursor/mcp.json': config, '.gemini/settings.json': '{\n  "x": "plain-but-private"\n}' });
  const { text, failed } = await home.runOperation('install');
  expect([failed, /"ctxos".*Add --yes/s.test(text), text.includes('private')]).toEqual([true, true, false]);
  expect((await home.runOperation('install', { dryRun: true, yes: true })).data.applied).toBe(false);
  const createPromptStub = (...answers) => ({ ask: async () => answers.shift() ?? '' });
  await home.runOperation('install', {}, createPromptStub('', 'n'));
  expect([home.read('.cursor/mcp.json'), existsSync(getHomePath('launcher'))]).toEqual([config, false]);
  await home.runOperation('install', {}, createPromptStub('2', 'y', 'npm test *, make'));
  expect((await home.runOperation('allow.list')).data.everywhere).toEqual(['npm test *', 'make']);
  expect((await home.runOperation('editors')).data.filter(({ installed }) => installed)).toMatchObject([
    { name: 'gemini' },
  ]);
  await expect(home.call('install', { yes: true })).rejects.toThrow('for people');
});

test.each([
  ['is not saved as UTF-8', Buffer.from('\ufeff{}', 'utf16le')],
  ['already has a remote server', '{"mcpServers":{"ctxos":{"url":"https://hub.example"}}}'],
  ['is nested too deeply', `{"a":${'['.repeat(100_000)}`],
  ['is read-only', '{}'],
])('a file that %s is reported', async (cause, content) => {
  const home = createHome({ '.cursor/mcp.json': content });
  chmodSync(home.path('.cursor/mcp.json'), 0o400);
  expect(await home.runOperation('install', { yes: true })).toMatchObject({
    failed: true,
    text: expect.stringContaining(cause),
  });
});

test('a shared skill remains while an editor needs it, and a purge deletes only ctxos files', async () => {
  process.env.CTXOS_HOME = process.env.HOME;
  const home = createHome({ 'thesis.md': 'mine', 'bases/a/base.json': '' });
  await home.runOperation('install', { host: ['codex', 'cursor'], yes: true });
  await expect(home.runOperation('uninstall', { host: 'codex', purge: true, yes: true })).rejects.toThrow(
    'still be set up in cursor',
  );
  await home.runOperation('uninstall', { host: 'codex', yes: true });
  expect(['.codex', '.agents', 'bases'].map(home.exists)).toEqual([false, true, true]);
  expect((await home.runOperation('uninstall', { purge: true })).failed).toBe(true);
  expect((await home.runOperation('uninstall', { purge: true, yes: true })).text).toContain('Not deleted: thesis.md.');
  expect(['.cursor', 'bases', 'thesis.md'].map(home.exists)).toEqual([false, false, true]);
});

test('--allow adds to the global allow list, and rejects a command that contains a secret', async () => {
  const home = createHome();
  const install = (allow) => home.runOperation('install', { host: 'cursor', allow, yes: true });
  expect((await install([' make '])).text).toContain('make  (everywhere)');
  await expect(install(['psql postgres://app:dummy-pw-42@db.example/shop'])).rejects.toMatchObject({
    code: 'bad_input',
  });
  expect((await home.runOperation('allow.list')).data.everywhere).toEqual(['make']);
});

test('doctor starts each server and reports its problems', async () => {
  const createServerConfig = (ctxos) => JSON.stringify({ mcpServers: { ctxos } });
  const home = createHome({
    '.cursor/mcp.json': createServerConfig({ command: 'no-such-npx' }),
    '.gemini/settings.json': createServerConfig({ command: process.execPath, args: ['/gone/ctxos.js'] }),
    '.codeium/windsurf/mcp_config.json': createServerConfig({ command: 'x', disabled: true }),
  });
  await home.runOperation('install', { host: 'codex', yes: true });
  const { text, failed } = await home.runOperation('doctor');
  expect(failed).toBe(true);
  expect(text).toMatch(/ok +Codex: .* 8 tools\n.*\/hooks/);
  expect(text).toMatch(/FAIL Cursor\n +no-such-npx was not found.*hooks\.json lacks the hooks/s);
  expect(text).toMatch(/FAIL Gemini CLI\n.*Cannot find module '\/gone\/ctxos\.js'/);
  expect(text).toMatch(/FAIL Windsurf\n.*is disabled/);
});

test.each([
  ['claude-code', '.claude/settings.json', 'subagent-start, prompt, pre-tool, post-tool'],
  ['antigravity', '.gemini/config/hooks.json', 'prompt, post-tool'],
])('doctor names the hooks that %s lacks, and install adds them', async (host, path, missingHooks) => {
  const home = createHome();
  await home.runOperation('install', { host, yes: true });
  const currentConfig = parse(home.read(path));
  const [[key, handlersByEvent]] = Object.entries(currentConfig);
  const isOlderHandler = (handler) => !/hook (prompt|subagent-start|pre-tool|post-tool)/.test(JSON.stringify(handler));
  const olderEvents = Object.entries(handlersByEvent).map(([name, list]) => [name, list.filter(isOlderHandler)]);
  home.write({ [path]: JSON.stringify({ [key]: Object.fromEntries(olderEvents.filter(([, list]) => list.length)) }) });
  expect((await home.runOperation('doctor', { host })).text).toContain(`lacks these hooks: ${missingHooks}. Run`);
  await home.runOperation('install', { host, yes: true });
  expect(parse(home.read(path))).toEqual(currentConfig);
});

test('doctor says when each hook last fired, in the editor that ran it', async () => {
  const [home, project] = [createHome(), createProject()];
  await home.runOperation('install', { host: ['claude-code', 'cursor'], yes: true });
  await project.cli(['hook', 'stop'], { stdin: '{"transcript_path":"/missing"}' });
  await project.cli(['hook', 'pre-compact'], { stdin: '{"cursor_version":"2"}' });
  const { text } = await home.runOperation('doctor');
  expect(text).toMatch(/Claude Code.*\n +Hooks last fired: session-start never, .*pre-compact never, stop just now, /);
  expect(text).toMatch(/Cursor.*\n +No hook has fired yet/);
});

test('VS Code and Copilot CLI share one set of hooks, which remains while either is set up', async () => {
  const oldHandler = { command: '/old/ctxos hook session-start --host vscode', type: 'command' };
  const hooksPath = '.copilot/hooks/ctxos.json';
  const home = createHome({ [hooksPath]: JSON.stringify({ version: 1, hooks: { SessionStart: [oldHandler] } }) });
  const listInstalled = async () =>
    (await home.runOperation('editors')).data.flatMap(({ name, installed }) => (installed ? name : []));
  await home.runOperation('install', { host: 'vscode', yes: true });
  expect(await listInstalled()).toEqual(['vscode']);
  await home.runOperation('install', { host: 'copilot', yes: true });
  expect(parse(home.read('.copilot/mcp-config.json')).mcpServers.ctxos).toMatchObject({ args: ['mcp'], tools: ['*'] });
  await home.runOperation('uninstall', { host: 'vscode', yes: true });
  expect([await listInstalled(), home.read(hooksPath).match(/hook session-start.{15}/g)]).toEqual([
    ['copilot'],
    ['hook session-start --host copilot'],
  ]);
  await home.runOperation('uninstall', { yes: true });
  expect(home.read(hooksPath)).not.toContain('ctxos');
});

test("an entry in OpenCode 2's layout is updated in place, and removed", async () => {
  const config = { mcp: { servers: { ctxos: { type: 'local', command: ['ctxos', 'mcp'] } } } };
  const home = createHome({ [OPENCODE_CONFIG_PATH]: JSON.stringify(config) });
  await home.runOperation('install', { yes: true });
  expect(parse(home.read(OPENCODE_CONFIG_PATH)).mcp).toEqual({
    servers: { ctxos: { type: 'local', command: [getHomePath('launcher/ctxos'), 'mcp'], codemode: false } },
  });
  await home.runOperation('uninstall', { yes: true });
  expect(home.read(OPENCODE_CONFIG_PATH)).toBe('{}');
});

test('install says that it captures chats before it asks, and --no-capture turns that off', async () => {
  const home = createHome({ '.cursor/mcp.json': '{}' });
  const questions = [];
  const ask = async (question) => {
    questions.push(question);
    return 'n';
  };
  await home.runOperation('install', {}, { ask });
  expect(questions).toEqual([expect.stringMatching(/captures your prompts.*chat capture off.*Write these/s)]);
  expect((await home.runOperation('install', { yes: true })).text).toContain('chat capture off');
  expect((await home.runOperation('install', { capture: false })).text).toContain('Chats are not captured');
  expect(isCaptureEnabled()).toBe(false);
});

test('install imports earlier chats only if asked, each into its own base', async () => {
  const [shop, blog] = [createProject(), createProject()];
  const createTranscript = (cwd, content) =>
    `${JSON.stringify({ type: 'user', uuid: 'u', parentUuid: null, sessionId: content, cwd, timestamp: '2026-03-02T10:00:00Z', message: { role: 'user', content } })}\n`;
  const home = createHome({
    '.claude/projects/a/1.jsonl': createTranscript(shop.root, 'oolong'),
    '.claude/projects/b/2.jsonl': createTranscript(blog.root, 'sencha'),
    '.claude/projects/c/3.jsonl': createTranscript('/deleted/project', 'matcha'),
  });
  const listTurns = () =>
    [shop, blog].map(({ base }) => [...openArchive(base, 'base').queryTurns('1')].map(({ text }) => text));
  expect((await home.runOperation('install', { yes: true })).text).toContain('ctxos install --import-history');
  expect(listTurns()).toEqual([[], []]);
  await home.runOperation('uninstall', { yes: true });
  const ask = async (question) => (/Write these|Import these/.test(question) ? 'y' : '');
  await home.runOperation('install', {}, { ask, base: shop.base });
  expect(listTurns()).toEqual([['oolong'], ['sencha']]);
  await home.runOperation('import.undo');
  expect([listTurns(), home.exists('.agent-context')]).toEqual([[[], []], false]);
});
