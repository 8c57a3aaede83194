import { homedir } from 'node:os';
import { join } from 'node:path';

/** The properties of the system that determine the paths of editor config files. */
export interface SystemInfo {
  readonly platform: NodeJS.Platform;
  readonly home: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export const getSystemInfo = (): SystemInfo => ({ platform: process.platform, home: homedir(), env: process.env });

export const getXdgConfigDirectory = ({ env, home }: SystemInfo) => env.XDG_CONFIG_HOME || join(home, '.config');

/** Returns the platform's per-user config directory for desktop applications. */
export function getAppConfigDirectory(system: SystemInfo): string {
  if (system.platform === 'win32') return system.env.APPDATA || join(system.home, 'AppData', 'Roaming');
  return system.platform === 'darwin'
    ? join(system.home, 'Library', 'Application Support')
    : getXdgConfigDirectory(system);
}

export interface ServerCommand {
  readonly command: string;
  readonly args: readonly string[];
}

export interface ServerEntry extends ServerCommand {
  readonly env: Record<string, string>;
  readonly disabled: boolean;
}

/**
 * One item that ctxos manages in a config file. `add` and `remove` are idempotent, and receive '' for a missing file.
 */
export interface ConfigPart {
  readonly kind: 'server' | 'hooks' | 'skill';
  readonly path: string;
  /** True if several editors use the part, so that it does not show which of them are set up. */
  readonly isShared?: boolean;
  /** The `--host` and the events of its hooks. Defined only if `kind` is `hooks`. */
  readonly hooks?: { readonly host: string; readonly events: readonly string[] };
  add(text: string): string;
  remove(text: string): string;
  /** Lists the ctxos events that have no handler in `text`. Defined only if `kind` is `hooks`. */
  listMissingHooks?(text: string): string[];
  /** Parses the ctxos server entry. Defined only if `kind` is `server`. */
  readServerEntry?(text: string): ServerEntry | undefined;
}

export interface EditorDefinition {
  readonly title: string;
  /** The name of the editor's executable. The editor is detected if it is on the PATH. */
  readonly program?: string;
  /** True if the editor is launched from the desktop, and so does not inherit the shell's PATH. */
  readonly isDesktop?: boolean;
  /** A manual step or caveat to show after `install`. */
  readonly postInstallNote?: string;
  /** Lists files and directories whose existence shows that the editor is installed. */
  listDetectionPaths(system: SystemInfo): string[];
  listConfigParts(system: SystemInfo): ConfigPart[];
  /** Returns a message for each editor setting that blocks an otherwise correct installation. */
  findBlockingSettings?(system: SystemInfo): string[];
}
