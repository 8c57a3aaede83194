// node bench/actions/app-memories.ts [--built] [--memories N]
// Times the app's memory list in Chromium: opening, paging, filtering and scrolling.
import { parseArgs } from 'node:util';
import type { Page } from 'playwright-core';
import { launchChromium } from '../support/chromium.ts';
import { computeMedian, describeHardware, formatMarkdownTable } from '../support/report.ts';
import { createEmptyRepository, writeMemories } from '../support/stores.ts';
import { BUILT_CTXOS, createIsolatedEnvironment, installCtxos } from '../support/workspace.ts';
import { startApp } from './app.ts';

const SAMPLE_COUNT = 15;
const SCROLL_FRAME_COUNT = 120;

const { values } = parseArgs({
  options: { built: { type: 'boolean' }, memories: { type: 'string', default: '10000' } },
});

/** Runs `statement` in the page, and returns the time until the frame after the first card has changed. */
const measureListUpdateMs = (page: Page, statement: string) =>
  page.evaluate<number>(`(async () => {
    const getFirstId = () => document.querySelector('article')?.ariaLabel;
    const [previousId, startedAt] = [getFirstId(), performance.now()];
    ${statement};
    while ([previousId, undefined].includes(getFirstId())) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - startedAt;
  })()`);

const measureScrollFramesMs = (page: Page) =>
  page.evaluate<number[]>(`(async () => {
    const durationsMs = [];
    let previousTime = await new Promise(requestAnimationFrame);
    while (durationsMs.length < ${SCROLL_FRAME_COUNT}) {
      document.querySelector('.page').scrollBy(0, 15);
      const time = await new Promise(requestAnimationFrame);
      durationsMs.push(time - previousTime);
      previousTime = time;
    }
    return durationsMs;
  })()`);

const processOptions = { cwd: createEmptyRepository(), env: createIsolatedEnvironment() };
const memories = writeMemories(processOptions.cwd, Number(values.memories));
const app = await startApp(values.built ? BUILT_CTXOS : installCtxos().program, processOptions);
// The first call builds the catalog.
await app.call('screen.memories', {});
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
await page.goto(`${app.url}#/settings`);

const samples = { open: [] as number[], page: [] as number[], filter: [] as number[] };
for (let index = 0; index < SAMPLE_COUNT; index++) {
  await page.evaluate("location.hash = '/memory/pinned'");
  await page.getByText('No memories').waitFor();
  samples.open.push(await measureListUpdateMs(page, "location.hash = '/memory/search'"));
}
for (let index = 0; index < SAMPLE_COUNT; index++)
  samples.page.push(await measureListUpdateMs(page, `document.querySelector('[aria-label="Next page"]').click()`));
const framesMs = await measureScrollFramesMs(page);
for (const { text } of memories.slice(0, SAMPLE_COUNT)) {
  const statement = `const input = document.querySelector('[aria-label="Search memory"]');
    input.value = ${JSON.stringify(text.split(' ').slice(0, 8).join(' '))};
    input.dispatchEvent(new Event('input'))`;
  samples.filter.push(await measureListUpdateMs(page, statement));
}
await browser.close();
await app.close();

const rows = Object.entries({
  'open the list': samples.open,
  'next page': samples.page,
  'filter, from the last keystroke': samples.filter,
  'one frame while scrolling': framesMs,
}).map(([name, durationsMs]) => [name, computeMedian(durationsMs), Math.max(...durationsMs)]);
console.log(
  `${describeHardware()}\n\n${formatMarkdownTable([`${memories.length} memories`, 'median ms', 'max ms'], rows)}`,
);
