import { rmSync } from 'node:fs';
import { createChat } from '../chat.ts';
import { writeEmbeddingModel } from '../embedding-model.ts';
import { createProject } from '../project.ts';
import { FAILING_COMMAND, FILES, PASSING_COMMAND } from './inputs.ts';

export async function runMemorySteps({ project, step }) {
  const rememberFact = async (text, fields) => (await project.call('remember', { text, ...fields })).data.ids[0];
  const details = {
    type: 'domain',
    about: ['src/tax/tax.js#addTax'],
    tags: ['tax'],
    source: 'README.md',
    confidence: 0.9,
  };
  const { ids } = await step(
    'remember',
    { text: 'Tax is added once, in cents', expires: '2999-01-01', ...details },
    {},
  );
  const [id] = ids;
  const oldId = await rememberFact('Staging listens on port 1111');
  await step('remember (supersedes)', { text: 'Staging listens on port 2222', supersedes: oldId }, {});
  await step('remember (contradiction)', { text: 'Staging listens on port 3333' }, {});
  const state = {
    focus: 'Tax',
    next: 'Round totals',
    threads: 'Refunds',
    questions: 'Which rate?',
    environment: 'Node',
  };
  await step(
    'remember (state)',
    { state, journal: 'Raised the tax', persona: 'Prefers short answers', offload: true },
    {},
  );
  await project.call('remember', { journal: 'Rounded the totals' });

  await step('memory.review');
  await step('memory.approve', { id: [id] });
  await step('memory.reject', { id: [await rememberFact('Refunds take a year')] });
  await step('memory.edit', { id, text: 'Tax is added once, in integer cents' });
  await step('memory.confirm', { id: [id] });
  await step('memory.pin', { id: [id] });
  await step('memory.unpin', { id: [id] });
  const deletedId = await rememberFact('The launch is called heron');
  await step('memory.delete', { id: [deletedId] });
  await step('memory.restore', { id: [deletedId] });

  const artifact = await step('artifact.add', {
    name: 'load.txt',
    content: 'Peak of 900 requests',
    description: 'Load test',
    source: 'staging',
    memories: [id],
  });
  await step('artifact.list');
  await step('artifact.read', { id: artifact.id });
  await step('memory.get', { id });
  await step('memory.list');
  await step('memory.list (superseded)', { status: 'superseded' });
  await step('recall', { query: 'tax cents' });
  await step('recall (artifact)', { query: 'load test peak requests' });
  await step('recall (citation)', { query: id });
  await step('recall (no match)', { query: 'zzzqqq' });
  await step('explore (with memories)', { intent: 'Fix the tax in addTax' }, {});
  await step('artifact.remove', { id: artifact.id });

  await step('memory.forget (no match)', { text: 'zzzyyyxxx' });
  await step('memory.forget (preview)', { id: [deletedId] });
  await step('memory.forget', { id: [deletedId], yes: true });
  const invalidPath = '.agent-context/memory_objects/domain/invalid.md';
  project.write({ [invalidPath]: '---\ntype: [\n---\nText\n' });
  await step('memory.check');
  rmSync(project.path(invalidPath));

  await step('policy.set', { type: 'domain', retention: 400, review: 'later', weight: 1 });
  await step('policy.access', {
    client: 'other-client',
    read: { types: ['domain'], scopes: ['base'], sensitivities: ['public'] },
    write: false,
  });
  await step('policy.show');
  await step('audit-trail.list', { limit: 200 });
  await step('screen.audit', { id });
  await step('audit-trail.verify');
  await step('audit-trail.verify (wrong head)', { head: '0'.repeat(64) });

  await step('tune (no queries)');
  await step('feedback.add', { kind: 'miss', query: 'levy', citations: [id], note: 'Another word for tax' });
  await step('feedback.list');
  await step('tune');
  await step('tune (reset)', { reset: true });
  await step('scorecard');
}

export async function runSessionSteps({ project, step }) {
  await project.call('explore', { intent: 'Document the shop in the README' });
  await project.call('change', { path: 'README.md', append: 'Ships worldwide.', verify: FAILING_COMMAND });
  await step('explore (brief)', {}, {});
  await step('status');
  await step('state.show');
  await step('state.show (section)', { section: 'focus' });
  for (const questions of ['Which currency?', 'Which tax rate?'])
    await project.call('remember', { state: { questions } });
  await step('state.history', { section: 'questions' });
  await step('state.restore', { section: 'questions' });
  await project.call('remember', { clear: ['questions'] });
  await step('journal.list');
  await step('journal.archive (dry run)', { keep: 1, dryRun: true });
  await step('journal.archive', { keep: 1 });
  await step('stats');
  await step('bases.trust');
  await step('screen.readmes');
  await step('screen.page (file)', { path: 'README.md' });
  await step('screen.page (directory)', { path: 'src' });
  await step('screen.image', { path: 'logo.svg' });
  await step('screen.pulse');
  await step('screen.options');
  await step('screen.memories');
  await step('screen.journal');
  await step('off');
  await step('status (off)');
  await step('bases');
  await step('on');
  project.commit();
}

export async function runChatSteps({ createStepRunner }) {
  const project = createProject(FILES);
  const [step, chat] = [createStepRunner(project), createChat(project)];
  await chat.playTurn('Round the totals. Never touch README.md. We use pnpm.', 'Rounded.', async () => {
    await project.call('verify', { command: PASSING_COMMAND });
    project.write({ 'src/tax/tax.js': '' });
  });
  await step('chat.list');
  await step('chat.show');
  await step('screen.chat', { id: chat.name });
  await step('screen.search', { query: 'totals' });
  await step('screen.runs');
  await step('screen.run', { id: 'r1' });
  await step('screen.log-index', { id: 'r1' });
  await step('screen.log', { id: 'r1' });
  await step('chat.capture');
  await step('instruction.list');
  await step('instruction.confirm', { id: ['n1'] });
  await step('instruction.dismiss', { id: ['n2'] });
}

export async function runModelSteps({ step }) {
  await step('models.status (no model)');
  await step('models.install', { model: writeEmbeddingModel([['tax', 'levy']]) });
  await step('models.index');
  await step('models.status');
  await step('models.remove');
}
