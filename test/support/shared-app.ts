// One app server, browser and page for all tests of a file. Each test opens its own base in them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import axe from 'axe-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, vi } from 'vitest';
import { launchChromium } from '../../bench/support/chromium.ts';
import { CLI_PATH, createProject } from './project.ts';

/** Runs in the page. Only the colours differ between the themes, so the second pass checks only contrast. */
async function listSeriousViolations() {
  const findings = [];
  for (const [theme, options] of [
    // `region` is the slowest rule, and its findings are never serious.
    ['light', { rules: { region: { enabled: false } } }],
    ['dark', { runOnly: ['color-contrast', 'link-in-text-block'] }],
  ]) {
    document.documentElement.dataset.theme = theme;
    const { violations } = await window.axe.run({ ...options, resultTypes: ['violations'] });
    for (const { id, impact, nodes } of violations)
      if (impact === 'serious' || impact === 'critical') findings.push(`${theme}: ${id}: ${nodes[0].html}`);
  }
  return findings;
}

export function useSharedApp() {
  const { HOME, USERPROFILE, CTXOS_HOME } = process.env;
  const pageErrors = [];
  let [server, browser, url] = [];
  const app = {
    page: undefined,
    /** The base in whose directory the server runs. */
    serverProject: undefined,
    async openBase({ root }, view) {
      await app.page.evaluate(
        ([baseRoot, hash]) => {
          sessionStorage.setItem('root', baseRoot);
          history.replaceState(null, '', hash);
        },
        [root, `#/${view}`],
      );
      await app.page.reload();
    },
    getButton: (name, container = app.page) => container.getByRole('button', { name, exact: true }).first(),
    /** Waits until no action is pending. A view can show an action's result while its dialog or controls are still busy. */
    waitForIdle: () => app.page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' }),
    /** Unlike `click`, Playwright's `press` does not wait until its target is enabled. */
    pressKey: (locator, key = 'Enter') => app.waitForIdle().then(() => locator.press(key)),
    async clickButton(name, container) {
      await app.waitForIdle();
      // Two quick clicks at one point are a double click.
      await app.page.mouse.move(0, 0);
      await app.getButton(name, container).click();
    },
    getCard: (text) => app.page.getByRole('article').filter({ hasText: text }).first(),
    getDialog: () => app.page.getByRole('dialog'),
    waitForText: (text, container = app.page) => container.getByText(text).first().waitFor(),
    /** Delays the requests for `operation` until `release` is called. `handler` counts them. */
    async holdRequests(operation) {
      const { promise, resolve: release } = Promise.withResolvers();
      const handler = vi.fn((route) => promise.then(() => route.continue()));
      await app.page.route(`**/api/${operation}`, handler);
      onTestFinished(() => app.page.unrouteAll({ behavior: 'ignoreErrors' }));
      return { handler, release };
    },
    /** Fills the dialog's fields by label, submits with the keyboard, and waits until the dialog closes. */
    async submitDialog(values) {
      for (const [label, value] of Object.entries(values))
        await app.getDialog().getByLabel(label, { exact: true }).fill(value);
      await app.page.keyboard.press('Control+Enter');
      await app.getDialog().waitFor({ state: 'detached' });
    },
    /** Expects no serious axe-core finding in either theme, no horizontal overflow and no hint for a terminal. */
    async expectAccessible() {
      if (!(await app.page.evaluate(() => 'axe' in window))) await app.page.evaluate(axe.source);
      expect(await app.page.evaluate(listSeriousViolations)).toEqual([]);
      const hasOverflow = (elements) => elements.some(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth);
      expect(await app.page.locator('html, main, .page, dialog').evaluateAll(hasOverflow)).toBe(false);
      expect(await app.page.locator('body').innerText()).not.toMatch(/`ctxos |: ctxos [a-z]|\s--[a-z]|\bPass /);
    },
  };
  beforeAll(async () => {
    app.serverProject = createProject({ 'README.md': '# Server\n' });
    server = spawn(process.execPath, [CLI_PATH, 'app', '--no-open'], { cwd: app.serverProject.root });
    url = String((await once(server.stdout, 'data'))[0]).trim();
    browser = await launchChromium();
    app.page = await browser.newPage({ viewport: { width: 900, height: 800 }, reducedMotion: 'reduce' });
    app.page.setDefaultTimeout(20_000);
    app.page.on('pageerror', ({ message }) => pageErrors.push(message));
    await app.page.goto(`${url}#/settings`);
    await app.page.getByRole('main').waitFor();
  });
  beforeEach(() => void Object.assign(process.env, { HOME, USERPROFILE, CTXOS_HOME }));
  afterEach(() => expect(pageErrors.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser?.close();
    server.kill();
    await once(server, 'exit');
  });
  return app;
}
