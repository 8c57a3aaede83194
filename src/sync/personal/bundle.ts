// A bundle of everything: the personal replicas of one machine, which another machine of the same person merges.
import * as z from 'zod';
import { listArtifacts, openMemoryService, readArtifactBytes } from '../../memory/index.ts';
import { CtxosError, writeAtomic } from '../../platform/index.ts';
import { decodeText } from '../../text/index.ts';
import {
  assembleBundle,
  type ExportRequest,
  openBundleFile,
  packBundle,
  REPLICA_BUNDLE_FORMAT_VERSION,
  REPLICA_BUNDLE_PREFIX,
  recordExport,
  resolveNewZipPath,
  toJsonBuffer,
} from '../../transfer/index.ts';
import { type OperationContext, withNamedLock } from '../../workspace/index.ts';
import { type SyncItem, syncItemSchema } from '../protocol.ts';
import { hashItemBody, OWN_AUTHOR, Replica } from '../replica.ts';
import { createSyncSession, finishSyncSession, type SyncSession } from '../session.ts';
import {
  addEngineCounts,
  addPlacedBases,
  countConflicts,
  createSyncResult,
  reportDeferredItems,
  reportUnsentItems,
  type SyncResult,
} from '../sync-service.ts';
import { placeBases } from './base-list.ts';
import { clearDeferredVersions } from './deferred-items.ts';

const VAULT_ID = 'vault';
const getItemsPath = (id: string) => `${REPLICA_BUNDLE_PREFIX}${id}.json`;
/** An empty file that marks a base as connected to a team on the exporting machine. */
const getTeamMarkerPath = (id: string) => `${REPLICA_BUNDLE_PREFIX}${id}.team`;
const getBlobPath = (hash: string) => `${REPLICA_BUNDLE_PREFIX}blobs/${hash}`;

export interface PersonalBundleExport {
  readonly path: string;
  readonly roots: string[];
  /** The bases whose shared items are on a team's hub, and not in the bundle. */
  readonly teamRoots: string[];
  readonly memoryCount: number;
  readonly chatCount: number;
  readonly problems: string[];
}

/** The replica has no body for a chat's items, so `chatBodies` supplies their bodies and their order. */
function listBundleItems({ replica }: SyncSession, chatBodies: ReadonlyMap<string, string | null>): SyncItem[] {
  const items = new Map(replica.listByPrefix('').map((item) => [item.key, item]));
  for (const [key, body] of chatBodies) {
    const item = items.get(key);
    if (item?.hash === hashItemBody(body) && items.delete(key)) items.set(key, { ...item, body });
  }
  return [...items.values()]
    .filter(({ key, state, body }) => !key.startsWith('connection/') && (state !== 'live' || body !== null))
    .map(({ key, state, body, vector }) => ({ key, state, body, vector, seq: 0, author: OWN_AUTHOR }));
}

const listConversations = (items: readonly SyncItem[]): string[] =>
  items.flatMap(({ key, body }) => (body && key.startsWith('chat/chat.') ? JSON.parse(body).conversation : []));

function assertNoFilters({
  to,
  type,
  chats,
  update,
  share,
  retainUntil,
  dryRun,
}: ExportRequest & { to?: string | undefined }): void {
  if (to || type || chats || !update || !share || retainUntil || dryRun)
    throw new CtxosError(
      'bad_input',
      '--all exports everything for your own machines. Its only other option is --force.',
    );
}

export function exportPersonalBundle(request: ExportRequest, context: OperationContext): Promise<PersonalBundleExport> {
  assertNoFilters(request);
  const path = resolveNewZipPath(context, request.file, request.force);
  return withNamedLock(context, 'personalSync', async () => {
    const bases = placeBases(new Replica(context.base, 'vault'), context.base);
    const [files, result, teamRoots] = [new Map<string, Buffer>(), createSyncResult(), new Set<string>()];
    const exports = [];
    // Two directories can have one id. The one with the repository is the current one, so it is written last.
    const sortedBases = bases.toSorted((a, b) => Number(!!a.base.gitTop) - Number(!!b.base.gitTop));
    for (const [id, base] of new Map([
      [VAULT_ID, context.base],
      ...sortedBases.map(({ id, base }) => [id, base] as const),
    ])) {
      const session = await createSyncSession({ ...context, base }, id === VAULT_ID ? 'vault' : 'personal');
      await session.engine.commitOffline();
      addEngineCounts(result, session.engine);
      if (session.replica.status.hasTeam) {
        teamRoots.add(base.root);
        files.set(getTeamMarkerPath(id), Buffer.of());
        await reportUnsentItems(session.context, result);
      }
      const chatBodies = await session.collections.find(({ name }) => name === 'chat')?.read();
      const items = listBundleItems(session, chatBodies ?? new Map());
      files.set(getItemsPath(id), toJsonBuffer(items));
      const memoryService = await openMemoryService(session.context);
      const isExported = (memory: { id: string }) => session.replica.get(`memory/${memory.id}`)?.state === 'live';
      exports.push({
        memoryService,
        memories: memoryService.list().filter(isExported),
        chats: listConversations(items),
      });
      for (const artifact of listArtifacts(memoryService, { all: true }).filter(isExported)) {
        const bytes = readArtifactBytes(memoryService, artifact);
        if (bytes) files.set(getBlobPath(artifact.sha256), bytes);
      }
    }
    const memoryCount = exports.reduce((sum, { memories }) => sum + memories.length, 0);
    const { manifest, contents } = assembleBundle(await openMemoryService(context), {
      memories: [],
      files,
      name: 'all bases',
      ownership: 'personal',
      constraints: [
        `For its owner's other machines: \`ctxos bundle merge\` reads ${REPLICA_BUNDLE_PREFIX}, which has captured chats, and unapproved and sensitive memories`,
      ],
    });
    const counts = { ...manifest.counts, memories: memoryCount };
    writeAtomic(path, await packBundle({ ...manifest, version: REPLICA_BUNDLE_FORMAT_VERSION, counts }, contents), {
      mode: 0o600,
    });
    for (const { memoryService, memories, chats } of exports)
      if (memories.length + chats.length > 0) await recordExport(memoryService, path, memories, chats);
    return {
      path,
      roots: bases.map(({ base }) => base.root),
      teamRoots: [...teamRoots],
      memoryCount,
      chatCount: exports.reduce((sum, { chats }) => sum + chats.length, 0),
      problems: result.problems,
    };
  });
}

export async function mergePersonalBundle(
  { file, trust, into }: { readonly file: string; readonly trust: boolean; readonly into?: string | undefined },
  context: OperationContext,
): Promise<SyncResult> {
  const { files, isOwn, signer } = await openBundleFile(file, context);
  if (!files.has(getItemsPath(VAULT_ID)))
    throw new CtxosError(
      'not_a_bundle',
      `${file} was not written by \`ctxos export --all\`. \`ctxos import\` reads it.`,
    );
  if (!isOwn && !trust)
    throw new CtxosError(
      'not_confirmed',
      `The bundle is signed by ${signer}, which is not this machine's key. It takes effect with no review, so add --trust only if you exported it.`,
    );
  const result = createSyncResult();
  const blobSource = { download: async (_id: string, hash: string) => files.get(getBlobPath(hash)) ?? Buffer.of() };
  async function mergeReplica(replicaContext: OperationContext, id: string): Promise<void> {
    const bytes = files.get(getItemsPath(id));
    if (!bytes) return;
    const items = z.array(syncItemSchema).parse(JSON.parse(decodeText(bytes)));
    const session = await createSyncSession(replicaContext, id === VAULT_ID ? 'vault' : 'personal');
    await session.engine.mergeOffline(items.filter(({ key }) => !key.startsWith('connection/')));
    await finishSyncSession(session, blobSource);
    addEngineCounts(result, session.engine);
    if (files.has(getTeamMarkerPath(id))) clearDeferredVersions(session.replica);
    if (id !== VAULT_ID) reportDeferredItems(replicaContext.base, result);
  }
  await withNamedLock(context, 'personalSync', async () => {
    await mergeReplica(context, VAULT_ID);
    const bases = placeBases(new Replica(context.base, 'vault'), context.base, into);
    addPlacedBases(result, bases);
    for (const { id, base } of bases) {
      await mergeReplica({ ...context, base }, id);
      if (base.mainRoot !== context.base.mainRoot && countConflicts(base, ['personal']) > 0)
        result.problems.push(`${base.root} has conflicts: run \`ctxos sync conflicts\` there.`);
    }
  });
  return { ...result, conflicts: countConflicts(context.base) };
}
