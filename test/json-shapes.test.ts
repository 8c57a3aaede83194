// Pins the keys and value types that `--json` prints for every operation.
// Set SCENARIO_OUTPUT to a file path to also save each step's full result, for comparing two builds.
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { listOperationNames } from './support/project.ts';
import { runScenario } from './support/scenario.ts';

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * The shape that all `values` have in common. A primitive gives its type name, an array gives `[elementShape]`, and an
 * object gives its sorted keys, with `?` after a key that some of the objects lack. Mixed types give a union.
 */
function getShape(values) {
  const [arrays, objects] = [values.filter(Array.isArray), values.filter(isObject)];
  const primitives = values.filter((value) => typeof value !== 'object' || value === null);
  const typeNames = new Set(primitives.map((value) => (value === null ? 'null' : typeof value)));
  const shapes = typeNames.size > 0 ? [[...typeNames].sort().join(' | ')] : [];
  if (arrays.length > 0) shapes.push(arrays.flat().length > 0 ? [getShape(arrays.flat())] : []);
  if (objects.length > 0) {
    const entries = [...new Set(objects.flatMap(Object.keys))].sort().map((key) => {
      const fields = objects.filter((object) => Object.hasOwn(object, key)).map((object) => object[key]);
      return [fields.length < objects.length ? `${key}?` : key, getShape(fields)];
    });
    shapes.push(Object.fromEntries(entries));
  }
  return shapes.length === 1 ? shapes[0] : { anyOf: shapes };
}

test('getShape merges array elements, and marks optional keys and unions', () => {
  expect(
    getShape([
      [
        { b: 1, a: null, c: [] },
        { a: 'x', b: [true] },
      ],
    ]),
  ).toEqual([{ a: 'null | string', b: { anyOf: ['number', ['boolean']] }, 'c?': [] }]);
});

test('every operation prints its pinned --json shape', { timeout: 240_000 }, async () => {
  const steps = await runScenario();
  if (process.env.SCENARIO_OUTPUT) writeFileSync(process.env.SCENARIO_OUTPUT, JSON.stringify(steps, null, 2));

  expect(new Set(steps.map(({ operation }) => operation))).toEqual(new Set(await listOperationNames()));
  expect(new Set(steps.map(({ name }) => name)).size, 'step names must be unique').toBe(steps.length);

  const lines = steps
    .map(({ name, text, data }) => {
      const printed = JSON.parse(JSON.stringify(data ?? { text }));
      return `  ${JSON.stringify(name)}: ${JSON.stringify(getShape([printed]))}`;
    })
    .sort();
  await expect(`{\n${lines.join(',\n')}\n}\n`).toMatchFileSnapshot('fixtures/json-shapes.json');
});
