// Runs real editors against a mock model, and checks the requests that the model receives. See docs/editors.md.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { formatMarkdownTable } from '../support/report.ts';
import { installCtxos } from '../support/workspace.ts';
import { BENCH_EDITORS, listEditorVersions } from './editors.ts';
import { checkHandover } from './handover.ts';
import { createHarness } from './harness.ts';
import { checkHooks } from './hooks.ts';
import { checkOffload } from './offload.ts';
import { checkWorkTrees } from './work-trees.ts';

const SCENARIOS = { hooks: checkHooks, offload: checkOffload, handover: checkHandover, 'work-trees': checkWorkTrees };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    ctxos: { type: 'string' },
    output: { type: 'string' },
    scenario: { type: 'string', multiple: true },
    editor: { type: 'string', multiple: true },
  },
});
const [installDirectory] = positionals;
const editorNames = BENCH_EDITORS.filter((name) => values.editor?.includes(name) ?? true);
const hasUnknownEditor = values.editor?.some((name) => !editorNames.some((known) => known === name));
if (!installDirectory || hasUnknownEditor || values.scenario?.some((name) => !(name in SCENARIOS))) {
  const scenarios = Object.keys(SCENARIOS).join('|');
  throw new Error(
    `Usage: node bench/editors/run.ts INSTALL_DIRECTORY [--scenario ${scenarios}] [--editor ${BENCH_EDITORS.join('|')}] [--ctxos EXECUTABLE] [--output DIRECTORY]`,
  );
}

const rows: string[][] = [];
const ctxos = values.ctxos ? ([resolve(values.ctxos)] as const) : installCtxos().program;
try {
  for (const [name, runScenario] of Object.entries(SCENARIOS)) {
    if (values.scenario?.includes(name) === false) continue;
    await runScenario(
      await createHarness({
        installDirectory: resolve(installDirectory),
        ctxos,
        editorNames,
        outputDirectory: values.output,
        rows,
      }),
    );
  }
} finally {
  console.log(`${listEditorVersions(installDirectory).join(', ')}\n`);
  console.log(formatMarkdownTable(['Stage', 'Check', 'Passed'], rows));
  console.log(`${rows.filter((row) => row[2] === 'yes').length} of ${rows.length} checks passed.`);
}
