import { expect, test } from 'vitest';
import { readToml, removeTomlTable, setTomlKeys } from './toml.ts';

const TABLE_PATH = ['mcp_servers', 'ctxos'];
const KEYS = { command: 'C:\\Users\\O\'Neil "x"\\$&', args: ['mcp'] };
const MISLEADING_TOML = 'note = """\n[mcp_servers.ctxos]\n\\"""""\nlist = [\n  ["a"], # ]\n]\n';

test.each([
  '[mcp_servers."ctxos"] # mine\ncommand = "npx" # old\nargs = [\n  "-y", # x\n  "ctxos",\n]\n[mcp_servers.ctxos.env]\nA = "b"\n',
  "[ mcp_servers . 'ctxos' ]\nenv = { A = 'b' }",
  '[mcp_servers]\nctxos.command = "npx"\nctxos.env.A = "b"\nlast.command = "x"\n',
  '[mcp_servers]\nctxos = { command = "npx", env = { A = "b" } }\n',
  'mcp_servers.ctxos.env.A = "b"\n',
  '[mcp_servers.ctxos.env]\nA = "b"\n',
])('updates and removes %j', (entry) => {
  for (const eol of ['\n', '\r\n']) {
    const text = `${MISLEADING_TOML}${entry}\n# the linter\n[mcp_servers.lint]\ncommand = "l"\n`.replaceAll('\n', eol);
    const edited = setTomlKeys(text, TABLE_PATH, KEYS);
    expect(readToml(edited, TABLE_PATH)).toEqual({ ...KEYS, env: { A: 'b' } });
    expect(setTomlKeys(edited, TABLE_PATH, KEYS)).toBe(edited);
    expect(edited.replaceAll(eol, '')).not.toContain('\n');
    const [remainingText, expected] = [removeTomlTable(edited, TABLE_PATH), readToml(text)];
    delete expected.mcp_servers.ctxos;
    expect(readToml(remainingText)).toEqual(expected);
    expect(remainingText).toContain('# the linter');
  }
});

test('a new table is appended, and its removal restores the same bytes', () => {
  const added = setTomlKeys(MISLEADING_TOML, TABLE_PATH, KEYS);
  expect(readToml(added, TABLE_PATH)).toEqual(KEYS);
  expect(removeTomlTable(added, TABLE_PATH)).toBe(MISLEADING_TOML);
});

test('an invalid file or an inline table is rejected without quoting the file', () => {
  expect(() => setTomlKeys('key = "hunter2\n', TABLE_PATH, KEYS)).toThrow(/^is not valid TOML \([^"]* at line 1\)$/);
  expect(() => setTomlKeys('mcp_servers = {}', TABLE_PATH, KEYS)).toThrow('inline table');
});
