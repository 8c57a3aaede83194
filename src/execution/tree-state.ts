import { ChangeJournal, getTreeManifest, hasChangeJournal } from '../code/index.ts';
import { type OperationContext, STORE_NAME } from '../workspace/index.ts';
import type { ReceiptPayload } from './receipt.ts';

/** The files against which a receipt is judged. */
export interface TreeState {
  readonly hash: string;
  /** Returns a git-ignored path, which `hash` does not cover, that a change has modified since the ISO time `since`. */
  findIgnoredEdit(since: string): string | undefined;
}

export async function getTreeState({ base, longLived }: OperationContext): Promise<TreeState> {
  const { hash, files } = await getTreeManifest(base, { longLived });
  const findIgnoredEdit = (since: string) =>
    (hasChangeJournal(base) ? new ChangeJournal(base).listPathsModifiedSince(since) : []).find(
      (path) => !files.has(path) && !path.startsWith(`${STORE_NAME}/`),
    );
  return { hash, findIgnoredEdit };
}

export const isReceiptCurrent = ({ tree, startedAt }: ReceiptPayload, state: TreeState) =>
  tree === state.hash && state.findIgnoredEdit(startedAt) === undefined;
