import type { CodeIndex } from '../../index/code-index.ts';

/** The state of a base before and after files move. */
export interface Relocation {
  readonly oldIndex: CodeIndex;
  readonly newIndex: CodeIndex;
  /** Returns the path that imports of the old file or directory `path` must refer to. */
  mapPath(path: string): string;
}

/** A file whose imports may have to change. Both paths are equal unless it moves. */
export interface Importer {
  readonly oldPath: string;
  readonly newPath: string;
}

export interface TextReplacement {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}
