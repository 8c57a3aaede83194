import * as z from 'zod';
import { defineOperation, toSameJson } from '../../operations/index.ts';
import { exitGracefully } from '../../platform/index.ts';

/** Longer than the interval to which browsers throttle the timers of a hidden page. */
const IDLE_TIMEOUT_MS = 5 * 60_000;

const appOperation = defineOperation({
  name: 'app',
  summary: 'Open the app: the map, plans, changes, knowledge, memory and settings. It prints its URL.',
  input: z.object({
    open: z.boolean().default(true).describe('--no-open only serves it'),
    port: z.int().min(0).max(65_535).default(0).describe('On loopback. Default: a free one'),
    exitWhenClosed: z.boolean().optional().describe('End five minutes after its last page is closed'),
  }),
  examples: ['app', 'app --no-open --port 7312'],
  effect: 'read',
  audience: 'terminal',
  keepsRunning: true,
  async run({ open, port, exitWhenClosed }, { cwd, progress }) {
    const { url, launchUrl, getIdleMs } = await (await import('./server.ts')).startApp(cwd, port);
    if (open)
      (await import('./window.ts')).openWindow(launchUrl, () => progress('No browser opened. Open the address above.'));
    let wasIdle = false;
    // Require two consecutive idle checks, because the first one after system sleep always looks idle.
    const checkIdle = () => {
      if (wasIdle && getIdleMs() > IDLE_TIMEOUT_MS) void exitGracefully(0);
      wasIdle = getIdleMs() > IDLE_TIMEOUT_MS;
    };
    if (exitWhenClosed) setInterval(checkIdle, 90_000);
    return { url };
  },
  format: ({ url }) => url,
  toJson: toSameJson,
});

export const operations = [appOperation];
