// The name of the person who uses a base: the hub's user name, else git's `user.name`, else the system's user name.
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { runGitSync } from '../platform/index.ts';
import type { Base } from './base.ts';
import { readStateJson, writeStateJson } from './state-json.ts';

export const PERSON_FILE = 'person.json';

interface PersonRecord {
  readonly name: string;
  readonly isFromHub: boolean;
}

export const readPersonRecord = (base: Base) => readStateJson<PersonRecord>(join(base.sharedDir, PERSON_FILE));

export function savePersonRecord(base: Base, record: PersonRecord): void {
  const previous = readPersonRecord(base);
  if (previous?.name !== record.name || previous.isFromHub !== record.isFromHub)
    writeStateJson(join(base.sharedDir, PERSON_FILE), record);
}

function getSystemUserName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no passwd entry.
    return 'user';
  }
}

const sanitizeName = (name = '') =>
  name
    .replace(/[^\p{L}\p{M}\p{N} ._@+-]/gu, '')
    .trim()
    .slice(0, 64)
    .toWellFormed();

/** Runs git, so prefer `getPersonName`. */
export const readLocalPersonName = ({ gitTop }: Base): string =>
  sanitizeName(gitTop && runGitSync(gitTop, ['config', 'user.name'])) || sanitizeName(getSystemUserName()) || 'user';

/** Returns the name that the last sync or state update recorded, or else the local name. */
export const getPersonName = (base: Base): string => readPersonRecord(base)?.name ?? readLocalPersonName(base);
