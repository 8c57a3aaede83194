import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ignoreErrors } from '../../platform/index.ts';
import { isBinary } from '../../text/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import { MAX_TEXT_BYTES } from '../index/content.ts';
import { isCredentialFile } from '../index/credentials.ts';
import { decodeMaskedText } from '../source-text.ts';
import { lstatIfExists } from './file-entry.ts';
import type { StagedChanges } from './staged-changes.ts';

/** A read-only view of the base's text files as the staged changes leave them. Create a new one after staging more. */
export class StagedProject {
  /** The index of the files on disk. */
  readonly index: CodeIndex;
  readonly staged: StagedChanges;
  /** The paths whose staged content differs from the disk. */
  readonly changedPaths: ReadonlySet<string>;
  private readonly texts = new Map<string, string | undefined>();

  constructor(index: CodeIndex, staged: StagedChanges) {
    this.index = index;
    this.staged = staged;
    this.changedPaths = new Set(staged.listTransitions().map(({ path }) => path));
  }

  hasFile(path: string): boolean {
    return this.changedPaths.has(path) ? this.staged.get(path)?.kind === 'file' : this.index.files.has(path);
  }

  listPaths(): string[] {
    return [...new Set([...this.index.files.keys(), ...this.changedPaths])].filter((path) => this.hasFile(path));
  }

  /** Returns the normalized text with secrets masked, or undefined if `path` is missing, binary or too large. */
  readText(path: string): string | undefined {
    return this.texts.getOrInsertComputed(path, () => {
      const bytes = this.changedPaths.has(path) ? this.staged.get(path)?.bytes : this.readCredentialFile(path);
      if (!bytes || !this.hasFile(path))
        return this.hasFile(path) ? this.index.readText(path)?.replaceAll('\r\n', '\n') : undefined;
      return isBinary(bytes) ? undefined : decodeMaskedText(path, bytes);
    });
  }

  /** Lists the files that may contain one of `words`, in path order. */
  findFilesMentioning(...words: string[]): string[] {
    const indexedPaths = words.flatMap((word) =>
      this.index.findFilesMentioning(word.replace(/[^\p{L}\p{N}_]+/gu, ' ').trim()),
    );
    const credentialPaths = [...this.index.files.values()]
      .filter(({ path, searchable }) => !searchable && isCredentialFile(path))
      .map(({ path }) => path);
    return [...new Set([...indexedPaths, ...credentialPaths, ...this.changedPaths])]
      .filter((path) => this.hasFile(path))
      .sort();
  }

  /** Lists the files that `readText` skips because of their size. */
  listOversizedPaths(): string[] {
    return [...this.index.files.values()].flatMap(({ path, size }) =>
      size > MAX_TEXT_BYTES && !this.changedPaths.has(path) ? path : [],
    );
  }

  private readCredentialFile(path: string): Buffer | undefined {
    const absolutePath = join(this.index.root, path);
    const stats = isCredentialFile(path) ? lstatIfExists(absolutePath) : undefined;
    return stats?.isFile() && stats.size <= MAX_TEXT_BYTES ? ignoreErrors(() => readFileSync(absolutePath)) : undefined;
  }
}
