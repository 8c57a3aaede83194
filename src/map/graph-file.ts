import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CtxosError, getStatFingerprint } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { type Base, getStorePath, hasStore, withNamedLock, writeStoreFile } from '../workspace/index.ts';
import { MapGraph } from './graph.ts';
import { parseGraph, serializeGraph } from './graph-format.ts';

export const GRAPH_FILE = 'graph.json';
const MAX_GRAPH_BYTES = 16 * 2 ** 20;

const createTooLargeError = () =>
  new CtxosError(
    'too_large',
    `${GRAPH_FILE} exceeds the ${MAX_GRAPH_BYTES / 2 ** 20} MB limit. Remove old plans or blocks.`,
  );

export const hasGraph = (base: Base) => existsSync(join(base.storeDir, GRAPH_FILE));
export const hasGraphOrDocuments = (base: Base) => hasGraph(base) || existsSync(join(base.storeDir, 'docs'));

let cachedGraph: { key: string; graph: MapGraph } | undefined;

/** Reads the current graph. The instance is cached and shared, so modify the graph only through `updateGraph`. */
export function readGraph(base: Base): MapGraph {
  const path = hasStore(base) ? getStorePath(base, GRAPH_FILE) : undefined;
  const stats = path && statSync(path, { throwIfNoEntry: false });
  if (!path || !stats) return new MapGraph();
  if (stats.size > MAX_GRAPH_BYTES) throw createTooLargeError();
  const statFingerprint = getStatFingerprint(stats);
  const cacheKey = `${path} ${statFingerprint}`;
  if (!statFingerprint || cachedGraph?.key !== cacheKey)
    cachedGraph = { key: cacheKey, graph: parseGraph(readText(path) ?? '') };
  return cachedGraph.graph;
}

/** Runs `action` under the lock that guards graph.json and the documents. It is not re-entrant. */
export const withMapLock = <T>(base: Base, action: () => T | Promise<T>) => withNamedLock({ base }, 'map', action);

/** Passes a copy of the graph to `mutate` under the map lock, and saves it atomically unless `mutate` throws. */
export function updateGraph<T>(base: Base, mutate: (graph: MapGraph) => T | Promise<T>): Promise<T> {
  return withMapLock(base, async () => {
    const graph = new MapGraph(readGraph(base).records.values());
    const originalText = serializeGraph(graph);
    const result = await mutate(graph);
    const updatedText = serializeGraph(graph);
    if (Buffer.byteLength(updatedText) > MAX_GRAPH_BYTES) throw createTooLargeError();
    if (updatedText !== originalText) writeStoreFile(base, GRAPH_FILE, updatedText);
    return result;
  });
}
