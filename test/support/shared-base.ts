import { beforeAll, vi } from 'vitest';
import { CLI_CALLER, createProject } from './project.ts';
import { useSharedApp } from './shared-app.ts';

export const waitUntil = (assertion) => vi.waitFor(assertion, { timeout: 20_000 });

/** Like `useSharedApp`, with one base of `files` that stays open for all tests of a file. */
export function useSharedBase(files) {
  const app = useSharedApp();
  beforeAll(async () => {
    app.project = createProject(files);
    await app.openBase(app.project, 'map');
    await app.page.getByRole('main').waitFor();
  });
  return Object.assign(app, {
    /** Executes an operation as a user of the CLI, and returns its data. */
    call: async (name, input) => (await app.project.call(name, input, CLI_CALLER)).data,
    openRoute: (route) => app.page.evaluate((hash) => location.assign(hash), `#/${route}`),
    // Two quick clicks at one point are a double click.
    async clickOnce(locator) {
      await app.waitForIdle();
      await app.page.mouse.move(0, 0);
      await locator.first().click();
    },
    clickLink: (name) => app.clickOnce(app.page.getByRole('main').getByRole('link', { name })),
    getFocusedName: () =>
      app.page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent),
  });
}
