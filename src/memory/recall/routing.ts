import { join } from 'node:path';
import { ensurePrivateDirectory, writeAtomic } from '../../platform/index.ts';
import { readVersionedJson } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';

/** The ranking parameters that `tune` can change. */
export interface RoutingConfig {
  /**
   * Score multipliers, by source name or by `type.NAME`. The latter also multiplies the policy's weight for that type.
   */
  readonly weights: Readonly<Record<string, number>>;
  /** The maximum fraction of its score that a memory loses with age. */
  readonly ageing: number;
  /** The minimum query coverage (0 to 1) of a hit. */
  readonly floor: number;
  /** Replacements for query words that are not in the index. */
  readonly aliases: Readonly<Record<string, string>>;
  /** Hits that a query with about these terms returns first, whatever their text. */
  readonly associations: readonly { readonly query: string; readonly citation: string }[];
}

export const DEFAULT_ROUTING: RoutingConfig = {
  weights: { personal: 0.95, document: 0.8, artifact: 0.7, chat: 0.75, otherBase: 0.85 },
  ageing: 0.15,
  floor: 0.28,
  aliases: {},
  associations: [],
};

// Stored in the ctxos home, so that a cloned repository can't influence ranking.
const getRoutingPath = (base: Base) => join(base.sharedDir, 'routing.json');

export function readRouting(base: Base): RoutingConfig {
  const saved = readVersionedJson<Partial<RoutingConfig> & { version: number }>(getRoutingPath(base), 1);
  if (!saved) return DEFAULT_ROUTING;
  return { ...DEFAULT_ROUTING, ...saved, weights: { ...DEFAULT_ROUTING.weights, ...saved.weights } };
}

export function writeRouting(base: Base, routing: RoutingConfig): void {
  ensurePrivateDirectory(base.sharedDir);
  writeAtomic(getRoutingPath(base), `${JSON.stringify({ ...routing, version: 1 }, null, 2)}\n`);
}
