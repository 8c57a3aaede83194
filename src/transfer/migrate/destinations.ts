import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  applyManifestSettings,
  type MemoryScope,
  type MemoryService,
  type Ownership,
  openMemoryService,
  refreshDerivedState,
  type StoredMemory,
} from '../../memory/index.ts';
import { CtxosError, writeAtomic } from '../../platform/index.ts';
import { findBase, type OperationContext } from '../../workspace/index.ts';
import { packBundle } from '../bundle/write.ts';
import { assembleBundle, readMemoryArtifactBytes } from '../export/export-bundle.ts';
import { recordExport, resolveNewZipPath } from '../export/selection.ts';
import { ImportSession } from '../import/import-session.ts';
import { deriveMemoryId } from '../import/memory-conversion.ts';
import { isLeavingOrganisation } from './rules.ts';

export interface MigrateRequest {
  readonly to: Ownership;
  /** The directory of the receiving base. */
  readonly into?: string | undefined;
  /** The path of a bundle to write instead. */
  readonly out?: string | undefined;
  readonly scope: MemoryScope;
  /** The ids of memories to migrate although the rules would withhold them. */
  readonly include: readonly string[];
  /** The name to redact from memories that leave an organisation. */
  readonly organisation?: string | undefined;
}

export interface MigrationDestination {
  readonly name: string;
  /** The side effects, which the preview shows before confirmation. */
  readonly effect: string;
  readonly supportsArtifacts: boolean;
  /** Writes `migratedMemories` as given. Returns the id of the import that undoes the migration, if there is one. */
  writeMemories(
    migratedMemories: readonly StoredMemory[],
    withheldMemories: readonly StoredMemory[],
  ): Promise<string | undefined>;
}

const COPY_NOTICE = "The originals, and the store's other files, stay where they are.";

function createBundleDestination(
  context: OperationContext,
  memoryService: MemoryService,
  { to, out }: MigrateRequest,
): MigrationDestination {
  const path = resolveNewZipPath(context, out, false);
  return {
    name: path,
    effect: COPY_NOTICE,
    supportsArtifacts: true,
    async writeMemories(memories) {
      const { manifest, contents } = assembleBundle(memoryService, {
        memories,
        ownership: to,
        name: `${to} context`,
        constraints: [`Migrated to ${to} ownership`],
      });
      writeAtomic(path, await packBundle(manifest, contents), { mode: 0o600 });
      await recordExport(memoryService, path, memories);
      return undefined;
    },
  };
}

function createStoreDestination(
  target: OperationContext,
  sourceService: MemoryService,
  scope: 'base' | 'personal',
): MigrationDestination {
  return {
    name: scope === 'base' ? target.base.root : 'your personal memory',
    effect: COPY_NOTICE,
    supportsArtifacts: scope === 'base',
    async writeMemories(migratedMemories) {
      const importSession = new ImportSession(target, await openMemoryService(target), sourceService.access.base.root, {
        scope,
        dryRun: false,
      });
      importSession.summary.formats.migration = 1;
      const blobs = new Map<string, Buffer>();
      for (const memory of migratedMemories) {
        const bytes = readMemoryArtifactBytes(sourceService, memory);
        if (memory.file && bytes) blobs.set(memory.file.sha256, bytes);
      }
      // A copy can be visible together with its original, so it needs its own id. Anchors do not apply to other code.
      const copies = migratedMemories.map((memory) => ({
        ...memory,
        id: deriveMemoryId(memory.id, scope, memory.text),
        scope,
        anchors: [],
        supersedes: [],
      }));
      await importSession.storeMemories(
        copies.map((copy) => (copy.fromRepository ? { ...copy, status: 'pending' } : copy)),
        blobs,
      );
      await importSession.finish();
      return importSession.summary.added > 0 ? importSession.record.id : undefined;
    },
  };
}

function createInPlaceDestination(
  context: OperationContext,
  memoryService: MemoryService,
  { to }: MigrateRequest,
): MigrationDestination {
  return {
    name: 'this base',
    effect: `The store becomes the ${to}'s and shows in git, persona and journal included. What is withheld is marked sensitive and stays on this machine. What no person has reviewed waits for review.`,
    supportsArtifacts: true,
    async writeMemories(migratedMemories, withheldMemories) {
      // Withheld memories are marked sensitive before the store becomes shared.
      await memoryService.write('migrate', (writer) => {
        for (const { id } of withheldMemories) writer.update(writer.requireStored(id), { sensitivity: 'sensitive' });
        for (const { id } of migratedMemories) writer.update(writer.requireStored(id), { owner: to });
      });
      await refreshDerivedState(context, memoryService);
      await applyManifestSettings(context, [[['ownership'], to]]);
      return undefined;
    },
  };
}

export async function resolveMigrationDestination(
  request: MigrateRequest,
  context: OperationContext,
  memoryService: MemoryService,
): Promise<MigrationDestination> {
  const { to, into, out, scope } = request;
  if (into && out) throw new CtxosError('bad_input', 'Pass either --into or --out.');
  if (out) return createBundleDestination(context, memoryService, request);
  if (!into && to === 'personal') {
    if (scope === 'personal')
      throw new CtxosError('bad_input', 'That memory is already personal. Pass --into DIR or --out FILE.zip.');
    return createStoreDestination(context, memoryService, 'personal');
  }
  const directory = resolve(context.cwd, into ?? context.base.root);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new CtxosError('not_found', `There is no directory ${into}.`);
  const target = { ...context, base: findBase(directory) };
  if (scope === 'base' && target.base.mainRoot === context.base.mainRoot) {
    if (!isLeavingOrganisation(memoryService.policy.ownership, to) && to !== 'personal')
      return createInPlaceDestination(context, memoryService, request);
    const rejectWrite = () =>
      Promise.reject(new CtxosError('bad_input', 'Pass a destination: --into DIR or --out FILE.zip.'));
    return {
      name: 'an unspecified destination',
      effect: 'It needs --into DIR or --out FILE.zip.',
      supportsArtifacts: true,
      writeMemories: rejectWrite,
    };
  }
  const { ownership } = (await openMemoryService(target)).policy;
  if (ownership !== to) {
    throw new CtxosError(
      'wrong_owner',
      `${target.base.root} has ${ownership} ownership, not ${to}. Migrate to ${ownership}, or choose another base.`,
    );
  }
  return createStoreDestination(target, memoryService, 'base');
}
