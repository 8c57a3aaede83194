import { describe, expect, test } from 'vitest';
import { addShopBlocks, createMapProject, PASSING_COMMAND } from '../../test/support/map.ts';

describe('plan.add', () => {
  test('creates the proposal, phases, tasks and checkpoints, and starts the first ready task', async () => {
    const project = createMapProject();
    const { cart } = await addShopBlocks(project);
    const { text, data } = await project.execute('plan.add', {
      title: 'Quantities',
      goal: 'Totals include quantities',
      proposal: 'Multiply each price.',
      start: true,
      tasks: [
        { title: 'Document', phase: 'Build', after: [2] },
        { title: 'Multiply', phase: 'build', notes: 'Use cents', blocks: ['Cart'], checkpoints: [PASSING_COMMAND] },
        { title: 'Announce', phase: 'Release', after: ['Document'] },
      ],
    });
    const [documentId, multiplyId, announceId] = data.tasks;
    const goal = 'Totals include quantities';
    const summary = { id: data.id, title: 'Quantities', goal, doc: 'quantities', done: 0, total: 3 };
    expect(data).toEqual({ ...summary, tasks: [documentId, multiplyId, announceId], active: multiplyId });

    const plan = await project.getData('plan.show');
    const [buildId, releaseId] = plan.phases.map(({ id }) => id);
    const checkpointId = plan.tasks[1].checkpoints[0].id;
    const defaults = { status: 'todo', active: false, phase: buildId, checkpoints: [], blocks: [] };
    expect(plan).toEqual({
      ...summary,
      phases: [
        { id: buildId, title: 'Build' },
        { id: releaseId, title: 'Release' },
      ],
      tasks: [
        { ...defaults, id: documentId, title: 'Document', after: [multiplyId], waitsFor: [multiplyId] },
        {
          id: multiplyId,
          title: 'Multiply',
          notes: 'Use cents',
          status: 'doing',
          active: true,
          phase: buildId,
          after: [],
          waitsFor: [],
          blocks: [{ id: cart, name: 'Cart' }],
          checkpoints: [{ id: checkpointId, command: PASSING_COMMAND, state: 'unproven' }],
        },
        {
          ...defaults,
          id: announceId,
          title: 'Announce',
          phase: releaseId,
          after: [documentId],
          waitsFor: [documentId],
        },
      ],
    });
    const checkpointLine = `[${checkpointId}] \`${PASSING_COMMAND}\` unproven`;
    expect(text.split('\n')).toEqual([
      `Plan [${data.id}]: 3 tasks, proposal quantities.`,
      `Active task [${multiplyId}] Multiply`,
      'Code: src/cart/cart.js',
      `Checkpoints for ship: ${checkpointLine}`,
    ]);
    expect((await project.getText('plan.show')).split('\n')).toEqual([
      `[${data.id}] Quantities, 0/3 done`,
      goal,
      'Document: quantities',
      'Build:',
      `todo [${documentId}] Document, after ${multiplyId}`,
      `active [${multiplyId}] Multiply`,
      `  ${checkpointLine}`,
      'Release:',
      `todo [${announceId}] Announce, after ${documentId}`,
    ]);
    expect(await project.getData('doc.show', { doc: 'quantities' })).toMatchObject({
      kind: 'proposal',
      status: 'accepted',
      blocks: [cart],
      body: 'Multiply each price.',
    });
  });

  test('without `start`, activates no task and leaves the proposal a draft', async () => {
    const project = createMapProject();
    const input = { title: 'Quantities', proposal: 'Text', tasks: [{ title: 'Multiply' }] };
    const { text, data } = await project.execute('plan.add', input);
    expect(text).toBe(`Plan [${data.id}]: 1 task, proposal quantities.`);
    expect(data.active).toBeUndefined();
    expect(await project.getData('doc.list')).toMatchObject([{ id: 'quantities', status: 'draft' }]);
    expect((await project.getData('plan.add', { title: 'Follow-up', doc: 'Quantities' })).doc).toBe('quantities');
  });

  test('rejects invalid input and writes neither plan nor proposal', async () => {
    const project = createMapProject();
    const cyclicTasks = [
      { title: 'First', after: [2] },
      { title: 'Second', after: [1] },
    ];
    const secretCommand = `deploy --token ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    for (const [input, code, messagePart] of [
      [{ doc: 'other' }, 'bad_input', 'proposal'],
      [{ doc: 'other', proposal: undefined }, 'not_found', 'other'],
      [{ start: true }, 'bad_input', 'tasks'],
      [{ tasks: cyclicTasks }, 'cycle', 'First'],
      [{ tasks: [{ title: 'First', after: ['Unknown'] }] }, 'not_found', 'Unknown'],
      [{ tasks: [{ title: 'First', blocks: ['Stock'] }] }, 'not_found', 'Stock'],
      [{ tasks: [{ title: 'First', checkpoints: [secretCommand] }] }, 'bad_input', 'secret'],
    ])
      await project.expectError('plan.add', { title: 'Invalid', proposal: 'Text', ...input }, code, messagePart);
    expect(await project.getData('plan.list')).toEqual([]);
    expect(await project.getData('doc.list')).toEqual([]);
  });

  test('rejects a duplicate title only while that plan has an open task', async () => {
    const project = createMapProject();
    const input = { title: 'Quantities', tasks: [{ title: 'Multiply' }] };
    const first = await project.getData('plan.add', input);
    await project.expectError('plan.add', input, 'exists', first.id);
    await project.execute('task.edit', { task: 'Multiply', status: 'done' });
    const second = await project.getData('plan.add', input);
    await project.expectError('plan.show', { plan: 'Quantities' }, 'ambiguous', second.id);
  });
});

describe('plan.list and plan.show', () => {
  test('report that no plan exists', async () => {
    const project = createMapProject();
    const text = expect.stringMatching(/^No plan.*plan\.add/);
    expect(await project.execute('plan.list')).toEqual({ text, data: [] });
    expect(await project.execute('plan.show')).toEqual({ text, data: null });
    await project.expectError('plan.show', { plan: 'Unknown' }, 'not_found', 'Unknown');
  });

  test('list the newest plan first, and default to the active plan, else the newest with an open task', async () => {
    const project = createMapProject();
    const oldest = await project.getData('plan.add', { title: 'Oldest', tasks: [{ title: 'A' }] });
    const middle = await project.getData('plan.add', { title: 'Middle', tasks: [{ title: 'B' }] });
    const newest = await project.getData('plan.add', { title: 'Newest' });
    expect((await project.getData('plan.show')).id).toBe(middle.id);
    await project.execute('task.start', { task: 'A' });
    expect((await project.getData('plan.show')).id).toBe(oldest.id);
    expect((await project.getData('plan.show', { plan: 'newest' })).id).toBe(newest.id);
    expect(await project.execute('plan.list')).toEqual({
      text: `[${newest.id}] Newest, 0/0 done\n[${middle.id}] Middle, 0/1 done\n[${oldest.id}] Oldest, 0/1 done, active`,
      data: [
        { id: newest.id, title: 'Newest', done: 0, total: 0, active: false },
        { id: middle.id, title: 'Middle', done: 0, total: 1, active: false },
        { id: oldest.id, title: 'Oldest', done: 0, total: 1, active: true },
      ],
    });
  });

  test('plan.show truncates its text to `budget`, but not its data', async () => {
    const project = createMapProject();
    const tasks = Array.from({ length: 40 }, (_, index) => ({ title: `Migrate table ${index}` }));
    await project.execute('plan.add', { title: 'Migration', tasks });
    const { text, data } = await project.execute('plan.show', { budget: 200 });
    const shownCount = text.match(/^todo /gm).length;
    expect(text.split('\n').at(-1)).toBe(`+${tasks.length - shownCount} lines: raise budget`);
    expect(data.tasks).toMatchObject(tasks);
  });
});

test('plan.edit sets and clears fields', async () => {
  const project = createMapProject();
  const { id } = await project.getData('plan.add', { title: 'Quantities', tasks: [{ title: 'Multiply' }] });
  await project.execute('doc.add', { kind: 'proposal', title: 'Cart design' });
  const expected = { id, title: 'Totals', doc: 'cart-design', done: 0, total: 1 };
  expect(
    await project.execute('plan.edit', { plan: 'Quantities', title: 'Totals', goal: 'Exact', doc: 'Cart design' }),
  ).toEqual({ text: `[${id}] Totals, 0/1 done`, data: { ...expected, goal: 'Exact' } });
  expect(await project.getData('plan.edit', { plan: id, goal: '' })).toEqual(expected);
  await project.expectError('plan.edit', { plan: id }, 'bad_input', 'goal');
  await project.expectError('plan.edit', { plan: id, title: 'Other', doc: 'unknown' }, 'not_found', 'unknown');
  expect(await project.getData('plan.list')).toEqual([{ ...expected, active: false }]);
});

test('plan.edit rejects the title of another open plan, ignoring case as plan.add does', async () => {
  const project = createMapProject();
  const open = await project.getData('plan.add', { title: 'Quantities', tasks: [{ title: 'Multiply' }] });
  const { id } = await project.getData('plan.add', { title: 'Taxes', tasks: [{ title: 'Round' }] });
  await project.expectError('plan.edit', { plan: id, title: 'quantities' }, 'exists', open.id);
  await project.expectError('plan.add', { title: 'quantities' }, 'exists', open.id);
  expect((await project.getData('plan.edit', { plan: id, title: 'TAXES' })).title).toBe('TAXES');
  await project.execute('task.edit', { task: 'Multiply', status: 'done' });
  expect((await project.getData('plan.edit', { plan: id, title: 'Quantities' })).title).toBe('Quantities');
});

test('phase.edit rejects the title of another phase only within the same plan', async () => {
  const project = createMapProject();
  await project.execute('plan.add', { title: 'Older', tasks: [{ title: 'Announce', phase: 'Release' }] });
  const tasks = ['Design', 'Build'].map((phase) => ({ title: `${phase} task`, phase }));
  await project.execute('plan.add', { title: 'Current', tasks });
  await project.expectError('phase.edit', { phase: 'Build', title: 'design' }, 'exists', 'design');
  await project.execute('phase.edit', { phase: 'Design', title: 'DESIGN' });
  await project.execute('phase.edit', { phase: 'Build', title: 'Release' });
  expect((await project.getData('plan.show')).phases).toMatchObject([{ title: 'DESIGN' }, { title: 'Release' }]);
});

test('plan.remove removes tasks, phases and checkpoints, and keeps the proposal', async () => {
  const project = createMapProject();
  const tasks = [{ title: 'Multiply', phase: 'Build', checkpoints: [PASSING_COMMAND] }, { title: 'Announce' }];
  const { id } = await project.getData('plan.add', { title: 'Quantities', proposal: 'Text', tasks, start: true });
  expect(await project.execute('plan.remove', { plan: 'Quantities' })).toEqual({
    text: 'Removed Quantities and 2 tasks.',
    data: { id },
  });
  expect(await project.getData('plan.list')).toEqual([]);
  expect(await project.getData('doc.list')).toMatchObject([{ id: 'quantities' }]);
  await project.expectError('plan.remove', { plan: id }, 'not_found', id);
  await project.expectError('task.start', { task: 'Multiply' }, 'not_found', 'Multiply');
  await project.expectError('phase.edit', { phase: 'Build', title: 'Make' }, 'not_found', 'Build');
  await project.expectError('verify', { checkpoint: PASSING_COMMAND }, 'not_found', PASSING_COMMAND);
});

test('phase.edit renames and reorders a phase of the current plan', async () => {
  const project = createMapProject();
  const tasks = ['Design', 'Build', 'Rollout'].map((phase) => ({ title: `${phase} task`, phase }));
  await project.execute('plan.add', { title: 'Older', tasks });
  await project.execute('plan.add', { title: 'Current', tasks });
  const { id } = (await project.getData('plan.show')).phases[2];
  expect(await project.execute('phase.edit', { phase: 'Rollout', title: 'Release', before: 'Build' })).toEqual({
    text: `[${id}] Release`,
    data: { id, title: 'Release' },
  });
  expect(await project.getData('plan.show')).toMatchObject({
    phases: [{ title: 'Design' }, { title: 'Release' }, { title: 'Build' }],
    tasks: [{ title: 'Design task' }, { title: 'Rollout task' }, { title: 'Build task' }],
  });
  expect((await project.getText('plan.show', { plan: 'Older' })).match(/^\w+:$/gm)).toEqual([
    'Design:',
    'Build:',
    'Rollout:',
  ]);
  await project.expectError('phase.edit', { phase: id }, 'bad_input', 'before');
  await project.expectError('phase.edit', { phase: id, before: 'Unknown' }, 'not_found', 'Unknown');
});

test('explore without arguments resumes the next or active task, and omits a finished plan', async () => {
  const project = createMapProject();
  const tasks = [{ title: 'Multiply', notes: 'Use cents' }];
  const plan = await project.getData('plan.add', { title: 'Quantities', proposal: 'Text', tasks });
  const heading = `Plan [${plan.id}] Quantities, 0/1 done (ops doc.show {doc: "quantities"})`;
  expect(await project.getText('explore')).toContain(`${heading}\nNext: [${plan.tasks[0]}] Multiply.`);
  await project.execute('task.start');
  expect(await project.getText('explore', {}, { agent: 'agent-2' })).toContain(
    `${heading}\nActive task [${plan.tasks[0]}] Multiply: Use cents`,
  );
  await project.execute('task.edit', { task: 'Multiply', status: 'done' });
  expect(await project.getText('explore', {}, { agent: 'agent-3' })).not.toContain(plan.id);
});
