import type { OperationData } from '../../src/operations/types.ts';

export type MapDrawing = OperationData<'screen.map'>;
export type MapChain = MapDrawing['chains'][number];

/** Lists each station as its id and its `name (chain)` label, sorted by label. */
export function listStationOptions({ blocks, chains }: MapDrawing, excludedIds: readonly string[] = []) {
  const chainNameById = new Map(chains.toReversed().flatMap(({ name, blocks: ids }) => ids.map((id) => [id, name])));
  return blocks
    .filter(({ id }) => !excludedIds.includes(id))
    .map(({ id, name }) => [id, chainNameById.has(id) ? `${name} (${chainNameById.get(id)})` : name] as const)
    .sort(([, a], [, b]) => a.localeCompare(b));
}

export const formatCount = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;
