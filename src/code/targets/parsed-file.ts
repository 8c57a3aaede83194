import { maskPrivateKeys } from '../../text/index.ts';
import type { Base } from '../../workspace/index.ts';
import { getParseStore } from '../index/parse-store.ts';
import type { Declaration } from '../languages/parse-result.ts';

/** A file's text with the declarations parsed from that same text. */
export interface ParsedFile {
  readonly path: string;
  readonly text: string;
  readonly declarations: readonly Declaration[];
}

/** Parses `text` through the shared parse cache, without opening the index. */
export async function parseFileText({ cacheDir }: Base, path: string, text: string): Promise<ParsedFile> {
  return {
    path,
    text: maskPrivateKeys(text),
    declarations: (await getParseStore(cacheDir).parseText(path, text))?.declarations ?? [],
  };
}
