import { expect, test } from 'vitest';
import { createProject } from '../../../test/support/project.ts';
import { rankRelevantFiles } from '../query/findings.ts';
import { loadCommitHistory } from '../search/history.ts';
import { getContextIndex } from '../targets/resolve-targets.ts';
import { collectEvidence } from './evidence.ts';
import { buildWorkingSet } from './working-set.ts';

const FILES = {
  'paths.py': 'def convert_path(path):\n    return str(path)\n',
  'terminal.py': 'def edit(source):\n    return source\ndef close():\n    pass\n',
  'parts.py': 'class Builder:\n    def finish(self):\n        return 1\ndef close():\n    pass\n',
};

/** Lists the declarations that are shown if the ranker finds only paths.py. */
async function listShownNames(intent, pathFilter) {
  const context = createProject(FILES).context();
  const ranked = await rankRelevantFiles(context, intent, (path) => path === 'paths.py');
  const index = await getContextIndex(context);
  const evidence = await collectEvidence(index, await loadCommitHistory(context.base), intent, ranked, pathFilter);
  const { blocks } = await buildWorkingSet(index, evidence, {
    budget: 2000,
    needsTestExample: false,
    passedCommands: [],
  });
  return blocks.map(({ declaration }) => declaration?.qualifiedName);
}

test.each([
  ['`edit` should convert a path', ['edit']],
  ['edit() should convert a path', ['edit']],
  ['Builder.finish should convert a path', ['Builder.finish']],
  ['add Builder.restart, to convert a path', ['Builder']],
  ['edit the code that should convert a path', []],
  ['`close` should convert a path', []],
  [`\`edit\` should convert a path. ${'It fails. '.repeat(100)}`, []],
])('a declaration is shown if a short intent names it as code, unambiguously: %.50s', async (intent, expected) => {
  expect(await listShownNames(intent)).toEqual(['convert_path', ...expected]);
});

test('a named declaration in an excluded file is not shown', async () => {
  expect(await listShownNames('`edit` should convert a path', (path) => path !== 'terminal.py')).toEqual([
    'convert_path',
  ]);
});
