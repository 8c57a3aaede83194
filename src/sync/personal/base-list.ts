// The list of a person's bases, and the directory that each has on this machine.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, relative } from 'node:path';
import * as z from 'zod';
import { hasCapturedText } from '../../memory/index.ts';
import { followLinks, isWithin, toPosix } from '../../platform/index.ts';
import { ensureBaseAtDirectory } from '../../session/index.ts';
import {
  type Base,
  findBaseAt,
  findDisablingDirectory,
  hasReplica,
  hasStore,
  isOutsideProjects,
  listEnabledBases,
  listRegistryEntries,
  recordProjectIdentity,
  refreshRegistration,
  registerBase,
} from '../../workspace/index.ts';
import type { SyncCollection } from '../collection.ts';
import { readConnection, saveConnection } from '../connection.ts';
import { serializeFields } from '../item-body.ts';
import { listReplicas, Replica } from '../replica.ts';
import { clearDeferredVersions } from './deferred-items.ts';
import {
  hasSameHistory,
  hasSameRemote,
  readRepositoryIdentity,
  repositoryIdentitySchema,
} from './repository-identity.ts';

const pathSegmentSchema = z.string().regex(/^(?!\.\.?$)[^/\\:\p{Cc}]+$/u);

const baseEntrySchema = z.object({
  name: pathSegmentSchema,
  /** The segments of its path under the user's home directory, if it is there. */
  homePath: z.array(pathSegmentSchema).min(1).optional(),
  ...repositoryIdentitySchema.shape,
});
type BaseEntry = z.output<typeof baseEntrySchema>;

const connectionSchema = z.object({ url: z.string(), project: z.string(), token: z.string(), connectedAt: z.string() });

export interface PersonalBase {
  readonly id: string;
  readonly base: Base;
  /** How this call found the base's directory. Undefined if it was already known. */
  readonly placement?: 'matched' | 'created' | 'created-without-code';
}

const readBaseId = (base: Base) => listReplicas(base, ['personal'])[0]?.status.baseId;
const getHomeDirectory = () => followLinks(homedir());

const isRepository = ({ repository, history }: BaseEntry) => Boolean(repository ?? history);

function describeBase(base: Base): BaseEntry {
  const { root } = base;
  const homePath = isWithin(getHomeDirectory(), root)
    ? toPosix(relative(getHomeDirectory(), root)).split('/')
    : undefined;
  return {
    name: pathSegmentSchema.catch('base').parse(basename(root)),
    homePath: baseEntrySchema.shape.homePath.catch(undefined).parse(homePath),
    ...readRepositoryIdentity(base),
  };
}

/** Lists the enabled bases that have an id, sorted by path. */
export const listPersonalBases = (): PersonalBase[] =>
  listEnabledBases().flatMap((base) => {
    // This detaches the replica of an earlier project at the same path.
    refreshRegistration(base);
    const id = readBaseId(base);
    return id ? { id, base } : [];
  });

function assignBaseId(vault: Replica, base: Base, id: string): void {
  registerBase(base);
  recordProjectIdentity(base);
  new Replica(base, 'personal').updateStatus({ baseId: id });
  vault.updateStatus({ placedBaseIds: [...new Set([...(vault.status.placedBaseIds ?? []), id])] });
}

/** Returns whether the existing `base` can be the project of `entry`: no remote or history tells them apart. */
function isCompatibleBase(base: Base, entry: BaseEntry): boolean {
  const local = readRepositoryIdentity(base);
  if (hasSameRemote(local, entry) || hasSameHistory(base, local, entry)) return true;
  return !local.repository && !entry.repository && !(local.history && entry.history);
}

/** Returns the directory for `entry`: an existing one that has no id yet and is the same project, or a new one. */
function findBaseDirectory(entry: BaseEntry, intoDirectory: string | undefined): string {
  const { name, homePath } = entry;
  const isAvailable = (path: string) => {
    const base = findBaseAt(followLinks(path));
    return (
      !base ||
      (!hasReplica(base, 'personal') &&
        !findDisablingDirectory(base) &&
        !isOutsideProjects(base) &&
        isCompatibleBase(base, entry))
    );
  };
  const samePath = !intoDirectory && homePath && join(getHomeDirectory(), ...homePath);
  // `git clone` needs an empty directory, so the path of a repository that is not cloned yet stays free.
  if (samePath && isAvailable(samePath) && (existsSync(samePath) || !isRepository(entry))) return samePath;
  const parentDirectory = intoDirectory ?? join(getHomeDirectory(), 'ctxos-bases');
  let path = join(parentDirectory, name);
  for (let suffix = 2; !isAvailable(path); suffix++) path = join(parentDirectory, `${name}-${suffix}`);
  return path;
}

/**
 * Gives each base in the `vault` replica a directory on this machine, and each other base of this machine an id. A clone
 * of a listed repository takes that base's id, unless this machine already syncs another clone of it.
 */
export function placeBases(vault: Replica, currentBase: Base, intoDirectory?: string): PersonalBase[] {
  const bases = listPersonalBases();
  const entries = vault
    .listByPrefix('base/')
    .flatMap(({ key, body }) =>
      body ? { id: key.slice('base/'.length), ...baseEntrySchema.parse(JSON.parse(body)) } : [],
    );
  const addBase = (base: Base, id: string, placement?: PersonalBase['placement']) => {
    assignBaseId(vault, base, id);
    bases.push({ id, base, placement });
  };
  const knownRoots = new Set([
    currentBase.mainRoot,
    ...listRegistryEntries().flatMap(({ root, linked }) => (linked ? [] : root)),
  ]);
  const listUnclonedEntries = () =>
    entries.filter((entry) => isRepository(entry) && !bases.some(({ id, base }) => id === entry.id && base.gitTop));
  const clones = [...(listUnclonedEntries().length > 0 ? knownRoots : [])].flatMap((root) => {
    const base = findBaseAt(root);
    if (!base?.gitTop || isOutsideProjects(base) || findDisablingDirectory(base) || readBaseId(base)) return [];
    return { base, identity: readRepositoryIdentity(base) };
  });
  // A fork has the history of its upstream repository, so every remote is compared before any history.
  for (const comparesHistory of [false, true])
    for (const { base, identity } of clones.filter((clone) => !readBaseId(clone.base))) {
      const entry = listUnclonedEntries().find((other) =>
        comparesHistory ? hasSameHistory(base, identity, other) : hasSameRemote(identity, other),
      );
      if (entry) addBase(base, entry.id, 'matched');
    }
  for (const entry of entries) {
    if (vault.status.placedBaseIds?.includes(entry.id)) continue;
    const directory = findBaseDirectory(entry, intoDirectory);
    const placement = existsSync(directory) ? 'matched' : isRepository(entry) ? 'created-without-code' : 'created';
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    addBase(ensureBaseAtDirectory(followLinks(directory)), entry.id, placement);
  }
  for (const base of listEnabledBases())
    if (!readBaseId(base) && (hasStore(base) || hasCapturedText(base))) addBase(base, randomBytes(8).toString('hex'));
  return bases;
}

/** Connects `base` to its team's hub, if the user connected it on another machine more recently than on this one. */
export function adoptTeamConnection(vault: Replica, { id, base }: PersonalBase): void {
  const [replica, body] = [new Replica(base, 'personal'), vault.get(`connection/${id}`)?.body];
  const connection = body ? connectionSchema.parse(JSON.parse(body)) : undefined;
  if (!connection || connection.connectedAt <= (replica.status.connectedAt ?? '')) return;
  const local = readConnection(base);
  if (!local || (local.connectedAt ?? '') < connection.connectedAt) {
    saveConnection(base, { ...connection, isShared: local?.isShared ?? true });
    clearDeferredVersions(replica);
  }
  replica.updateStatus({ connectedAt: connection.connectedAt });
}

const readItems = (vault: Replica, prefix: string) =>
  new Map(vault.listByPrefix(prefix).map(({ key, body }) => [key, body]));

/** An entry never changes: it only tells a new machine where the base belongs. */
export const createBaseListCollection = (vault: Replica): SyncCollection => ({
  name: 'base',
  async read() {
    const values = readItems(vault, 'base/');
    for (const { id, base } of listPersonalBases())
      if (!values.has(`base/${id}`)) values.set(`base/${id}`, serializeFields(describeBase(base)));
    return values;
  },
  validate(key, body) {
    z.string()
      .regex(/^base\/[0-9a-f]{16}$/)
      .parse(key);
    baseEntrySchema.parse(JSON.parse(body));
  },
});

/** Each base's latest connection to a team's hub. It contains a token, so it is never written to a bundle. */
export const createConnectionCollection = (vault: Replica): SyncCollection => ({
  name: 'connection',
  async read() {
    const values = readItems(vault, 'connection/');
    for (const { id, base } of listPersonalBases()) {
      const [connection, body] = [readConnection(base), values.get(`connection/${id}`)];
      if (!connection?.isShared) continue;
      const { url, project, token, connectedAt = new Date(0).toISOString() } = connection;
      if (!body || connectionSchema.parse(JSON.parse(body)).connectedAt < connectedAt)
        values.set(`connection/${id}`, serializeFields({ url, project, token, connectedAt }));
    }
    return values;
  },
  validate: (_key, body) => void connectionSchema.parse(JSON.parse(body)),
});
