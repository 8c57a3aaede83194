// Erases what a member must no longer hold after a sync, beyond the memories that a teammate forgot.
import { eraseMemoryObjects, readAllMemoryBackups, runErasables } from '../erasure/index.ts';
import { openMemoryService, refreshDerivedState } from '../memory/index.ts';
import { CtxosError } from '../platform/index.ts';
import { createErasure, type OperationContext } from '../workspace/index.ts';
import { erasables as syncErasables } from './erasable.ts';
import { Replica } from './replica.ts';

/** Erases the files, backups and index entries of the base's memories `ids`, without marking them as forgotten. */
export async function eraseSharedMemories(context: OperationContext, ids: readonly string[]): Promise<void> {
  const memoryService = await openMemoryService(context);
  const backups = (await readAllMemoryBackups(context.base)).map(({ memory }) => memory);
  const memories = ids.flatMap((id) => {
    const versions = [
      memoryService.getStore('base').catalog.getById(id) ?? [],
      backups.filter((memory) => memory.id === id),
    ].flat();
    // A copy that is sensitive here belongs to the member who withdrew it, even if the replica does not record that.
    return versions[0]?.sensitivity === 'sensitive' ? [] : versions;
  });
  if (memories.length === 0) return;
  new Replica(context.base).updateStatus({ needsPurge: true });
  // The replica's eraser would push a forget, which would also erase the copy of the member who withdrew the memory.
  const erasables = (await context.services.loadErasables()).filter((erasable) => !syncErasables.includes(erasable));
  const services = { ...context.services, loadErasables: async () => erasables };
  await eraseMemoryObjects({ ...context, services }, memoryService, memories);
  await refreshDerivedState(context, memoryService);
}

/** If a sync replaced erased text, purges the indexes and compacts the replica, whose free pages can still contain it. */
export async function purgeErasedText(context: OperationContext, replica: Replica): Promise<void> {
  if (!replica.status.needsPurge) return;
  const plan = {
    erasables: await context.services.loadErasables(),
    bases: [context.base],
    erasure: createErasure([], [], false),
  };
  const [failure] = (await runErasables(context, plan, false)).failures;
  if (failure) throw new CtxosError('not_erased', `Cannot purge text that a teammate erased. ${failure}`);
  replica.updateStatus({ needsPurge: false });
}
