import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempPath, createTransferProject } from '../../test/support/transfer.ts';
import { parseManifest } from '../memory/manifest.ts';

const RULES = `# Shop

- Totals come from \`computeTotal\` in \`src/cart.ts\`.
- Taxes are worked out in \`src/tax.ts\`.
- Discounts go through \`applyDiscount()\` first.
- The database is at postgres://app:dummy-pw-4242@db.example/shop
- Always keep every price in whole cents.
- Create \`src/new.ts\` for another module.
- Each build is written to \`src/out/\`.
- Edit with \`apply_patch\`.
- \`oldFee()\` (deleted)

## Naming

- Functions are verbs: \`get_user\`, in \`snake_case\`.
`;

function createShopProject() {
  const project = createTransferProject(
    {
      'CLAUDE.md': RULES,
      '.cursorrules': 'Always keep every price in whole cents.\n',
      'src/cart.ts': 'export function computeTotal() {}',
      'src/tax.ts': '',
    },
    { git: true },
  );
  rmSync(project.path('src/tax.ts'));
  project.commit();
  return project;
}

test("an audit reports each finding's file and line, shows no secret, and modifies no file", async () => {
  const project = createShopProject();
  const { text, data } = await project.run('audit', {});
  const listFindingLocations = (...kinds) =>
    data.findings.filter(({ kind }) => kinds.includes(kind)).map(({ file, line }) => `${file}:${line}`);
  expect(listFindingLocations('gone-file', 'gone-symbol', 'secret', 'repeat').sort()).toEqual([
    'CLAUDE.md:4',
    'CLAUDE.md:5',
    'CLAUDE.md:6',
    'CLAUDE.md:7',
  ]);
  expect(Object.keys(data.tokensPerTurn)).toEqual(['Cursor', 'Claude Code']);
  expect(data.shifts).toHaveLength(6);
  expect(text + JSON.stringify(data)).not.toContain('dummy-pw');
  expect(project.git('status', '--porcelain', '--ignored')).toBe('');
});

test('--out writes a manifest and a scorecard, and overwrites no file that a user wrote', async () => {
  const [project, outputDirectory] = [createShopProject(), createTempPath('report')];
  for (const _ of [1, 2]) await project.run('audit', { out: outputDirectory });
  expect(
    parseManifest(readFileSync(join(outputDirectory, 'context_manifest.yaml'), 'utf8'), 'manifest').ownership,
  ).toBe('personal');
  expect(readFileSync(join(outputDirectory, 'eval_scorecard.md'), 'utf8')).toContain(
    'CLAUDE.md:4 src/tax.ts was deleted',
  );
  project.write({ 'mine/eval_scorecard.md': 'Mine' });
  await expect(project.run('audit', { out: 'mine' })).rejects.toMatchObject({ code: 'exists' });
});

test('--fix builds a workspace, marks broken references, and preserves the originals', async () => {
  const project = createShopProject();
  await project.run('audit', { fix: true });
  expect(project.git('status', '--porcelain')).toBe('');
  expect(await project.recall('taxes')).toMatch(/src\/tax.ts.*re-verify/);
  expect(await project.recall('totals')).toMatch(/^(?!.*re-verify).*computeTotal/s);
  const { data } = await project.run('audit', {});
  expect(data.shifts.filter(({ verdict }) => verdict === 'gap')).toEqual([]);
});

const getVerdicts = ({ shifts }) => Object.fromEntries(shifts.map(({ shift, verdict }) => [shift, verdict]));

test('architecture docs are not memory, and --fix splits a memory bank into typed statements', async () => {
  const project = createTransferProject({
    'architecture/api.md': '---\ntype: component\n---\n## Context\n\nThe API serves plans.\n',
    'CHANGES.md': '- [fix] Totals are rounded once\n',
    'AGENTS.md': 'Use pnpm.\n',
    'memory-bank/activeContext.md':
      '## Current focus\n\nThe cart is half done.\n\n## Learnings\n\n- The printer jams on long receipts.\n\n## Next steps\n\n- Wire up `sendReceipt()`.\n',
    'memory-bank/archive/tax.md': 'Taxes were moved to `computeTax()`.\n',
  });
  const { data } = await project.run('audit', { fix: true });
  expect(Object.fromEntries(data.holdings.map(({ path, loadedBy }) => [path, loadedBy]))).toEqual({
    'AGENTS.md': ['Codex'],
    'memory-bank/activeContext.md': ['Cline'],
    'memory-bank/archive/tax.md': [],
  });
  expect(getVerdicts(data)).toMatchObject({ ownership: 'partial', types: 'gap', retrieval: 'partial' });
  expect(data.findings.filter(({ kind }) => kind.startsWith('gone-'))).toEqual([]);
  expect(
    (await project.memories())
      .map(({ type }) => type)
      .sort()
      .join(),
  ).toBe('domain,evaluative,execution,execution,preference');
});

test('a memory that holds a whole document does not meet the shift to typed objects', async () => {
  const bullets = Array.from({ length: 30 }, (_, index) => `- Endpoint ${index} is served by the gateway.\n`);
  const project = createTransferProject({
    'index.md': '---\nokf_version: "0.3"\n---\n',
    'api.md': `---\ntype: component\n---\n${bullets.join('')}`,
  });
  const { data } = await project.run('audit', {});
  expect([getVerdicts(data).types, data.findings[0].kind]).toEqual(['partial', 'whole-document']);
});

test('build outputs, local includes and files that a nested .gitignore lists are not reported as missing', async () => {
  const project = createTransferProject(
    {
      'CLAUDE.md': '@CLAUDE.local.md\n@missing.md\n\nThe build has these outputs:\n\n- `src/shop.min.js`\n',
      'bench/AGENTS.md': 'Results are in `bench/runs/`.\n',
      'bench/.gitignore': 'bench/runs/\n',
    },
    { git: true },
  );
  const { findings } = (await project.run('audit', {})).data;
  expect(findings.filter(({ kind }) => kind === 'gone-file')).toMatchObject([{ file: 'CLAUDE.md', line: 2 }]);
});

test('a link to another rule file is not a duplicate, and a rule that matches no file is reported', async () => {
  const project = createTransferProject({
    '.cursor/rules/go.mdc': '---\nglobs: *.go\n---\nWrap every error that you return.\n',
  });
  symlinkSync('.cursor/rules/go.mdc', project.path('AGENTS.md'));
  const kinds = (await project.run('audit', {})).data.findings.map(({ kind }) => kind);
  expect(kinds.filter((kind) => ['gone-file', 'repeat', 'one-vendor'].includes(kind))).toEqual(['gone-file']);
});
