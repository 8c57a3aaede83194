import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';

/** Launches the executable in `CHROMIUM`, or else Debian's Chromium, or else an installed Chrome. */
export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? ['/usr/bin/chromium'].find((path) => existsSync(path));
  return chromium.launch(executablePath ? { executablePath } : { channel: 'chrome' });
}
