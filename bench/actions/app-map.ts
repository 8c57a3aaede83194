// node bench/actions/app-map.ts [--built] [--blocks N]
// Times a large map in Chromium, from the first request to a new app until every block is rendered.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { launchChromium } from '../support/chromium.ts';
import { type Program, startServer } from '../support/program.ts';
import { computeMedian, describeHardware, formatMarkdownTable } from '../support/report.ts';
import { createEmptyRepository } from '../support/stores.ts';
import { BUILT_CTXOS, createIsolatedEnvironment, installCtxos } from '../support/workspace.ts';
import { startApp } from './app.ts';

const BLOCKS_PER_CHAIN = 20;

/**
 * Returns the median time from navigation until all `blockCount` blocks are rendered. Each block but the first links to
 * an earlier one.
 */
async function measureMapRenderMs(program: Program, blockCount: number): Promise<number> {
  const processOptions = { cwd: createEmptyRepository(), env: createIsolatedEnvironment() };
  for (let index = 0; index < blockCount; index++)
    writeFileSync(join(processOptions.cwd, `part${index}.js`), `export const part = ${index};\n`);
  const server = await startServer(program, ['mcp'], processOptions);
  const callOps = (action: string, args: object) => server.call('ops', { action, args });
  for (let index = 0; index < blockCount; index++)
    await callOps('block.add', {
      name: `Part ${index}`,
      anchors: [`part${index}.js`],
      chain: `Line ${Math.floor(index / BLOCKS_PER_CHAIN)}`,
    });
  for (let index = 1; index < blockCount; index++)
    await callOps('link.add', { from: `Part ${index}`, to: `Part ${((index * 7919) % blockCount) % index}` });
  await server.close();
  const [browser, durationsMs] = [await launchChromium(), [] as number[]];
  for (let round = 0; round < 3; round++) {
    const [app, page] = [await startApp(program, processOptions), await browser.newPage()];
    const startedAt = performance.now();
    await page.goto(`${app.url}#/map`);
    // A locator retries at intervals of up to 500 ms, which would be measured too.
    await page.evaluate(
      `(async () => { while (document.querySelectorAll('[data-station]').length < ${blockCount}) await new Promise(requestAnimationFrame); })()`,
    );
    await page.screenshot({ clip: { x: 0, y: 0, width: 1, height: 1 } });
    durationsMs.push(performance.now() - startedAt);
    await page.close();
    await app.close();
  }
  await browser.close();
  return computeMedian(durationsMs);
}

const { values } = parseArgs({ options: { built: { type: 'boolean' }, blocks: { type: 'string', default: '500' } } });
const blockCount = Number(values.blocks);
const durationMs = await measureMapRenderMs(values.built ? BUILT_CTXOS : installCtxos().program, blockCount);
console.log(
  `${describeHardware()}\n\n${formatMarkdownTable([`${blockCount} blocks`, 'median ms'], [['render the map', durationMs]])}`,
);
