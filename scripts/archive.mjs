// Builds release/ctxos-VERSION-SYSTEM-ARCH as a directory and an archive. Both include the Node binary that
// runs this script, so they need no installed Node.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import './setup.mjs';

const root = dirname(import.meta.dirname);
const name = `ctxos-${manifest.version}-${process.platform}-${process.arch}`;
const outputDirectory = join(root, 'release', name);
const isWindows = process.platform === 'win32';
const nodePath = realpathSync(process.execPath);

rmSync(outputDirectory, { recursive: true, force: true });
mkdirSync(outputDirectory, { recursive: true });
for (const path of ['dist', 'docs', 'package.json', 'LICENSE', 'README.md', 'AI_SETUP.md', 'CHANGELOG.md'])
  cpSync(join(root, path), join(outputDirectory, path), { recursive: true });
cpSync(nodePath, join(outputDirectory, 'runtime', basename(nodePath)));
const licensePath = join(dirname(nodePath), isWindows ? '' : '..', 'LICENSE');
if (existsSync(licensePath)) cpSync(licensePath, join(outputDirectory, 'runtime/LICENSE'));
else console.error('This Node came without its LICENSE. Add it to runtime/ before you pass the archive on.');

const buildLauncherScript = (args) =>
  isWindows
    ? `@"%~dp0runtime\\node.exe" "%~dp0dist\\js\\ctxos.js" ${args}%*\r\n`
    : `#!/bin/sh\nhere=$(dirname "$(readlink -f "$0")")\nexec "$here/runtime/node" "$here/dist/js/ctxos.js" ${args}"$@"\n`;
const scriptExtension = { win32: '.cmd', darwin: '.command' }[process.platform] ?? '';
writeFileSync(join(outputDirectory, isWindows ? 'ctxos.cmd' : 'ctxos'), buildLauncherScript(''), { mode: 0o755 });
writeFileSync(join(outputDirectory, `ctxos-app${scriptExtension}`), buildLauncherScript('app --exit-when-closed '), {
  mode: 0o755,
});

// Git for Windows puts GNU tar, which cannot write zip files, before the system's tar on the PATH.
const tar = isWindows ? join(process.env.SystemRoot, 'System32/tar.exe') : 'tar';
const archive = name + (isWindows ? '.zip' : '.tar.gz');
execFileSync(tar, ['-a', '-cf', archive, name], { cwd: dirname(outputDirectory) });
console.log(join('release', archive));
