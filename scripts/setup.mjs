// Brings a clone up to date: installs when the lock file is newer than node_modules, builds when the source is newer
// than dist. Everything it prints goes to stderr, so `npm start -- mcp` keeps a clean stdout.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const getModifiedTime = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const getNewestModifiedTime = (directory) =>
  existsSync(join(root, directory))
    ? Math.max(
        ...readdirSync(join(root, directory), { recursive: true }).map((path) =>
          getModifiedTime(join(directory, path)),
        ),
      )
    : 0;

// During `npm install` this runs as the `prepare` script, and the dependencies are already in place.
const isInsideInstall = process.env.npm_lifecycle_event === 'prepare' && getModifiedTime('node_modules/esbuild') > 0;
if (!isInsideInstall && getModifiedTime('node_modules/.package-lock.json') < getModifiedTime('package-lock.json')) {
  execSync('npm ci --ignore-scripts --include=dev --global=false --dry-run=false', {
    cwd: root,
    stdio: ['ignore', 2, 2],
  });
}

const sourceModifiedTimes = [
  getModifiedTime('package-lock.json'),
  ...['src', 'hub', 'web', 'scripts'].map(getNewestModifiedTime),
];
if (getModifiedTime('dist/NOTICES.md') < Math.max(...sourceModifiedTimes)) await import('./build.mjs');
