import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ensurePrivateDirectory, writeAtomic } from '../platform/index.ts';
import { readText } from '../text/index.ts';
import { type Base, listVisiblePaths } from '../workspace/index.ts';

const MAX_VERSIONS_PER_NAME = 20;

const getBackupDirectory = (base: Base) => join(base.sharedDir, 'replaced');

/** Lists the backups of `name`, newest first. `time` is when the text was replaced. */
function listBackupFiles(base: Base, name: string): { path: string; time: number }[] {
  return listVisiblePaths(getBackupDirectory(base))
    .flatMap((path) => {
      const [, fileName, time] = basename(path).match(/^(.+)-(\d+)\.md$/) ?? [];
      return fileName === name ? { path, time: Number(time) } : [];
    })
    .sort((a, b) => b.time - a.time);
}

/** Backs up `text` before it is overwritten, and returns the backup's path. Each `name` has its own limit. */
export function backUpReplacedText(base: Base, name: string, text: string): string {
  const earlierFiles = listBackupFiles(base, name);
  const time = Math.max(Date.now(), (earlierFiles[0]?.time ?? 0) + 1);
  const path = join(ensurePrivateDirectory(getBackupDirectory(base)), `${name}-${time}.md`);
  writeAtomic(path, `${text}\n`);
  for (const file of earlierFiles.slice(MAX_VERSIONS_PER_NAME - 1)) rmSync(file.path, { force: true });
  return path;
}

export const listReplacedTexts = (base: Base, name: string) =>
  listBackupFiles(base, name).map(({ path, time }) => ({ time, text: readText(path)?.trimEnd() ?? '' }));
