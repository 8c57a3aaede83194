import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, createTempDirectory } from '../../test/support/project.ts';

const CLAUDE = { client: 'claude-code' };
const createEdit = (path, replace = 'good') => ({ edits: [{ path, find: 'bad', replace }] });

function createWorkTrees(...paths) {
  const main = createProject({ 'value.txt': 'bad\n', 'check.sh': 'grep -q good value.txt' });
  const linkedTrees = paths.map((path) => {
    const root = path ? main.path(path) : join(createTempDirectory(), 'sibling');
    main.git('worktree', 'add', '-q', '--detach', root);
    return createProject({}, { git: false, root });
  });
  return [main, ...linkedTrees];
}
const readValues = (trees) => trees.map((tree) => tree.read('value.txt').trim());

test("two agents in two work trees, through one server, never touch each other's files or receipts", async () => {
  const trees = createWorkTrees('.claude/worktrees/a', '');
  const [main, first, second] = trees;
  const server = await main.mcp({ name: 'claude-code' });
  const callAsAgent = async (tree, tool, input) => {
    const stdin = JSON.stringify({
      cwd: tree.root,
      session_root_dir: main.root,
      tool_name: `mcp__ctxos__${tool}`,
      tool_input: input,
    });
    const { hookSpecificOutput } = JSON.parse((await main.cli(['hook', 'pre-tool'], { stdin })).stdout);
    expect(hookSpecificOutput).toEqual({ hookEventName: 'PreToolUse', updatedInput: { ...input, root: tree.root } });
    return (await server.call(tool, hookSpecificOutput.updatedInput)).text;
  };
  const replies = await Promise.all([
    callAsAgent(first, 'change', { ...createEdit('value.txt'), verify: 'sh check.sh' }),
    callAsAgent(second, 'change', { ...createEdit('value.txt', 'worse'), verify: 'sh check.sh' }),
    callAsAgent(main, 'change', createEdit('**/*.txt', 'main')),
  ]);
  expect(readValues(trees)).toEqual(['main', 'good', 'worse']);
  expect(replies.map((reply) => reply.split('\n').at(-1))).toEqual(
    [first, second, main].map(({ root }) => `Work tree: ${root}`),
  );
  expect(await callAsAgent(second, 'ship', { summary: 'Fix' })).toMatch(/^REFUSED/);
  expect(await callAsAgent(main, 'ship', { summary: 'Fix' })).toMatch(/^REFUSED/);
  expect((await callAsAgent(second, 'ops', { action: 'change.undo' })).match(/Work tree/g)).toHaveLength(1);
  expect(await callAsAgent(first, 'ship', { summary: 'Fix' })).toMatch(/^Shipped. Passed: `sh check.sh` \(r1\)/);
  expect(readValues(trees)).toEqual(['main', 'good', 'bad']);
});

test('a write is refused if the work tree is unknown, and a read or a memory names the tree', async () => {
  const trees = createWorkTrees('.claude/worktrees/a');
  const [main] = trees;
  for (const [name, input] of [
    ['change', createEdit('value.txt')],
    ['change', { edits: [...createEdit(main.path('value.txt')).edits, { path: 'new.txt', content: 'x' }] }],
    ['verify', { command: 'sh check.sh' }],
    ['ship', { summary: 'Fix', unverified: 'no tests' }],
    ['ops', { action: 'change.undo' }],
  ])
    await expect(main.call(name, input, CLAUDE)).rejects.toMatchObject({ code: 'ambiguous_work_tree' });
  expect(readValues(trees)).toEqual(['bad', 'bad']);
  for (const [name, input] of [
    ['inspect', { paths: ['value.txt'] }],
    ['remember', { journal: 'Began' }],
  ])
    expect((await main.call(name, input, CLAUDE)).text).toContain(`Work tree: ${main.root} (the server's). Pass`);
});

test.each([
  ['claude-code', '', false],
  ['cursor-vscode', '', true],
  ['cursor-vscode', '.cursor/worktrees/a', false],
  ['codex-mcp-client', '.claude/worktrees/a', true],
])('for %s beside the work tree "%s", a write without root is allowed: %s', async (client, path, isAllowed) => {
  const [main, linked] = createWorkTrees(path);
  const writeValue = () =>
    main.call('change', createEdit('value.txt'), { client }).then(
      () => true,
      () => false,
    );
  expect([await writeValue(), linked.read('value.txt')]).toEqual([isAllowed, 'bad\n']);
  // A deleted work tree stays in git's list until it is pruned.
  rmSync(linked.root, { recursive: true });
  main.write({ 'value.txt': 'bad\n' });
  expect((await main.call('change', createEdit('value.txt'), { client })).text).not.toContain('Work tree');
});

test('paths in a linked work tree select it for the edit, the command and the receipt', async () => {
  const trees = createWorkTrees('.claude/worktrees/a', '', '.worktrees/c');
  const [main, nested, sibling] = trees;
  const alias = join(createTempDirectory(), 'alias');
  symlinkSync(sibling.root, alias);
  for (const path of [nested.path('value.txt'), join(alias, 'value.txt'), '.worktrees/c/value.txt'])
    expect((await main.call('change', { ...createEdit(path), verify: 'sh check.sh' }, CLAUDE)).text).toContain('PASS');
  expect(readValues(trees)).toEqual(['bad', 'good', 'good', 'good']);
  expect((await nested.call('ship', { summary: 'Fix' }, { client: 'codex' })).text).toMatch(/^Shipped/);
  expect((await main.call('verify', { command: 'sh check.sh', cwd: sibling.root }, CLAUDE)).text).toContain('PASS');
  const { text } = await main.call('inspect', { paths: [`${sibling.path('value.txt')}:1-1`] }, CLAUDE);
  expect([text.includes('good'), text.split('\n').at(-1)]).toEqual([true, `Work tree: ${sibling.root}`]);
});

test('an agent in a linked work tree cannot write in another, and no call writes in two', async () => {
  const trees = createWorkTrees('.claude/worktrees/a', '');
  const [main, nested, sibling] = trees;
  const callWithRoot = (tree, input) => tree.call('change', input, CLAUDE, { hasExplicitRoot: true });
  for (const other of [main, sibling])
    await expect(callWithRoot(nested, createEdit(other.path('value.txt')))).rejects.toMatchObject({
      code: 'outside_base',
    });
  for (const edits of [
    ['value.txt', nested.path('value.txt')].flatMap((path) => createEdit(path).edits),
    [{ path: 'value.txt', moveTo: '.claude/worktrees/a/moved.txt' }],
  ])
    await expect(callWithRoot(main, { edits })).rejects.toThrow('different work trees');
  expect(readValues(trees)).toEqual(['bad', 'bad', 'bad']);
});

test("an edit in a nested work tree does not outdate the main checkout's receipt", async () => {
  const [main, nested] = createWorkTrees('.claude/worktrees/a');
  const callWithRoot = (tree, name, input) => tree.call(name, input, CLAUDE, { hasExplicitRoot: true });
  await callWithRoot(main, 'change', { ...createEdit('value.txt'), verify: 'sh check.sh' });
  await callWithRoot(nested, 'change', createEdit('value.txt', 'worse'));
  nested.commit();
  main.git('worktree', 'add', '-q', '--detach', '.claude/worktrees/b');
  expect((await callWithRoot(main, 'ship', { summary: 'Fix' })).text).toMatch(/^Shipped/);
});
