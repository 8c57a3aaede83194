import { expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';
import { createAnchors } from './target-resolution.ts';

test('each target that does not resolve exactly has a typed problem', async () => {
  const project = createProject({ 'a.ts': 'export const first = 1;\n' });
  const { anchors, problems } = await createAnchors(project.context(), ['a.ts#missing', 'b.ts', 'a.ts#first'], 'base');
  expect(anchors.map(({ path, symbol }) => [path, symbol])).toEqual([
    ['a.ts', undefined],
    ['a.ts', 'first'],
  ]);
  expect(problems).toEqual([
    { kind: 'symbol', code: 'not_found', message: 'a.ts declares no missing.' },
    { kind: 'target', code: 'not_found', message: 'Not anchored to b.ts: There is no such file.' },
  ]);
});
