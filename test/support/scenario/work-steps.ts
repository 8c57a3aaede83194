import { writeFileSync } from 'node:fs';
import { vi } from 'vitest';
import { CLI_CALLER } from '../project.ts';
import { createPath, FAILING_COMMAND, PASSING_COMMAND } from './inputs.ts';

export async function runCodeSteps({ project, step }) {
  await step('index');
  await step('explore (task)', { intent: 'Fix the rounding in computeTotal' }, {});
  await step('explore (location)', { intent: 'Where is the tax added?' });
  await step('explore (callers)', { intent: 'Who calls addTax?' });
  await step('explore (no match)', { intent: 'zzzqqq' });
  await step('explore (paths)', { paths: ['src/cart/cart.js'] });
  for (const view of ['code', 'outline', 'callers', 'callees', 'tests'])
    await step(`inspect (${view})`, { paths: ['src/cart/cart.js#computeTotal'], view });
  await step('inspect (pattern)', { pattern: 'addTax' });
  await step('inspect (directory)', { paths: ['src'] });

  const edit = { path: 'src/tax/tax.js', find: '* 2', replace: '* 3' };
  await step('change (dry run)', { ...edit, dryRun: true });
  await step('change', edit);
  await step('change (no difference)', { path: edit.path, content: project.read(edit.path) });
  await step('change.diff');
  const { entries: changes } = await step('screen.changes');
  await step('screen.change', { id: changes[0].id });
  await step('change.undo');
  await step('change (syntax error)', { path: edit.path, append: 'function (' });
  await project.call('change.undo', {}, CLI_CALLER);
  await step('change (reverted)', { ...edit, verify: FAILING_COMMAND, autoRevert: true });
  await step('change (verified)', { ...edit, verify: PASSING_COMMAND }, {});
  await step('change.list');
  await step('ops (help)', { action: 'help' });
  await step('ops (action)', { action: 'change.list', args: { limit: 1 } });
}

export async function runCommandSteps({ project, step }) {
  await step('verify (fail)', { command: FAILING_COMMAND }, {});
  await step('ship (unverified)', { summary: 'Raise the tax', unverified: 'The check needs a database' });
  project.write({ 'NOTES.txt': 'A new tree\n' });
  const { id } = await step('verify (pass)', { command: PASSING_COMMAND }, {});
  await step('verify (handle)', { handle: id });
  await step('ship', { summary: 'Raise the tax' }, {});
  const receipt = await step('receipt.get', { id });
  await step('receipt.check', { receipt: id });
  const alteredPath = createPath('receipt.json');
  writeFileSync(alteredPath, JSON.stringify({ ...receipt, command: 'other' }));
  await step('receipt.check (invalid)', { receipt: alteredPath });

  vi.stubEnv('CTXOS_WAIT_SECONDS', '0.05');
  const running = await step(
    'verify (running)',
    { command: 'node -e "setTimeout(() => {}, 60000)"' },
    {},
    { longLived: true },
  );
  await step('receipt.list');
  await step('verify.stop', { handle: running.id });

  try {
    await step('process.start', { command: 'node server.js', name: 'web', ready: 'listening' });
    await step('process.wait', { name: 'web' });
    await step('process.list');
    await step('process.log', { name: 'web' });
    await step('process.restart', { name: 'web' });
  } finally {
    await step('process.stop', { name: 'web' });
  }
  await step('process.start (exited)', { command: FAILING_COMMAND, name: 'job', ready: 'listening' });

  await step('allow.add', { commands: ['node *', 'npm test'] });
  await step('allow.add (everywhere)', { commands: ['node *'], everywhere: true });
  await step('allow.list');
  await step('allow.remove', { commands: ['npm test'] });
  await step('allow.off');
  await step('allow.off (everywhere)', { everywhere: true });
}
