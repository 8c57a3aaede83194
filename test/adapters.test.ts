import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLI_PATH, createProject, createTempDirectory } from './support/project.ts';

test.each([
  ['2025-11-25', undefined],
  ['2026-07-28', { versionNegotiation: { mode: { pin: '2026-07-28' } } }],
])('the server answers a client of protocol %s', async (version, options) => {
  const { client, call } = await createProject().mcp({ options });
  expect(client.getNegotiatedProtocolVersion()).toBe(version);
  expect(await call('ops', { action: 'help', wait_for_previous: true })).toMatchObject({ isError: false });
  expect(await call('ops', { action: 'nothing.here' })).toEqual({
    isError: true,
    text: 'REFUSED unknown_action: There is no action nothing.here. help lists them.',
  });
});

test('wrong usage exits with 2 and suggests the right name', async () => {
  const project = createProject();
  expect(await project.cli(['mpc'])).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean mcp?') });
  expect(await project.cli(['mcp', '--dryrun'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--dry-run?'),
  });
});

test('the eight tools and the instructions cost at most 1,300 tokens, and say which can run commands', async () => {
  const { client } = await createProject().mcp();
  const { tools } = await client.listTools();
  expect(tools).toHaveLength(8);
  expect(countTokens(JSON.stringify(tools)) + countTokens(client.getInstructions())).toBeLessThanOrEqual(1300);
  const destructiveTools = tools.filter(({ annotations }) => annotations.destructiveHint).map(({ name }) => name);
  expect(destructiveTools).toEqual(['change', 'verify', 'ops']);
});

test('a bug is fixed in three calls', async () => {
  const project = createProject({
    'tax.mjs': 'export function addTax(cents) {\n  return cents * 2;\n}\n',
    'tax.test.mjs': `import assert from 'node:assert';\nimport { addTax } from './tax.mjs';\nassert.equal(addTax(100), 120);\n`,
  });
  const { call } = await project.mcp();
  expect((await call('explore', { intent: 'addTax doubles the cents' })).text).toMatch(
    /^Code for .*\ntax\.mjs:1-3 addTax \[S1\]/,
  );
  const buildChangeInput = (rate) => ({
    slot: 'S1',
    find: '* 2',
    replace: `* ${rate}`,
    verify: 'node tax.test.mjs',
    autoRevert: true,
  });
  expect((await call('change', buildChangeInput(3))).text).toMatch(/^FAIL.*300.*Reverted c1/ms);
  expect(await call('ship', { summary: 'Fix tax' })).toMatchObject({ isError: true });
  expect((await call('change', buildChangeInput(1.2))).text).toMatch(/^PASS/m);
  expect(await call('ship', { summary: 'Fix tax' })).toMatchObject({
    isError: false,
    text: expect.stringContaining('node tax.test.mjs'),
  });
  expect(project.git('status', '--porcelain')).toBe(' M tax.mjs\n');
});

test('with debugging on, stdout holds JSON-RPC alone, and the server ends with its input', async () => {
  const project = createProject({ 'broken.ts': 'export function (((', 'a.ts': 'export const rate = 1;\n' });
  const server = spawn(process.execPath, [CLI_PATH, 'mcp'], {
    cwd: project.root,
    env: { ...process.env, CTXOS_DEBUG: '1' },
  });
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const sendRequest = async (id, method, params) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    expect(JSON.parse((await lines.next()).value)).toMatchObject({ jsonrpc: '2.0', id, result: {} });
  };
  await sendRequest(0, 'initialize', {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'raw', version: '1' },
  });
  const calls = {
    explore: { intent: 'rate' },
    inspect: { paths: ['broken.ts#nothing'] },
    change: { path: 'a.ts', find: '1', replace: '2' },
    verify: { command: 'echo noise' },
    remember: { facts: [{ text: 'Rates are whole numbers', type: 'domain' }] },
    recall: { query: 'rates' },
    ship: { summary: 'Raise the rate' },
    ops: { action: 'help' },
  };
  for (const [name, input] of Object.entries(calls)) await sendRequest(name, 'tools/call', { name, arguments: input });
  server.stdin.end();
  expect(await once(server, 'exit')).toEqual([0, null]);
  expect((await lines.next()).done).toBe(true);
});

test("a server reads another project, and doesn't write in it", async () => {
  const other = createProject({ 'b.txt': 'theirs\n' });
  const { call } = await createProject().mcp();
  expect((await call('inspect', { paths: ['b.txt'], root: other.root })).text).toContain('theirs');
  expect((await call('change', { path: 'b.txt', content: '', root: other.root })).text).toMatch(
    /^REFUSED read_only_base/,
  );
  expect((await call('verify', { command: 'echo', root: other.root })).text).toMatch(/^REFUSED read_only_base/);
  expect((await call('inspect', { paths: ['.'], root: createTempDirectory() })).text).toMatch(/^REFUSED bad_root/);
});

test('a corrupt bytecode cache is rebuilt', async () => {
  // A shared server would answer the second command, which would then not load the program.
  vi.stubEnv('CTXOS_NO_SERVER', '1');
  vi.stubEnv('NODE_COMPILE_CACHE', undefined);
  onTestFinished(() => vi.unstubAllEnvs());
  const project = createProject({ 'a.ts': 'export const rate = 1;\n' });
  const expectedResult = await project.cli(['inspect', '#rate']);
  const cacheDirectory = join(process.env.CTXOS_HOME, 'cache');
  const cachePath = join(
    cacheDirectory,
    readdirSync(cacheDirectory).find((name) => name.startsWith('bytecode-inspect')),
  );
  const corrupted = readFileSync(cachePath).fill(7, 100, 50_000);
  writeFileSync(cachePath, corrupted);
  expect(await project.cli(['inspect', '#rate'])).toEqual(expectedResult);
  expect(readFileSync(cachePath).equals(corrupted)).toBe(false);
});

test('V8 accepts the bytecode cache of a run that parsed a file', async () => {
  const project = createProject({
    'a.ts': 'export const rate = 1;\n',
    'report.cjs': `const vm = require('node:vm');
      vm.Script = class extends vm.Script {
        constructor(source, options) {
          super(source, options);
          if (options?.cachedData) console.error('rejected:', this.cachedDataRejected);
        }
      };`,
  });
  const env = { CTXOS_NO_SERVER: '1', NODE_COMPILE_CACHE: undefined, NODE_OPTIONS: '--require ./report.cjs' };
  await project.cli(['inspect', 'a.ts#rate'], { env });
  expect((await project.cli(['inspect', 'a.ts#rate'], { env })).stderr).toBe('rejected: false\n'.repeat(2));
});

test('bash completes commands, verbs and options', async () => {
  const { stdout } = await createProject().cli(['completion', 'bash']);
  const buildCompletionScript = (words) =>
    `COMP_WORDS=(ctxos ${words}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _ctxos; echo "\${COMPREPLY[*]}"`;
  const script = [stdout, ...['expl', 'change un', 'change diff c3 --pa'].map(buildCompletionScript)].join('\n');
  expect(execFileSync('bash', { input: script, encoding: 'utf8' })).toBe('explore\nundo\n--path\n');
});
