import { describe, expect, test } from 'vitest';
import { addShopBlocks, createMapProject, UNRELATED_FILES } from '../../test/support/map.ts';

const DOCS = '.agent-context/docs';

async function getRuleLines(project, intent) {
  const text = await project.getText('explore', { intent });
  return text.split('\n').filter((line) => /^(Rule|Decision|More rules)\b/.test(line));
}

describe('doc.add', () => {
  test('writes Markdown with front matter, which doc.show and recall return', async () => {
    const project = createMapProject();
    const { cart } = await addShopBlocks(project);
    const body = 'Floats lose precision.';
    const summary = {
      id: 'money-is-whole-cents',
      file: `${DOCS}/money-is-whole-cents.md`,
      kind: 'rule',
      title: 'Money is whole cents',
      status: 'accepted',
      blocks: [cart],
      about: ['src/billing/'],
    };
    const input = { kind: 'rule', title: summary.title, body, blocks: ['Cart'], about: ['src/billing'] };
    expect(await project.execute('doc.add', input)).toEqual({
      text: 'Wrote money-is-whole-cents (rule, accepted).',
      data: summary,
    });
    expect(project.read(summary.file)).toBe(
      `---\nformat: 1\nkind: rule\ntitle: Money is whole cents\nstatus: accepted\nblocks:\n  - ${cart}\nabout:\n  - src/billing/\n---\n${body}\n`,
    );
    for (const doc of [summary.id, summary.file, 'money is WHOLE cents']) {
      expect(await project.execute('doc.show', { doc })).toEqual({
        text: `Money is whole cents (rule, accepted)\nAbout: Cart, src/billing/\n${body}`,
        data: { ...summary, body, fromRepository: false },
      });
    }
    expect(await project.getText('recall', { query: 'floats precision' })).toContain(summary.id);
  });

  test('derives a unique, portable id and a default status', async () => {
    const project = createMapProject();
    for (const [kind, title, id, status] of [
      ['decision', 'Use SQLite', 'use-sqlite', 'accepted'],
      ['proposal', 'Use SQLite', 'use-sqlite-2', 'draft'],
      ['audit', 'CON', 'doc-con', 'draft'],
      ['note', '../Größe?', 'größe', 'draft'],
    ])
      expect(await project.getData('doc.add', { kind, title })).toMatchObject({ id, kind, title, status });
    await project.expectError('doc.show', { doc: 'Use SQLite' }, 'ambiguous', 'use-sqlite-2');
    await project.expectError('doc.show', { doc: 'doc-cno' }, 'not_found', 'doc-con');
  });

  test('rejects an unknown kind, block or symbol and writes nothing', async () => {
    const project = createMapProject();
    const input = { kind: 'rule', title: 'Whole cents' };
    await project.expectError('doc.add', { ...input, kind: 'memo' }, 'bad_input', 'kind');
    await project.expectError('doc.add', { ...input, blocks: ['Stock'] }, 'not_found', 'Stock');
    await project.expectError('doc.add', { ...input, about: ['src/cart/cart.js#zzz'] }, 'not_found', 'zzz');
    expect(await project.execute('doc.list')).toEqual({ text: 'No documents.', data: [] });
  });

  test('redacts a secret in the body', async () => {
    const project = createMapProject();
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    const { file } = await project.getData('doc.add', { kind: 'note', title: 'Deploy', body: `Log in with ${token}` });
    expect(project.read(file)).toContain('Log in with ');
    expect(project.read(file)).not.toContain(token);
  });
});

describe('doc.edit', () => {
  test('changes only the specified fields and keeps the id', async () => {
    const project = createMapProject();
    const input = { kind: 'note', title: 'Use SQLite', body: 'No server.', about: ['src/cart'] };
    const added = await project.getData('doc.add', input);
    const changes = { kind: 'decision', status: 'superseded', title: 'Use a file' };
    expect(await project.execute('doc.edit', { doc: 'use-sqlite', ...changes })).toEqual({
      text: 'Changed use-sqlite (decision, superseded).',
      data: { ...added, ...changes },
    });
    expect((await project.getData('doc.show', { doc: 'use-sqlite' })).body).toBe('No server.');
    await project.execute('doc.edit', { doc: 'use-sqlite', body: 'Simpler.', about: [] });
    expect(await project.getText('doc.show', { doc: 'use-sqlite' })).toBe(
      'Use a file (decision, superseded)\nSimpler.',
    );
    await project.expectError('doc.edit', { doc: 'use-sqlite' }, 'bad_input', 'status');
    await project.expectError('doc.edit', { doc: 'unknown', status: 'done' }, 'not_found', 'doc.list');
  });

  test('preserves the BOM, CRLF line endings, comments and unknown fields', async () => {
    const project = createMapProject();
    const source = '\ufeff---\r\n# Reviewed yearly\r\nformat: 1\r\nteam: web\r\nstatus: draft\r\n---\r\n# Cents\r\n';
    project.write({ [`${DOCS}/cents.md`]: source });
    await project.execute('doc.edit', { doc: 'cents', status: 'done' });
    expect(project.read(`${DOCS}/cents.md`)).toBe(source.replace('draft', 'done'));
  });

  test.each([
    ['invalid front matter', Buffer.from('---\nkind: [rule\n---\nText\n')],
    ['a newer format', Buffer.from('---\nformat: 2\n---\nText\n')],
    ['invalid UTF-8', Buffer.from('caf\xe9\n', 'latin1')],
  ])('does not rewrite a file with %s', async (_, bytes) => {
    const project = createMapProject();
    project.write({ [`${DOCS}/broken.md`]: bytes });
    await project.expectError('doc.edit', { doc: 'broken', status: 'done' }, 'damaged_file', 'docs/broken.md');
    expect(project.read(`${DOCS}/broken.md`, null)).toEqual(bytes);
  });
});

describe('doc.list and doc.show', () => {
  test('doc.list filters by kind, status and block, and reports an unreadable file', async () => {
    const project = createMapProject();
    await addShopBlocks(project);
    const audit = await project.getData('doc.add', { kind: 'audit', title: 'Cart audit', blocks: ['Cart'] });
    project.write({ [`${DOCS}/rules/cents.md`]: '# Whole cents\n', [`${DOCS}/broken.md`]: '---\n- a\n---\n' });
    expect((await project.getText('doc.list')).split('\n')).toEqual([
      expect.stringMatching(/^broken \(note, unreadable\) .*docs\/broken\.md/),
      'cart-audit (audit, draft) Cart audit',
      'rules/cents (rule, accepted) Whole cents',
    ]);
    expect(await project.getData('doc.list', { kind: 'rule' })).toMatchObject([{ id: 'rules/cents' }]);
    expect(await project.getData('doc.list', { status: 'draft' })).toEqual([audit]);
    expect(await project.getData('doc.list', { block: 'Cart' })).toEqual([audit]);
    expect(await project.getData('doc.list', { block: 'Tax' })).toEqual([]);
    await project.expectError('doc.show', { doc: 'broken' }, 'damaged_file', 'docs/broken.md');
  });

  test('doc.show paginates a long body without losing a line', async () => {
    const project = createMapProject();
    const bodyLines = Array.from({ length: 80 }, (_, index) => `Line ${index} of the design notes.`);
    await project.execute('doc.add', { kind: 'note', title: 'Long', body: bodyLines.join('\n') });
    const pages = [];
    for (let from = 0; !Number.isNaN(from) && pages.length < bodyLines.length;) {
      const text = await project.getText('doc.show', { doc: 'long', from, budget: 200 });
      pages.push(text.match(/^Line .*/gm));
      from = Number(text.match(/characters: from (\d+)$/)?.[1]);
    }
    expect(pages.length).toBeGreaterThan(1);
    expect(pages.flat()).toEqual(bodyLines);
  });

  test('a cloned document is labelled as repository text until its body is replaced', async () => {
    const project = createMapProject({
      'tax.js': 'export function computeTax() {}\n',
      [`${DOCS}/rules/cents.md`]: '# Whole cents\n',
    });
    const doc = 'rules/cents';
    expect(await project.getText('doc.show', { doc })).toMatch(/^Whole cents \(rule, accepted; .*repository.*\)/);
    expect(await getRuleLines(project, 'computeTax')).toEqual([
      expect.stringMatching(/^Rule \(.*repository.*\): Whole cents$/),
    ]);
    await project.execute('doc.edit', { doc, status: 'draft' });
    expect((await project.getData('doc.show', { doc })).fromRepository).toBe(true);
    await project.execute('doc.edit', { doc, body: 'Use integers.' });
    expect((await project.getData('doc.show', { doc })).fromRepository).toBe(false);
  });
});

test('doc.remove deletes the file for a user, and rejects an agent', async () => {
  const project = createMapProject();
  const { id, file } = await project.getData('doc.add', { kind: 'note', title: 'Obsolete' });
  await project.expectError('doc.remove', { doc: id }, 'people_only', 'ctxos doc remove');
  expect(project.exists(file)).toBe(true);
  expect(await project.execute('doc.remove', { doc: id }, { via: 'cli' })).toEqual({
    text: 'Removed obsolete.',
    data: { id },
  });
  expect(await project.getData('doc.list')).toEqual([]);
  expect(project.exists(file)).toBe(false);
});

describe('rules in explore', () => {
  test('a rule applies through a file, directory, glob, symbol or block, and to no other code', async () => {
    const project = createMapProject();
    await addShopBlocks(project);
    project.write(UNRELATED_FILES);
    await project.execute('doc.add', { kind: 'rule', title: 'Round down', body: 'Never round up.' });
    for (const scope of [
      { about: ['src/billing/tax.js'] },
      { about: ['src/billing'] },
      { about: ['src/**/t*.js'] },
      { about: ['src/billing/tax.js#computeTax'] },
      { about: [], blocks: ['Tax'] },
    ]) {
      await project.execute('doc.edit', { doc: 'round-down', ...scope });
      expect(await getRuleLines(project, 'computeTax')).toEqual(['Rule: Round down. Never round up.']);
      expect(await getRuleLines(project, 'logWarning')).toEqual([]);
    }
  });

  test('only accepted rules and decisions apply, scoped ones first, and three are shown in full', async () => {
    const project = createMapProject();
    const about = ['src/billing/tax.js'];
    for (const input of [
      { kind: 'rule', title: 'A global rule' },
      { kind: 'rule', title: 'Draft rule', about, status: 'draft' },
      { kind: 'note', title: 'Accepted note', about, status: 'accepted' },
      { kind: 'decision', title: 'Global decision' },
      { kind: 'decision', title: 'Flat rate', about },
    ])
      await project.execute('doc.add', input);
    expect(await getRuleLines(project, 'computeTax')).toEqual(['Decision: Flat rate', 'Rule: A global rule']);
    await project.execute('doc.add', { kind: 'rule', title: 'Long rule', about, body: 'Round down. '.repeat(40) });
    await project.execute('doc.add', { kind: 'rule', title: 'Whole cents', about });
    expect(await getRuleLines(project, 'computeTax')).toEqual([
      'Decision: Flat rate',
      expect.stringMatching(/^Rule: Long rule\. Round down\..*… \(ops doc\.show \{doc: "long-rule"\}\)$/),
      'Rule: Whole cents',
      'More rules (ops doc.show): a-global-rule',
    ]);
  });

  test('`about` follows a symbol rename and a directory move', async () => {
    const project = createMapProject();
    const about = ['src/billing/tax.js#computeTax', 'src/billing', 'src/cart'];
    await project.execute('doc.add', { kind: 'rule', title: 'Round down', about });
    await project.execute('change', { path: 'src/billing/tax.js', symbol: 'computeTax', rename: 'computeVat' });
    await project.execute('change', { path: 'src/billing', moveTo: 'src/finance' });
    expect(await project.getData('doc.list')).toMatchObject([
      { about: ['src/finance/tax.js#computeVat', 'src/finance/', 'src/cart/'] },
    ]);
    expect(await getRuleLines(project, 'computeVat')).toEqual(['Rule: Round down']);
  });
});
