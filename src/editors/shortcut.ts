// Builds the files of the app's shortcut in each platform's application menu.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { getHomePath } from '../platform/index.ts';
import { quoteForPosixShell } from './launcher-scripts.ts';

interface Shortcut {
  /** The shortcut's file or bundle directory, which `launcher --remove` deletes. */
  readonly path: string;
  readonly files: Readonly<Record<string, string | Buffer>>;
  /** A PowerShell script that creates the binary .lnk file on Windows. */
  readonly powershell?: string;
}

const APP_ARGUMENTS = 'app --exit-when-closed';

/** ICNS, like ICO, can embed a 256-pixel PNG unchanged after a header. */
function encodeIcns(png: Buffer): Buffer {
  const header = Buffer.from('icns....ic08....');
  header.writeUInt32BE(png.length + 16, 4);
  header.writeUInt32BE(png.length + 8, 12);
  return Buffer.concat([header, png]);
}

function encodeIco(png: Buffer): Buffer {
  const header = Buffer.from([0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 32, 0, 0, 0, 0, 0, 22, 0, 0, 0]);
  header.writeUInt32LE(png.length, 14);
  return Buffer.concat([header, png]);
}

function createMacShortcut(launcher: string, png: Buffer): Shortcut {
  const path = join(homedir(), 'Applications', 'ctxos.app');
  const bundleProperties = {
    Name: 'ctxos',
    Identifier: 'dev.ctxos.app',
    Executable: 'ctxos',
    IconFile: 'ctxos',
    PackageType: 'APPL',
  };
  const entries = Object.entries(bundleProperties).map(
    ([key, value]) => `<key>CFBundle${key}</key><string>${value}</string>`,
  );
  return {
    path,
    files: {
      [join(path, 'Contents/Info.plist')]:
        `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0"><dict>\n${entries.join('\n')}\n</dict></plist>\n`,
      [join(path, 'Contents/MacOS/ctxos')]:
        `#!/bin/sh\n${quoteForPosixShell(launcher)} ${APP_ARGUMENTS} >/dev/null 2>&1 &\n`,
      [join(path, 'Contents/Resources/ctxos.icns')]: encodeIcns(png),
    },
  };
}

function createWindowsShortcut(launcher: string, png: Buffer): Shortcut {
  const path = join(
    process.env.APPDATA ?? join(homedir(), 'AppData/Roaming'),
    'Microsoft/Windows/Start Menu/Programs/ctxos.lnk',
  );
  const icon = getHomePath('launcher', 'ctxos.ico');
  const quoteForPowerShell = (text: string) => `'${text.replace(/['\u2018\u2019]/g, '$&$&')}'`;
  const settings = {
    TargetPath: quoteForPowerShell(launcher),
    Arguments: quoteForPowerShell(APP_ARGUMENTS),
    IconLocation: quoteForPowerShell(icon),
    WindowStyle: 7,
  };
  const assignments = Object.entries(settings).map(([name, value]) => `$link.${name} = ${value}`);
  const statements = [
    `$link = (New-Object -ComObject WScript.Shell).CreateShortcut(${quoteForPowerShell(path)})`,
    ...assignments,
    '$link.Save()',
  ];
  return { path, files: { [icon]: encodeIco(png) }, powershell: statements.join('; ') };
}

function createLinuxShortcut(launcher: string, png: Buffer): Shortcut {
  const path = join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'applications/ctxos.desktop');
  const icon = getHomePath('launcher', 'ctxos.png');
  const escapeDesktopValue = (text: string) => text.replaceAll('\\', '\\\\');
  const exec = escapeDesktopValue(`"${launcher.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}" ${APP_ARGUMENTS}`);
  const entry = `[Desktop Entry]\nType=Application\nName=ctxos\nComment=The map, plans and memory of your projects\nExec=${exec}\nIcon=${escapeDesktopValue(icon)}\nCategories=Development;\n`;
  return { path, files: { [icon]: png, [path]: entry } };
}

export function createPlatformShortcut(platform: string, launcher: string, png: Buffer): Shortcut {
  return (
    platform === 'darwin' ? createMacShortcut : platform === 'win32' ? createWindowsShortcut : createLinuxShortcut
  )(launcher, png);
}
