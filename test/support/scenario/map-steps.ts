import { renameSync, rmSync } from 'node:fs';
import { PASSING_COMMAND } from './inputs.ts';

export async function runMapSteps({ project, step }) {
  await step('plan.show (no plan)');
  await step('map.derive');
  await step('block.add', { name: 'Totals', anchors: ['src/cart/cart.js#computeTotal'], summary: 'Sums prices' });
  await project.call('block.add', { name: 'Levy', anchors: ['src/tax/tax.js#addTax'] });
  await project.call('block.add', { name: 'Outbox', anchors: ['src/mail/mail.js#sendMail', 'src/mail/queue.js'] });
  await step('block.edit', { block: 'Levy', summary: 'Adds tax' });
  await step('chain.add', { name: 'Checkout', blocks: ['Totals'] });
  await step('chain.edit', { chain: 'Checkout', blocks: ['Totals', 'Levy'] });
  await step('link.add', { from: 'Totals', to: 'Outbox', type: 'emits' });

  const document = {
    kind: 'rule',
    title: 'Use cents',
    body: 'Never use floats.',
    status: 'accepted',
    blocks: ['Totals'],
    about: ['src/cart'],
  };
  const { id: doc } = await step('doc.add', document);
  await step('doc.edit', { doc, body: 'Never use floating point.' });
  await step('doc.list');
  await step('doc.show', { doc });

  const tasks = [
    { title: 'Round', phase: 'Build', notes: 'Half up', blocks: ['Totals'], checkpoints: [PASSING_COMMAND] },
    { title: 'Announce', phase: 'Release', after: ['Round'] },
  ];
  await step('plan.add', { title: 'Rounding', goal: 'Whole cents', doc, tasks, start: true });
  await step('plan.add (not started)', { title: 'Refunds', tasks: [{ title: 'Design refunds' }] });
  await step('plan.edit', { plan: 'Rounding', goal: 'Integer cents' });
  await step('phase.edit', { phase: 'Release', title: 'Publish' });
  await step('task.add', { plan: 'Rounding', title: 'Document', phase: 'Publish' });
  await step('task.edit', { task: 'Document', notes: 'In the README' });
  await step('task.start', { task: 'Round' });
  const checkpoint = await step('checkpoint.add', { task: 'Round', name: 'lint', command: 'node -e "0"', cwd: 'src' });
  await step('verify (checkpoint)', { checkpoint: checkpoint.id });
  await step('plan.list');
  await step('plan.show', { plan: 'Rounding' });
  await step('block.show', { block: 'Totals' });
  await step('block.show (with memories)', { block: 'Levy' });
  await step('screen.station', { block: 'Levy' });
  await step('screen.map');
  await step('map.show');
  await step('map.show (layout)', { layout: true, links: 'all' });
  await step('map.export', { format: 'mermaid' });
  await step('map.export (file)', { format: 'svg', file: 'map.svg' });

  renameSync(project.path('src/mail/mail.js'), project.path('src/mail/sender.js'));
  rmSync(project.path('src/mail/queue.js'));
  await step('map.check');
  await step('map.show (missing anchor)');
  await step('block.show (missing anchor)', { block: 'Outbox' });

  await step('checkpoint.remove', { checkpoint: checkpoint.id });
  await step('task.remove', { task: 'Document' });
  await step('plan.remove', { plan: 'Refunds' });
  await step('link.remove', { from: 'Totals', to: 'Outbox' });
  await step('chain.remove', { chain: 'Checkout' });
  await step('block.remove', { block: 'Outbox' });
  await step('doc.remove', { doc });

  // A union merge in git leaves two lines for a record that both branches edited.
  const graphPath = '.agent-context/graph.json';
  const duplicateLine = (line) => line + line.replace('Sums prices', 'Adds prices');
  project.write({ [graphPath]: project.read(graphPath).replace(/^.*Sums prices.*\n/m, duplicateLine) });
  await step('map.check (merge conflict)');
}
