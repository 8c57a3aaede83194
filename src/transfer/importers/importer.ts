import type { ImportSource, SourceEntry } from '../source/entry.ts';
import type { JsonHead } from '../source/json-head.ts';

/** One chat message, which is stored in the archive. */
export interface ImportedTurn {
  readonly kind: 'turn';
  readonly conversation: string;
  readonly id: string;
  readonly speaker: string;
  readonly time?: string | undefined;
  readonly text: string;
  readonly title?: string | undefined;
  /** True if the user excluded this chat from the vendor's memory, so that no memory is proposed from it. */
  readonly isOffRecord?: boolean;
  /** The chat's working directory. */
  readonly cwd?: string | undefined;
}

/** One fact or rule. It becomes a memory object. */
export interface ImportedNote {
  readonly kind: 'note';
  readonly type: string;
  readonly text: string;
  /** `file:line`, or the citation of a chat turn. */
  readonly source: string;
  readonly tags?: readonly string[];
  /** The files or globs that it applies to. */
  readonly about?: readonly string[];
  readonly created?: string | undefined;
  readonly expires?: string | undefined;
  /** True if it was extracted from a chat, so that it needs a person's approval before use. */
  readonly isProposal?: boolean;
  /** True if it is in a block that `export --to` wrote, so that the file is not its source. */
  readonly isExported?: boolean;
  /** The project for which an editor stored it. */
  readonly cwd?: string | undefined;
}

/** A file in the Open Knowledge Format. It is parsed as a memory file, which preserves every key. */
interface ImportedConcept {
  readonly kind: 'concept';
  readonly markdown: string;
  readonly source: string;
}

export interface SkippedItem {
  readonly kind: 'skipped';
  /** A constant description, by which the summary groups skipped items. */
  readonly what: string;
  /** The location, if the input was invalid. */
  readonly where?: string;
  /** True if `where` is a whole file, which yields nothing. */
  readonly isFile?: boolean | undefined;
}

/** Turns that the user rewound. An earlier import or a hook may have stored them. */
export interface ImportedRewind {
  readonly kind: 'rewind';
  readonly conversation: string;
  readonly ids: readonly string[];
  /** The chat's working directory. */
  readonly cwd?: string | undefined;
}

export type ImportItem = ImportedTurn | ImportedRewind | ImportedNote | ImportedConcept | SkippedItem;

export interface ImportFile extends SourceEntry {
  /** About the first 64 KB of the file. */
  readonly head: string;
  readonly json: JsonHead;
}

export interface Importer {
  /** The value of `--format`. */
  readonly name: string;
  /** True if it is recognised by its path, so that it is also imported from a code project. */
  readonly isDetectedByPath?: boolean;
  /** True if a file states all its notes, so that importing it again retires those that it no longer has. */
  readonly isAuthoritative?: boolean;
  canRead(file: ImportFile, source: ImportSource): boolean;
  /** Returns whether the file has a marker that ordinary documentation lacks. Only such files are read in a repository. */
  hasDistinctiveMarker?(file: ImportFile, source: ImportSource): boolean;
  read(file: ImportFile, source: ImportSource): AsyncIterable<ImportItem>;
}

/** Returns the source of a memory extracted from a turn. Forgetting the turn also forgets that memory. */
export const formatChatSource = ({ conversation, id }: Pick<ImportedTurn, 'conversation' | 'id'>) =>
  `chat:${conversation}/${id}`;

export const createSkippedItem = (reason: string, location?: string, isFile?: boolean): SkippedItem => ({
  kind: 'skipped',
  what: reason,
  where: location,
  isFile,
});

/** Returns the item that reports `problem` at `location`, or no item if `problem` is undefined. */
export const reportProblem = (problem: string | undefined, location: string): SkippedItem[] =>
  problem ? [createSkippedItem(problem, location)] : [];
