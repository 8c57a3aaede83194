import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatFrontMatter, updateFrontMatter } from '../text/front-matter.ts';
import { formatPlainFrontMatter } from './plain-yaml.ts';

const scalarArbitrary = fc.oneof(
  fc.stringMatching(/^[a-z][aeN01 :./_#-]{0,6}$/),
  fc.constantFrom(
    'human:Ann Lee',
    '2030-03-01T09:00:00.000Z',
    'Null',
    'TRUE',
    'no',
    '1e3',
    'a\nb',
    0.8,
    1e-7,
    -0,
    7,
    true,
    null,
  ),
);
const { mapping: mappingArbitrary } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalarArbitrary, fc.array(tie('value'), { maxLength: 2 }), tie('mapping')),
  mapping: fc.dictionary(fc.constantFrom('by', 'x-ctxos-id', 'tags', 'null'), tie('value'), {
    maxKeys: 2,
    noNullPrototype: true,
  }),
}));

test("plain front matter equals the yaml package's", async () => {
  const samples = (await fc.sample(mappingArbitrary, { seed: 1, numRuns: 3000 })).filter(formatPlainFrontMatter);
  expect(samples.length).toBeGreaterThan(200);
  for (const fields of samples)
    expect(formatPlainFrontMatter(fields)).toBe(formatFrontMatter(updateFrontMatter(undefined, fields)));
});
