import { basename } from 'node:path';
import { CtxosError } from '../../platform/index.ts';
import { listOtherBases, type OperationContext } from '../../workspace/index.ts';
import { type MemoryService, openMemoryService } from '../service.ts';

/** A base included in a search. `name` is set only for a base other than the current one. */
export interface SearchedBase {
  readonly context: OperationContext;
  readonly memoryService: MemoryService;
  readonly name?: string;
}

/**
 * Opens the other registered bases whose policy enables `mesh`. A base that fails to open is skipped with a warning.
 */
export async function openOtherBases(
  currentContext: OperationContext,
): Promise<{ searchedBases: SearchedBase[]; warnings: string[] }> {
  const [searchedBases, warnings]: [SearchedBase[], string[]] = [[], []];
  const bases = listOtherBases(currentContext.base);
  for (const base of bases) {
    const context = { ...currentContext, base, writable: false };
    const isAmbiguous = bases.some((other) => other !== base && basename(other.root) === basename(base.root));
    const name = isAmbiguous ? base.root : basename(base.root);
    try {
      const memoryService = await openMemoryService(context);
      if (memoryService.policy.mesh) searchedBases.push({ context, memoryService, name });
    } catch (error) {
      if (!(error instanceof CtxosError)) throw error;
      warnings.push(`Skipped base ${name}: ${error.code}.`);
    }
  }
  return { searchedBases, warnings };
}
