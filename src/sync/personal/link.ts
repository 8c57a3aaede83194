// The link between a person's machines: a hub's URL and a secret, from which the space's token and keys derive.
import { existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { ensurePrivateDirectory, getHomePath, writeAtomic } from '../../platform/index.ts';
import { readVersionedJson } from '../../text/index.ts';

const FORMAT_VERSION = 1;

export interface PersonalLink {
  readonly url: string;
  /** 32 random bytes in base64url. It is never sent to the hub. */
  readonly secret: string;
}

const getLinkPath = () => getHomePath('keys', 'personal-link.json');

export const hasPersonalLink = () => existsSync(getLinkPath());

export const readPersonalLink = (): PersonalLink | undefined =>
  readVersionedJson<PersonalLink & { version: number }>(getLinkPath(), FORMAT_VERSION);

export function savePersonalLink({ url, secret }: PersonalLink): void {
  ensurePrivateDirectory(dirname(getLinkPath()));
  writeAtomic(getLinkPath(), JSON.stringify({ url, secret, version: FORMAT_VERSION }), { mode: 0o600 });
}

export const removePersonalLink = () => rmSync(getLinkPath(), { force: true });
