import { describe, expect, test } from 'vitest';
import {
  addShopBlocks,
  createMapProject,
  PASSING_COMMAND,
  QUANTITY_CHECK,
  QUANTITY_EDIT,
} from '../../test/support/map.ts';

/** A plan with the task Multiply, which has `checkpoints`, and the task Announce, which depends on it. */
async function createFixture({ checkpoints = [], start = false } = {}) {
  const project = createMapProject();
  const tasks = [
    { title: 'Multiply', checkpoints },
    { title: 'Announce', after: [1] },
  ];
  const plan = await project.getData('plan.add', { title: 'Quantities', tasks, start });
  return { project, multiplyId: plan.tasks[0], announceId: plan.tasks[1] };
}

const getTasks = async (project) => (await project.getData('plan.show', { plan: 'Quantities' })).tasks;
const getCheckpoints = async (project) => (await getTasks(project))[0].checkpoints;

describe('task.add', () => {
  test('appends to the current plan or to the named one', async () => {
    const { project, multiplyId } = await createFixture();
    const { tax } = await addShopBlocks(project);
    const { text, data } = await project.execute('task.add', {
      title: 'Apply tax',
      notes: 'Flat rate',
      phase: 'Billing',
      after: ['Multiply'],
      blocks: ['Tax'],
      checkpoints: [PASSING_COMMAND, PASSING_COMMAND],
    });
    expect(data).toEqual({ id: expect.stringMatching(/^t_\w+$/), title: 'Apply tax', status: 'todo' });
    expect(text).toBe(`[${data.id}] todo: Apply tax`);
    expect((await getTasks(project))[2]).toMatchObject({
      ...data,
      notes: 'Flat rate',
      phase: expect.stringMatching(/^ph_/),
      after: [multiplyId],
      blocks: [{ id: tax }],
      checkpoints: [{ command: PASSING_COMMAND }],
    });
    await project.execute('plan.add', { title: 'Other' });
    await project.execute('task.add', { title: 'Clean up', plan: 'Other' });
    expect((await project.getData('plan.show', { plan: 'Other' })).tasks).toMatchObject([{ title: 'Clean up' }]);
  });

  test('a number in `after` is a position in the plan, as in task.edit', async () => {
    const { project, multiplyId, announceId } = await createFixture();
    const { id } = await project.getData('task.add', { title: 'Apply tax', after: [1] });
    expect((await getTasks(project))[2]).toMatchObject({ id, after: [multiplyId] });
    await project.execute('task.edit', { task: id, after: ['2'] });
    expect((await getTasks(project))[2].after).toEqual([announceId]);
    await project.expectError('task.add', { title: 'Clean up', after: [4] }, 'not_found', '4');
  });

  test('requires a plan, as task.start does', async () => {
    const project = createMapProject();
    await project.expectError('task.add', { title: 'Multiply' }, 'no_plan', 'plan.add');
    await project.expectError('task.start', {}, 'no_plan', 'plan.add');
  });
});

describe('task.start', () => {
  test('starts the next ready task, is idempotent, and resets the previous task on a switch', async () => {
    const { project, multiplyId } = await createFixture();
    const expected = {
      text: `Active task [${multiplyId}] Multiply`,
      data: { id: multiplyId, title: 'Multiply', status: 'doing' },
    };
    expect(await project.execute('task.start')).toEqual(expected);
    const { id } = await project.getData('task.add', { title: 'Refactor', notes: 'Keep the API' });
    expect(await project.execute('task.start')).toEqual(expected);
    expect(await project.getText('task.start', { task: 'refactor' })).toBe(
      `Active task [${id}] Refactor: Keep the API`,
    );
    expect(await getTasks(project)).toMatchObject([
      { status: 'todo', active: false },
      { status: 'todo', active: false },
      { status: 'doing', active: true },
    ]);
  });

  test('rejects a blocked task until its dependency is closed, and a plan with no open task', async () => {
    const { project, multiplyId, announceId } = await createFixture();
    await project.expectError('task.start', { task: 'Announce' }, 'blocked', multiplyId);
    await project.execute('task.edit', { task: multiplyId, status: 'dropped' });
    expect((await project.getData('task.start')).id).toBe(announceId);
    await project.execute('task.edit', { task: announceId, status: 'done' });
    await project.expectError('task.start', {}, 'no_task', 'task.add');
    expect(await project.getData('plan.show')).toMatchObject({ done: 1, total: 1 });
  });
});

describe('task.edit and task.remove', () => {
  test('task.edit changes the title, notes, dependencies, blocks, order and phase', async () => {
    const { project, multiplyId, announceId } = await createFixture();
    const { cart } = await addShopBlocks(project);
    const changes = { title: 'Publish', notes: 'By email', after: [], blocks: ['Cart'], before: 'Multiply' };
    expect(await project.execute('task.edit', { task: 'Announce', ...changes })).toEqual({
      text: `[${announceId}] todo: Publish`,
      data: { id: announceId, title: 'Publish', status: 'todo' },
    });
    expect(await getTasks(project)).toMatchObject([
      { id: announceId, notes: 'By email', after: [], blocks: [{ id: cart }] },
      { id: multiplyId },
    ]);
    await project.execute('task.edit', { task: 'Publish', phase: 'Release' });
    expect((await project.getText('plan.show')).split('\n').slice(1)).toEqual([
      `todo [${multiplyId}] Multiply`,
      'Release:',
      `todo [${announceId}] Publish`,
    ]);
  });

  test('a rejected task.edit changes nothing', async () => {
    const { project, multiplyId } = await createFixture({ checkpoints: [PASSING_COMMAND] });
    const graphBefore = project.read('.agent-context/graph.json');
    for (const [input, code, messagePart] of [
      [{ task: 'Multiply' }, 'bad_input', 'title'],
      [{ task: 'Multiply', status: 'doing' }, 'bad_input', 'status'],
      [{ task: 'Multipyl', title: 'Other' }, 'not_found', 'Multiply'],
      [{ task: 'Multiply', after: ['Announce'] }, 'cycle', 'Multiply'],
      [{ task: 'Announce', status: 'done' }, 'blocked', multiplyId],
      [{ task: 'Multiply', status: 'done' }, 'unproven', PASSING_COMMAND],
    ])
      await project.expectError('task.edit', input, code, messagePart);
    expect(project.read('.agent-context/graph.json')).toBe(graphBefore);
  });

  test.each(['todo', 'done', 'dropped'])('setting the status to %s deactivates the task', async (status) => {
    const { project, multiplyId } = await createFixture({ checkpoints: [PASSING_COMMAND], start: true });
    await project.execute('verify', { command: PASSING_COMMAND });
    expect(await project.getText('task.edit', { task: 'Multiply', status })).toBe(
      `[${multiplyId}] ${status}: Multiply`,
    );
    expect((await getTasks(project))[0]).toMatchObject({ status, active: false });
  });

  test('task.remove removes its checkpoints and unblocks its dependents', async () => {
    const { project, multiplyId, announceId } = await createFixture({ checkpoints: [PASSING_COMMAND], start: true });
    expect(await project.execute('task.remove', { task: 'Multiply' })).toEqual({
      text: 'Removed Multiply.',
      data: { id: multiplyId },
    });
    expect(await getTasks(project)).toMatchObject([{ id: announceId, after: [], waitsFor: [] }]);
    await project.expectError('task.remove', { task: multiplyId }, 'not_found', multiplyId);
    await project.expectError('checkpoint.remove', { checkpoint: PASSING_COMMAND }, 'not_found', PASSING_COMMAND);
  });
});

describe('checkpoints', () => {
  test('checkpoint.add defaults to the active task, and renames a duplicate command', async () => {
    const { project, multiplyId, announceId } = await createFixture();
    const command = PASSING_COMMAND;
    await project.expectError('checkpoint.add', { command }, 'no_task', 'task.start');
    await project.execute('task.start');
    const { text, data } = await project.execute('checkpoint.add', { command });
    expect(data).toEqual({ id: expect.stringMatching(/^k_\w+$/), task: multiplyId });
    expect(text).toBe(`[${data.id}] for "Multiply"`);
    expect(await project.getData('checkpoint.add', { command, name: 'unit' })).toEqual(data);
    expect((await project.getData('checkpoint.add', { command, task: 'Announce' })).task).toBe(announceId);
    await project.expectError('checkpoint.add', { command, cwd: 'src/cart/cart.js' }, 'bad_path', 'cart.js');
    await project.expectError('checkpoint.add', { command, cwd: '..' }, 'outside_base', '..');
    await project.expectError('checkpoint.add', { command: ' ' }, 'bad_input', 'command');
    expect(await getCheckpoints(project)).toEqual([{ id: data.id, name: 'unit', command, state: 'unproven' }]);
  });

  test('checkpoint.remove accepts an id, name or command, and prefers the active task', async () => {
    const { project } = await createFixture({ checkpoints: ['npm test', 'npm run lint'], start: true });
    await project.execute('checkpoint.add', { command: 'npm run build', name: 'build' });
    await project.execute('checkpoint.add', { command: 'npm test', task: 'Announce' });
    const checkpoints = await getCheckpoints(project);
    for (const [index, checkpoint] of ['npm test', checkpoints[1].id, 'build'].entries()) {
      const { id, command } = checkpoints[index];
      expect(await project.execute('checkpoint.remove', { checkpoint })).toEqual({
        text: `Removed \`${command}\`.`,
        data: { id },
      });
    }
    expect(await getTasks(project)).toMatchObject([{ checkpoints: [] }, { checkpoints: [{ command: 'npm test' }] }]);
  });

  test('the state is derived from the receipts for that command and the current files', async () => {
    const { project } = await createFixture({ checkpoints: [QUANTITY_CHECK], start: true });
    await project.execute('verify', { command: PASSING_COMMAND });
    const [{ id, state }] = await getCheckpoints(project);
    expect(state).toBe('unproven');
    expect(await project.getText('verify', { checkpoint: id })).toMatch(/^FAIL r2/);
    expect(await getCheckpoints(project)).toMatchObject([{ state: 'failed', receipt: 'r2' }]);
    await project.execute('change', { ...QUANTITY_EDIT, verify: QUANTITY_CHECK });
    expect(await getCheckpoints(project)).toMatchObject([{ state: 'passed', receipt: 'r3', at: expect.any(String) }]);
    project.write({ 'src/discount.js': 'export const RATE = 0.1;\n' });
    expect(await project.getText('plan.show')).toContain(`  [${id}] \`${QUANTITY_CHECK}\` outdated\n`);
    await project.expectError('ship', { summary: 'Multiply' }, 'unproven', 'outdated');
  });

  test('verify runs a named checkpoint in its `cwd`, and no other receipt passes it', async () => {
    const { project } = await createFixture({ start: true });
    const command = 'git ls-files --error-unmatch cart.js';
    const { id } = await project.getData('checkpoint.add', { command, name: 'tracked', cwd: 'src/cart' });
    await project.execute('verify', { command });
    expect(await getCheckpoints(project)).toMatchObject([{ cwd: 'src/cart', state: 'unproven' }]);
    await project.expectError('verify', { checkpoint: 'tracked', command: PASSING_COMMAND }, 'bad_input', command);
    expect(await project.getText('verify', { checkpoint: 'tracked' })).toMatch(/^PASS r2/);
    expect(await project.getText('plan.show')).toContain(`[${id}] tracked: \`${command}\` in src/cart passed`);
  });

  test('a cloned plan has no active task, and verify rejects its checkpoint until the command was run', async () => {
    const origin = await createFixture({ checkpoints: [PASSING_COMMAND], start: true });
    const clone = createMapProject({ '.agent-context/graph.json': origin.project.read('.agent-context/graph.json') });
    expect(await clone.getText('plan.show')).toMatch(/^doing \[\w+\] Multiply \(.*repository.*\)$/m);
    await clone.expectError('task.start', {}, 'no_task', 'Quantities');
    const [{ id }] = await getCheckpoints(clone);
    await clone.expectError('verify', { checkpoint: id }, 'foreign_command', PASSING_COMMAND);
    await clone.execute('verify', { command: PASSING_COMMAND });
    expect(await clone.getText('verify', { checkpoint: id })).toMatch(/^PASS r2/);
  });
});

describe('ship', () => {
  test('is rejected until every checkpoint passes, then closes the task with its receipts', async () => {
    const checkpoints = [PASSING_COMMAND, QUANTITY_CHECK];
    const { project, announceId } = await createFixture({ checkpoints, start: true });
    const summary = 'Count quantities';
    await project.execute('change', { ...QUANTITY_EDIT, verify: PASSING_COMMAND });
    await project.expectError('ship', { summary }, 'unproven', `\`${QUANTITY_CHECK}\` unproven`);
    expect((await getTasks(project))[0]).toMatchObject({ status: 'doing', active: true });
    await project.execute('verify', { checkpoint: QUANTITY_CHECK });
    const { text, data } = await project.execute('ship', { summary });
    expect(data.verified).toBe(true);
    expect(text.split('\n')).toEqual([
      expect.stringMatching(/^Shipped\. Passed: /),
      'Closed "Multiply" (1/2).',
      expect.stringContaining(`Next: [${announceId}] Announce.`),
    ]);
    expect(await getTasks(project)).toMatchObject([
      { status: 'done', active: false, shipped: { summary, receipts: ['r1', 'r2'], at: expect.any(String) } },
      { status: 'todo', waitsFor: [] },
    ]);
  });

  test('change with `verify` and `ship` closes the task in one call', async () => {
    const { project } = await createFixture({ checkpoints: [QUANTITY_CHECK], start: true });
    const text = await project.getText('change', { ...QUANTITY_EDIT, verify: QUANTITY_CHECK, ship: 'Multiply' });
    expect(text).toContain('Closed "Multiply" (1/2).');
    expect((await getTasks(project))[0]).toMatchObject({ status: 'done', shipped: { receipts: ['r1'] } });
  });

  test('with `unverified`, records the reason, which restarting the task clears', async () => {
    const { project, multiplyId } = await createFixture({ checkpoints: [QUANTITY_CHECK], start: true });
    const text = await project.getText('ship', { summary: 'Partial', unverified: 'CI is down' });
    expect(text).toMatch(/^Shipped UNVERIFIED.*\nClosed "Multiply" \(1\/2\)\./);
    expect(await project.getText('plan.show')).toContain(`done UNVERIFIED [${multiplyId}] Multiply`);
    expect((await getTasks(project))[0].shipped).toMatchObject({
      receipts: [],
      unverified: expect.stringContaining('CI is down'),
    });
    await project.execute('task.start', { task: multiplyId });
    expect((await getTasks(project))[0]).not.toHaveProperty('shipped');
  });

  test('is rejected when the checkpoints of the active task cannot be read', async () => {
    const { project } = await createFixture({ checkpoints: [QUANTITY_CHECK], start: true });
    project.write({ '.agent-context/graph.json': '{"version":' });
    await project.execute('verify', { command: PASSING_COMMAND });
    await project.expectError('ship', { summary: 'Multiply' }, 'unproven', 'graph.json');
  });
});
