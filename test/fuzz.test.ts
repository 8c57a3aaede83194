// Corrupt input must produce a result or an error that names its cause, never an `internal` error.
// Each test also requires successes, so that refusing every input fails it.
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildDiagnosticReport } from '../src/execution/diagnostics/report.ts';
import { stripTerminalControls } from '../src/execution/output-sanitizer.ts';
import { getJsonSchema } from '../src/operations/arguments.ts';
import { loadAllActions } from '../src/operations/registry.ts';
import { tools } from '../src/operations/tools.ts';
import { toCtxosError } from '../src/platform/errors.ts';
import { extractFormatFixture } from './support/format-fixture.ts';
import { IMPORT_SAMPLES } from './support/import-samples.ts';
import { createTransferProject } from './support/transfer.ts';

const getFuzzParameters = (defaultRunCount) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: defaultRunCount * (process.env.FUZZ_TIMES ?? 1),
});

const JSON_VALUES = [
  'null',
  '[]',
  '{}',
  '[null]',
  '[[1]]',
  '{"a":null}',
  '-1',
  '1e99',
  'true',
  '""',
  '"__proto__"',
  '"\\ud800"',
];
const SYNTAX_TOKENS = [
  ...'\0\r\n\t"\'\\[]{}()*#:>-,|&$%',
  '\n---\n',
  '\n## ',
  '```',
  '<!-- ctxos',
  '../',
  '\ufeff',
  '😀',
  'constructor',
];
const VALUE_PATTERN = /(?<=[:=] ?)(?:"[^"\n]*"|\[[^[\]]*\]|\{[^{}]*\}|[^\s,[\]{}]+)/g;

/** Generates a function that corrupts a text: it changes the types of values, and deletes and inserts characters. */
const mutationArbitrary = fc
  .array(
    fc.oneof(
      { weight: 3, arbitrary: fc.tuple(fc.nat(999), fc.constantFrom(...JSON_VALUES)) },
      fc.tuple(fc.nat(99_999), fc.constantFrom('', ...SYNTAX_TOKENS), fc.nat(30)),
    ),
    { minLength: 1, maxLength: 3 },
  )
  .map(
    (steps) => (original) =>
      steps.reduce((text, [position, insertion, deleteCount]) => {
        const values = [...text.matchAll(VALUE_PATTERN)];
        const value = deleteCount === undefined ? values[position % values.length] : undefined;
        const offset = value?.index ?? position % (text.length + 1);
        return text.slice(0, offset) + insertion + text.slice(offset + (value?.[0].length ?? deleteCount ?? 0));
      }, original),
  );

const CRASH_PATTERN =
  /REFUSED internal|Cannot read prop|is not (?:a function|iterable)|Invalid time value|\[object Object\]/;

/** Returns whether the call succeeded: it neither threw nor set `failed`. */
async function expectNoCrash(call, input) {
  const toResult = (error) => ({ text: String(toCtxosError(error)), stack: error.stack, failed: true });
  const { text, stack = '', failed } = await call.catch(toResult);
  expect(text, `${input}\n${stack}`).not.toMatch(CRASH_PATTERN);
  return !failed;
}

/** `outcomes` holds `[operationName, succeeded]` pairs. Each operation must succeed in `minShare` (0 to 1) of its calls. */
function expectSuccessShare(outcomes, minShare) {
  expect(outcomes).not.toEqual([]);
  for (const [name, calls] of Map.groupBy(outcomes, ([operationName]) => operationName)) {
    const share = calls.filter(([, succeeded]) => succeeded).length / calls.length;
    expect(share, `share of successful ${name} calls`).toBeGreaterThanOrEqual(minShare);
  }
}

test("runners' output", async () => {
  const outputs = globSync('src/execution/diagnostics/fixtures/*').map((path) => readFileSync(path, 'utf8'));
  const project = { root: '/tmp/shop', cwd: '', files: new Map([['cart.py', '']]), read: () => 'a\n' };
  const isReported = (output, mutate) =>
    buildDiagnosticReport(stripTerminalControls(mutate(output)), false, project).lines.length > 0;
  expect(outputs.filter((output) => !isReported(output, (text) => text))).toEqual([]);
  await fc.assert(fc.property(fc.constantFrom(...outputs), mutationArbitrary, isReported), getFuzzParameters(1000));
});

test('files to import', async () => {
  const project = createTransferProject();
  for (const [format, files] of IMPORT_SAMPLES) {
    const path = createTransferProject(files).root;
    for (const name of ['import', 'audit'])
      expect((await createTransferProject().run(name, { path })).failed, `${name} of undamaged ${format}`).toBeFalsy();
  }
  const outcomes = [];
  const checkImport = async ([, files], mutate) => {
    const mutated = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, mutate(text)]));
    const path = createTransferProject(mutated).root;
    for (const name of ['import', 'audit'])
      outcomes.push([name, await expectNoCrash(project.run(name, { path }), JSON.stringify(mutated))]);
  };
  await fc.assert(
    fc.property(fc.constantFrom(...IMPORT_SAMPLES), mutationArbitrary, checkImport),
    getFuzzParameters(120),
  );
  expectSuccessShare(outcomes, 0.5);
});

function openFixtureProject() {
  const directory = extractFormatFixture();
  process.env.CTXOS_HOME = join(directory, 'home');
  return createTransferProject({}, { root: join(directory, 'shop'), git: false });
}

/**
 * Makes `calls`, which are `[operationName, input]` pairs, on the undamaged files, where all must succeed. Then makes
 * them with one of `paths` damaged in each run, and returns those outcomes for `expectSuccessShare`.
 */
async function fuzzFiles(project, paths, calls, runCount) {
  for (const [name, input] of calls)
    expect((await project.run(name, input)).failed, `${name} on undamaged files`).toBeFalsy();
  const outcomes = [];
  const property = fc.property(fc.constantFrom(...paths), mutationArbitrary, async (path, mutate) => {
    const original = readFileSync(path, 'utf8');
    const mutated = mutate(original);
    writeFileSync(path, mutated);
    for (const [name, input] of calls)
      outcomes.push([name, await expectNoCrash(project.run(name, input), `${path}\n${mutated}`)]);
    writeFileSync(path, original);
  });
  await fc.assert(property, getFuzzParameters(runCount));
  return outcomes;
}

test("the store's files", async () => {
  const project = openFixtureProject();
  const paths = globSync(project.path('.agent-context/{*.*,docs/*,memory_objects/*/*.md}'));
  const calls = [
    ...['explore', 'memory.list', 'policy.show', 'map.show', 'plan.show', 'doc.list', 'journal.list', 'scorecard'].map(
      (name) => [name, {}],
    ),
    ['recall', { query: 'totals port' }],
    ['inspect', { paths: ['src/cart.js'] }],
    ['remember', { state: { next: 'Go on' }, journal: 'Went on' }],
  ];
  expectSuccessShare(await fuzzFiles(project, paths, calls, 80), 0.8);
});

test("editors' settings", async () => {
  const [project, host] = [createTransferProject(), ['codex', 'gemini', 'opencode', 'cursor', 'vscode']];
  await project.run('install', { host, yes: true });
  const paths = globSync(join(homedir(), '.*/**/*.{json,toml}')).filter((path) => statSync(path).isFile());
  const calls = ['install', 'uninstall'].map((name) => [name, { host, dryRun: true }]);
  expectSuccessShare(await fuzzFiles(project, paths, calls, 100), 0.25);
});

const stringArbitrary = fc.oneof(
  fc.constantFrom(
    'src/cart.js',
    'src/cart.js#total',
    'src',
    'Totals',
    'Checkout',
    'Quantities',
    'S1',
    'r1',
    'c1',
    'log:r1',
    'domain',
  ),
  fc.string({ unit: fc.constantFrom(...SYNTAX_TOKENS, 'a', 'total', 'src/', '0', '.'), maxLength: 4 }),
);

function buildSchemaArbitrary({ type, enum: choices, items, properties = {}, required = [], minimum = 0 }) {
  if (choices) return fc.constantFrom(...choices);
  if (type === 'array') return fc.array(buildSchemaArbitrary(items ?? {}), { maxLength: 2 });
  if (type === 'boolean') return fc.boolean();
  if (type === 'number' || type === 'integer') return fc.nat(3).map((increment) => Math.max(minimum, 0) + increment);
  if (type !== 'object') return stringArbitrary;
  const fields = Object.entries(properties).filter(([name]) => name !== 'verify');
  return fc.record(Object.fromEntries(fields.map(([name, field]) => [name, buildSchemaArbitrary(field)])), {
    requiredKeys: required,
  });
}

test("an agent's arguments", async () => {
  const project = openFixtureProject();
  // Those that start a command or reach a hub are left out: random text must not be run.
  const isLocal = ({ name, effect, audience }) =>
    name === 'change' || (!audience && effect !== 'run' && !/^(ops|hub|sync)/.test(name));
  const calls = [...tools, ...(await loadAllActions())]
    .filter(isLocal)
    .map((operation) => fc.tuple(fc.constant(operation.name), buildSchemaArbitrary(getJsonSchema(operation))));
  const validCalls = [
    ['inspect', { paths: ['src/cart.js#total'] }],
    ['change', { path: 'NOTES.txt', content: 'Totals\n' }],
    ['remember', { text: 'Totals are in cents' }],
    ['recall', { query: 'Totals' }],
  ];
  for (const [name, input] of validCalls) expect((await project.agent(name, input)).failed, name).toBeFalsy();

  const successfulNames = [];
  const checkCall = async ([name, input]) => {
    if (await expectNoCrash(project.agent(name, input), `${name} ${JSON.stringify(input)}`)) successfulNames.push(name);
  };
  const parameters = getFuzzParameters(700);
  await fc.assert(fc.property(fc.oneof(...calls), checkCall), parameters);
  // An operation that takes an id rarely gets an existing one, so these minimums are over all operations.
  expect(successfulNames.length / parameters.numRuns).toBeGreaterThanOrEqual(0.25);
  expect(new Set(successfulNames).size / calls.length).toBeGreaterThanOrEqual(0.45);
});
