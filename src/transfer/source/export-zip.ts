import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { SourceEntry } from './entry.ts';
import { openZip } from './zip.ts';

/** Returns whether `path` names a zip that holds a part of a chat export. Other zips in an export are uploaded files. */
export const isExportPartPath = (path: string) => /(^|\/)(conversations|projects|memories)[^/]*\.zip$/i.test(path);

/** Lists a zip and the export parts that it nests. A zip needs random access, so each part is copied to a temporary file. */
export async function openExportZip(file: string, pathPrefix = '') {
  const zips = [await openZip(file, pathPrefix)];
  let temporaryDirectory: string | undefined;
  const close = () => {
    for (const zip of zips) zip.close();
    if (temporaryDirectory) rmSync(temporaryDirectory, { recursive: true, force: true });
  };
  const entries: SourceEntry[] = [];
  try {
    for (const entry of zips[0]?.entries ?? []) {
      if (!isExportPartPath(entry.path)) {
        entries.push(entry);
        continue;
      }
      temporaryDirectory ??= mkdtempSync(join(tmpdir(), 'ctxos-import-'));
      const partPath = join(temporaryDirectory, `${zips.length}.zip`);
      await pipeline(entry.readChunks(), createWriteStream(partPath));
      const part = await openZip(partPath, `${entry.path}/`, posix.basename(entry.path));
      zips.push(part);
      for (const partEntry of part.entries) entries.push(partEntry);
    }
  } catch (error) {
    close();
    throw error;
  }
  return { entries, linksOut: zips.flatMap((zip) => zip.linksOut), close };
}
