import { expect, test } from 'vitest';
import { createProject } from '../../test/support/project.ts';

test('stats counts the returned bytes and the baseline bytes of each tool', async () => {
  const code = Array.from(
    { length: 40 },
    (_, index) => `export function fee${index}(é) {\n  return é * ${index};\n}\n`,
  ).join('');
  const project = createProject({ 'src/fees.js': code, 'noisy.js': "console.log('tick\\n'.repeat(9999))" });
  expect((await project.cli(['stats'])).stdout).toMatch(/^No call/);

  const { call } = await project.mcp();
  const exploreResult = await call('explore', { intent: 'fee7 is too high' });
  const inspectResult = await call('inspect', { paths: ['src/fees.js#fee1', 'src/fees.js#fee2'] });
  await call('inspect', { paths: ['src'], pattern: 'fee3' });
  const verifyResult = await call('verify', { command: 'node noisy.js' });

  const { tools, checkout } = JSON.parse((await project.cli(['stats', '--json'])).stdout);
  const getByteLength = Buffer.byteLength;
  expect(tools).toEqual([
    { tool: 'explore', calls: 1, returnedBytes: getByteLength(exploreResult.text), behindBytes: getByteLength(code) },
    { tool: 'inspect', calls: 1, returnedBytes: getByteLength(inspectResult.text), behindBytes: getByteLength(code) },
    { tool: 'verify', calls: 1, returnedBytes: getByteLength(verifyResult.text), behindBytes: 9999 * 5 + 1 },
  ]);
  expect(checkout).toMatchObject({ files: 1, fileBytes: getByteLength(code), functions: 40 });
});
