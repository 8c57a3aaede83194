import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

function listChromiumPaths(): string[] {
  const { env, platform } = process;
  if (platform === 'darwin')
    return ['Google Chrome', 'Microsoft Edge', 'Brave Browser', 'Chromium', 'Vivaldi'].map(
      (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
    );
  const [directories, names] =
    platform === 'win32'
      ? [
          [env.ProgramFiles, env['ProgramFiles(x86)'], env.LOCALAPPDATA],
          [
            'Google/Chrome/Application/chrome.exe',
            'Microsoft/Edge/Application/msedge.exe',
            'BraveSoftware/Brave-Browser/Application/brave.exe',
          ],
        ]
      : [
          env.PATH?.split(delimiter) ?? [],
          [
            'google-chrome',
            'google-chrome-stable',
            'chromium',
            'chromium-browser',
            'microsoft-edge',
            'brave-browser',
            'vivaldi',
          ],
        ];
  return names.flatMap((name) => directories.flatMap((directory) => (directory ? join(directory, name) : [])));
}

const OPENERS: Record<string, string[]> = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] };

/** Opens `url` in an app window of a Chromium-based browser, or else in the default browser. */
export function openWindow(url: string, onFailure: () => void): void {
  const chromium = listChromiumPaths().find((path) => existsSync(path));
  const [command = '', ...args] = chromium
    ? [chromium, `--app=${url}`]
    : [...(OPENERS[process.platform] ?? ['xdg-open']), url];
  spawn(command, args, { detached: true, stdio: 'ignore' })
    .on('error', onFailure)
    .on('exit', (status) => status && onFailure())
    .unref();
}
