import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { CLI_PATH } from './project.ts';

export async function serveApp(cwd, env = {}, args = ['--no-open']) {
  const server = spawn(process.execPath, [CLI_PATH, 'app', ...args], { cwd, env: { ...process.env, ...env } });
  onTestFinished(() => server.kill());
  return String((await once(server.stdout, 'data'))[0]).trim();
}

/** Opens the app. The test fails on a page error, a Content-Security-Policy violation or a request to another host. */
export async function openApp(browser, cwd, view, env) {
  const url = await serveApp(cwd, env);
  const page = await browser.newPage();
  const violations = [];
  page.setDefaultTimeout(20_000);
  page.on('pageerror', (error) => violations.push(error.message));
  // Chromium also reports a handler in text that is only parsed to be sanitised.
  page.on(
    'console',
    (message) =>
      /^(?!Executing inline event).*Content Security Policy/.test(message.text()) && violations.push(message.text()),
  );
  page.on(
    'request',
    (request) =>
      request.url().startsWith('data:') ||
      request.url().startsWith(new URL(url).origin) ||
      violations.push(request.url()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(violations).toEqual([]);
  });
  await page.goto(`${url}#/${view}`);
  // The pointer moves away first, because the app takes two quick clicks at one point as a double click.
  const clickOnce = (locator) => page.mouse.move(0, 0).then(() => locator.first().click());
  return Object.assign(page, {
    clickButton: (name, container = page) => clickOnce(container.getByRole('button', { name, exact: true })),
    clickLink: (name) => clickOnce(page.getByRole('link', { name })),
    waitForText: (text) => page.getByText(text).first().waitFor(),
  });
}
