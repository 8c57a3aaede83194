import { decodeText } from '../../text/index.ts';
import { isNotebookPath, renderNotebook } from '../languages/notebook.ts';
import { hashContent, readIntoSharedBuffer } from './content.ts';
import { Lexer } from './lexer.ts';
import type { TermBag } from './term-bag.ts';

export interface LexRequest {
  readonly root: string;
  readonly paths: readonly string[];
  /** An atomic counter shared between threads: the index of the next unclaimed path. */
  readonly nextPathIndex: Int32Array;
}

export interface LexedFile {
  /** An index into `LexRequest.paths`. */
  readonly pathIndex: number;
  readonly hash: string;
  readonly bag: TermBag;
}

/** Claims and lexes paths until none remain. Several threads can process the same request. */
export function* lexQueuedFiles({ root, paths, nextPathIndex }: LexRequest): Generator<LexedFile> {
  const [lexer, bags] = [new Lexer(), new Map<string, TermBag>()];
  for (
    let pathIndex = Atomics.add(nextPathIndex, 0, 1);
    pathIndex < paths.length;
    pathIndex = Atomics.add(nextPathIndex, 0, 1)
  ) {
    const bytes = readIntoSharedBuffer(`${root}/${paths[pathIndex]}`);
    if (!bytes) continue;
    const hash = hashContent(bytes);
    const source = isNotebookPath(paths[pathIndex] ?? '') ? Buffer.from(renderNotebook(decodeText(bytes))) : bytes;
    yield { pathIndex, hash, bag: bags.getOrInsertComputed(hash, () => lexer.createTermBag(source)) };
  }
}
