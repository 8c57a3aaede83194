import { existsSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { CtxosError, ensurePrivateDirectory, writeAtomic } from '../platform/index.ts';
import { readVersionedJson } from '../text/index.ts';
import {
  type Base,
  getConnectionPath,
  getRegistryEntry,
  recordProjectIdentity,
  verifyHubState,
} from '../workspace/index.ts';

const FORMAT_VERSION = 1;

export interface HubConnection {
  readonly url: string;
  readonly project: string;
  readonly token: string;
  /** False in local mode. The other fields are retained so that the base can reconnect. */
  readonly isShared: boolean;
  /** When a person entered the token. Absent in a connection of an earlier release. */
  readonly connectedAt?: string | undefined;
}

const getPath = (base: Base) => getConnectionPath(basename(base.sharedDir));

/** Returns undefined if there is no connection, or if it was made for another project at the same path. */
export function readConnection(base: Base): HubConnection | undefined {
  // A server outlives its project: the directory can be missing, or hold another project.
  if (!existsSync(base.mainRoot)) return undefined;
  verifyHubState(base, () => getRegistryEntry(base)?.traits);
  return readVersionedJson<HubConnection & { version: number }>(getPath(base), FORMAT_VERSION);
}

export function saveConnection(base: Base, connection: HubConnection): void {
  recordProjectIdentity(base);
  ensurePrivateDirectory(dirname(getPath(base)));
  writeAtomic(getPath(base), JSON.stringify({ ...connection, version: FORMAT_VERSION }), { mode: 0o600 });
}

export const removeConnection = (base: Base) => rmSync(getPath(base), { force: true });

export function requireSharedConnection(base: Base): HubConnection {
  const connection = readConnection(base);
  if (connection?.isShared) return connection;
  const hint = connection
    ? 'hub.connect restores shared mode'
    : 'A person can run `ctxos hub connect URL --project ID`';
  throw new CtxosError('not_connected', `This base is in local mode. ${hint}.`);
}

export function parseHubUrl(input: string): string {
  const url = URL.canParse(input) ? new URL(input) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash)
    throw new CtxosError(
      'bad_input',
      'The hub URL must be HTTP(S), without credentials, query or fragment, such as https://hub.example.com.',
    );
  if (url.protocol === 'http:' && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname))
    throw new CtxosError('insecure_hub', 'HTTP would send the token unencrypted. Use https://, or a hub on loopback.');
  return url.href.replace(/\/+$/, '');
}
