// Answers this process's index queries from the shared server.
import { setRemoteIndex, type TreeManifest } from '../../code/index.ts';
import type { Base } from '../../workspace/index.ts';
import { callServer, connectToServer, type ServerCallOptions } from './client.ts';

/** The last manifest of each base, by root. The server sends only what has changed since. */
const manifests = new Map<string, TreeManifest>();

export async function requestManifest(base: Base, options: ServerCallOptions): Promise<TreeManifest | undefined> {
  const known = manifests.get(base.root);
  const update = await callServer(base, 'manifest', { knownHash: known?.hash }, options);
  if (!update) return undefined;
  if (update.hash === known?.hash) return known;
  const files = new Map(update.isComplete ? [] : known?.files);
  for (const path of update.removed) files.delete(path);
  const previousSize = files.size;
  for (const [path, entry] of update.changed) files.set(path, entry);
  const isSorted = update.isComplete || files.size === previousSize;
  const manifest = {
    hash: update.hash,
    files: isSorted ? files : new Map([...files].sort(([a], [b]) => (a < b ? -1 : 1))),
  };
  manifests.set(base.root, manifest);
  return manifest;
}

/** Makes this process query the shared server for tree manifests and callers. Only a `longLived` process starts a missing server. */
export function useSharedIndex(longLived: boolean): void {
  const options = { preparation: longLived ? ('none' as const) : undefined };
  setRemoteIndex({
    getManifest: (base) => requestManifest(base, options),
    findBrokenCallers: (base, signatures) => callServer(base, 'brokenCallers', signatures, options),
    isConnected: async (base) => (await connectToServer(base, {})) !== undefined,
  });
}
