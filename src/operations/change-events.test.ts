import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test, vi } from 'vitest';
import { CLI_PATH, createProject, createTempDirectory } from '../../test/support/project.ts';

const SOURCE = 'export class Cart {\n  total() {\n    return 1;\n  }\n}\n';
const ORIGINAL_ANCHOR = 'cart.ts#Cart.total';
const FAILING_COMMAND = 'node -e "process.exit(1)"';

const createRename = (symbol, renamed) => ({ from: 'cart.ts', to: 'cart.ts', symbol, renamed });
const FILE_MOVE = { from: 'cart.ts', to: 'basket.ts' };
const INVERSE_FILE_MOVE = { from: 'basket.ts', to: 'cart.ts' };
const RENAME_EDIT = { path: 'cart.ts', symbol: 'Cart.total', rename: 'sum' };
const MOVE_EDIT = { path: 'cart.ts', moveTo: 'basket.ts' };

/** Returns a `call` that collects the `FilesChanged` events. The real subscribers still receive them. */
function recordEvents(project, onEvent = () => {}) {
  const { services } = project.context();
  const events = [];
  async function publish(context, name, event) {
    await services.publish(context, name, event);
    if (name !== 'FilesChanged') return;
    events.push(event);
    onEvent();
  }
  return {
    call: (name, input) => project.call(name, input, {}, { services: { ...services, publish } }),
    takeEvents: () => events.splice(0).map(({ cause, moves }) => ({ cause, moves })),
  };
}

/** Creates a project in which a memory, a block and a document are anchored to `ORIGINAL_ANCHOR`. */
async function createAnchoredProject() {
  const project = createProject({ 'cart.ts': SOURCE });
  const about = [ORIGINAL_ANCHOR];
  const [memoryId] = (await project.call('remember', { facts: [{ text: 'Totals are in cents', about }] })).data.ids;
  const blockId = (await project.call('block.add', { name: 'Totals', anchors: about })).data.id;
  await project.call('doc.add', { kind: 'rule', title: 'Whole cents', about });

  async function expectAnchors(expected) {
    // `anchors` are the stored ones, whereas `places` would also find an unrecorded move by its content hash.
    const [{ path, symbol }] = (await project.call('memory.get', { id: memoryId })).data.anchors;
    expect({
      memory: `${path}#${symbol}`,
      block: (await project.call('block.show', { block: blockId })).data.anchors,
      document: (await project.call('doc.list')).data[0].about,
    }).toEqual({ memory: expected, block: [expected], document: [expected] });
  }
  return { project, expectAnchors, ...recordEvents(project) };
}

/** Runs `ctxos change` with `autoRevert`, and kills it once its verify command has started. */
async function killDuringVerify(project, edits) {
  const markerPath = join(createTempDirectory(), 'started').replaceAll('\\', '/');
  const verify = `node -e "fs.writeFileSync('${markerPath}', ''); setTimeout(() => {}, 8000)"`;
  const child = spawn(process.execPath, [CLI_PATH, 'change', '--input', '-'], { cwd: project.root });
  child.stdin.end(JSON.stringify({ edits, verify, autoRevert: true }));
  await vi.waitUntil(() => existsSync(markerPath), 60_000);
  child.kill('SIGKILL');
  await once(child, 'exit');
}

describe.each([
  {
    name: 'a file move',
    edits: [MOVE_EDIT],
    movedAnchor: 'basket.ts#Cart.total',
    moves: [FILE_MOVE],
    inverseMoves: [INVERSE_FILE_MOVE],
  },
  {
    name: 'a symbol rename',
    edits: [RENAME_EDIT],
    movedAnchor: 'cart.ts#Cart.sum',
    moves: [createRename('Cart.total', 'sum')],
    inverseMoves: [createRename('Cart.sum', 'total')],
  },
  {
    name: 'renames of a method and its class with a file move',
    edits: [RENAME_EDIT, { path: 'cart.ts', symbol: 'Cart', rename: 'Basket' }, MOVE_EDIT],
    movedAnchor: 'basket.ts#Basket.sum',
    moves: [createRename('Cart.total', 'sum'), createRename('Cart', 'Basket'), FILE_MOVE],
    inverseMoves: [INVERSE_FILE_MOVE, createRename('Basket', 'Cart'), createRename('Cart.sum', 'total')],
  },
])('anchors follow $name', ({ edits, movedAnchor, moves, inverseMoves }) => {
  test('on apply, undo, reapply and undo of the reapply', async () => {
    const { call, takeEvents, expectAnchors } = await createAnchoredProject();
    for (const [cause, input] of [
      ['apply', { edits }],
      ['reapply', { reapply: 'c1' }],
    ]) {
      await call('change', input);
      expect(takeEvents()).toEqual([{ cause, moves }]);
      await expectAnchors(movedAnchor);
      await call('change.undo');
      expect(takeEvents()).toEqual([{ cause: 'undo', moves: inverseMoves }]);
      await expectAnchors(ORIGINAL_ANCHOR);
    }
  });

  test('on autoRevert', async () => {
    const { call, takeEvents, expectAnchors } = await createAnchoredProject();
    await call('change', { edits, verify: FAILING_COMMAND, autoRevert: true });
    expect(takeEvents()).toEqual([
      { cause: 'apply', moves },
      { cause: 'undo', moves: inverseMoves },
    ]);
    await expectAnchors(ORIGINAL_ANCHOR);
  });

  test('on recovery after a kill', async () => {
    const { project, call, takeEvents, expectAnchors } = await createAnchoredProject();
    await killDuringVerify(project, edits);
    expect((await call('change.list')).text).toContain('c1 was reverted');
    await call('change.list');
    expect(takeEvents()).toEqual([{ cause: 'recovery', moves: inverseMoves }]);
    expect(project.read('cart.ts')).toBe(SOURCE);
    await expectAnchors(ORIGINAL_ANCHOR);
  });
});

test('the recovery at the start of a server restores anchors', async () => {
  const { project, expectAnchors } = await createAnchoredProject();
  await killDuringVerify(project, [RENAME_EDIT, MOVE_EDIT]);
  await project.mcp();
  await vi.waitUntil(() => project.exists('cart.ts'), 60_000);
  await expectAnchors(ORIGINAL_ANCHOR);
});

test('one change that reapplies a move, a rename and another move combines them', async () => {
  const { call, takeEvents, expectAnchors } = await createAnchoredProject();
  const edits = [MOVE_EDIT, { ...RENAME_EDIT, path: 'basket.ts' }, { path: 'basket.ts', moveTo: 'order.ts' }];
  for (const edit of edits) await call('change', edit);
  for (const id of ['c3', 'c2', 'c1']) await call('change.undo', { id });
  takeEvents();
  await call('change', { edits: ['c1', 'c2', 'c3'].map((reapply) => ({ reapply })) });
  expect(takeEvents()).toEqual([
    { cause: 'reapply', moves: [createRename('Cart.total', 'sum'), { from: 'cart.ts', to: 'order.ts' }] },
  ]);
  await expectAnchors('order.ts#Cart.sum');
});

test('a dry run, a rejected change and a change without effect publish no event', async () => {
  const { call, takeEvents } = recordEvents(createProject({ 'cart.ts': SOURCE }));
  await call('change', { ...RENAME_EDIT, dryRun: true });
  await expect(call('change', { edits: [MOVE_EDIT, MOVE_EDIT] })).rejects.toMatchObject({ code: 'not_found' });
  await call('change', { path: 'cart.ts', content: SOURCE });
  expect(takeEvents()).toEqual([]);
});

test('a failing subscriber is a warning, and autoRevert still reports and records the revert', async () => {
  const project = createProject({ 'cart.ts': SOURCE });
  const { call } = recordEvents(project, () => {
    throw new Error('subscriber failed');
  });
  const { text } = await call('change', { ...MOVE_EDIT, verify: FAILING_COMMAND, autoRevert: true });
  expect(text).toMatch(/^Applied c1.*subscriber failed.*\nReverted c1.*subscriber failed/s);
  expect((await call('change.list')).data).toMatchObject([{ id: 'c1', state: 'reverted' }]);
});

test('a version 1 journal is migrated, and its changes can be undone', async () => {
  const project = createProject({ 'basket.ts': SOURCE });
  mkdirSync(project.base.stateDir, { recursive: true });
  const database = new DatabaseSync(join(project.base.stateDir, 'changes.db'));
  database.exec(`
    CREATE TABLE changes (number INTEGER PRIMARY KEY, state TEXT, time TEXT, agent TEXT, undoes INTEGER, moves TEXT, size INTEGER);
    CREATE TABLE entries (change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, side TEXT, kind TEXT, mode INTEGER, bytes BLOB);
    CREATE INDEX entries_by_change ON entries (change);
    INSERT INTO changes VALUES (1, 'applied', '2026-01-01T00:00:00.000Z', 'agent-1', NULL, '[["cart.ts","basket.ts"]]', 0);
    PRAGMA user_version = 1`);
  const insertEntry = database.prepare("INSERT INTO entries VALUES (1, ?, ?, 'file', 420, ?)");
  insertEntry.run('cart.ts', 'before', Buffer.from(SOURCE));
  insertEntry.run('basket.ts', 'after', Buffer.from(SOURCE));
  database.close();

  const { call, takeEvents } = recordEvents(project);
  await call('change.undo');
  expect(takeEvents()).toEqual([{ cause: 'undo', moves: [INVERSE_FILE_MOVE] }]);
  expect(project.read('cart.ts')).toBe(SOURCE);
  expect((await call('change', RENAME_EDIT)).data.id).toBe('c2');
});
