// Lets a process that edits files or runs commands query another process's index, instead of loading its own.

import type { Base } from '../../workspace/index.ts';
import type { ChangedSignature, SignatureChange } from '../edit/signature-change.ts';

/** Each query returns undefined if no other process can answer it. */
export interface RemoteIndex {
  getManifest(base: Base): Promise<{ hash: string; files: ReadonlyMap<string, string> } | undefined>;
  findBrokenCallers(base: Base, signatures: readonly ChangedSignature[]): Promise<SignatureChange[] | undefined>;
  /** Returns whether another process has the index of `base` now. */
  isConnected(base: Base): Promise<boolean>;
}

let remoteIndex: RemoteIndex | undefined;

export const getRemoteIndex = () => remoteIndex;

export function setRemoteIndex(index: RemoteIndex): void {
  remoteIndex = index;
}
