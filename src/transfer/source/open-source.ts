import { createReadStream, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { pipeline } from 'node:stream';
import { createZstdDecompress } from 'node:zlib';
import { CtxosError, isWithin, resolveContainedPath, toPosix } from '../../platform/index.ts';
import { STORE_NAME } from '../../workspace/index.ts';
import { type ImportSource, readEntryHead, type SourceEntry } from './entry.ts';
import { isExportPartPath, openExportZip } from './export-zip.ts';
import { walkSourceDirectory } from './walk.ts';

const PROJECT_FILE =
  /^([^/.][^/]*\/)?(package\.json|pyproject\.toml|setup\.py|requirements\.txt|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|composer\.json|Gemfile|CMakeLists\.txt|Package\.swift|[^/]+\.sln|[^/]+\.xcodeproj\/project\.pbxproj)$/;

/** Returns whether `entries` include a build manifest. A code project's nested data files and Markdown are not context. */
export const isCodeProject = (entries: readonly SourceEntry[]) =>
  entries.some((entry) => PROJECT_FILE.test(entry.path));

/** Returns the store directory that contains the entry, with a trailing slash, or '' if the source is the store. */
export function findStoreDirectory({ path, fullPath }: SourceEntry): string | undefined {
  const storeOffset = `/${path}`.indexOf(`/${STORE_NAME}/`);
  if (storeOffset >= 0) return path.slice(0, storeOffset + STORE_NAME.length + 1);
  return fullPath.endsWith(`/${STORE_NAME}/${path}`) ? '' : undefined;
}

function createDiskEntry(root: string, path: string, baseRoot: string): SourceEntry {
  const absolutePath = join(root, path);
  return {
    path,
    fullPath: toPosix(absolutePath),
    label: isWithin(baseRoot, absolutePath) ? toPosix(relative(baseRoot, absolutePath)) : `${basename(root)}/${path}`,
    diskPath: absolutePath,
    size: statSync(absolutePath).size,
    // Codex compresses old rollouts. A stream's error reaches its reader, so the callback has nothing to do.
    readChunks: () =>
      /\.jsonl\.zst$/i.test(path)
        ? pipeline(createReadStream(absolutePath), createZstdDecompress(), () => {})
        : createReadStream(absolutePath),
  };
}

function createSource(entries: SourceEntry[], linksOut: string[], closeSource: () => void): ImportSource {
  const entriesByPath = new Map(entries.map((entry) => [entry.path, entry]));
  return { entries, linksOut, isSingleFile: false, find: (path) => entriesByPath.get(path), close: closeSource };
}

export async function openDirectorySource(
  root: string,
  baseRoot: string,
  { unzip = true } = {},
): Promise<ImportSource> {
  const { files, links, linksOut } = await walkSourceDirectory(root);
  const diskEntries = [...files, ...links.keys()].map((path) => ({
    ...createDiskEntry(root, path, baseRoot),
    linkTarget: links.get(path),
  }));
  const zips: Awaited<ReturnType<typeof openExportZip>>[] = [];
  const zipPaths = new Set<string>();
  const closeSource = () => {
    for (const zip of zips) zip.close();
  };
  try {
    // An export can consist of several zips in one directory.
    for (const { path } of unzip && !isCodeProject(diskEntries) ? diskEntries : []) {
      if (!/^[^/]+\.zip$/i.test(path) && !isExportPartPath(path)) continue;
      zips.push(await openExportZip(join(root, path), `${path}/`));
      zipPaths.add(path);
    }
  } catch (error) {
    closeSource();
    throw error;
  }
  return createSource(
    [...diskEntries.filter(({ path }) => !zipPaths.has(path)), ...zips.flatMap((zip) => zip.entries)],
    linksOut,
    closeSource,
  );
}

function openFileSource(file: string, baseRoot: string): ImportSource {
  const isInBase = isWithin(baseRoot, file);
  const root = isInBase ? baseRoot : dirname(file);
  const entry = createDiskEntry(root, toPosix(relative(root, file)), baseRoot);
  const findEntry = (path: string) => {
    try {
      return isInBase && statSync(resolveContainedPath(root, path).absolute).isFile()
        ? createDiskEntry(root, path, baseRoot)
        : undefined;
    } catch {
      return undefined;
    }
  };
  return {
    entries: [isInBase ? entry : { ...entry, label: entry.path }],
    linksOut: [],
    isSingleFile: true,
    find: findEntry,
    close() {},
  };
}

export async function openImportSource(inputPath: string, baseRoot: string): Promise<ImportSource> {
  const stats = statSync(inputPath, { throwIfNoEntry: false });
  if (!stats) throw new CtxosError('not_found', `There is no file or directory ${inputPath}. Check the path.`);
  const path = join(realpathSync.native(dirname(inputPath)), basename(inputPath));
  const realPath = realpathSync.native(path);
  // A cloned repository controls the targets of its symbolic links, and the user sees only the link's name.
  if (isWithin(baseRoot, path) && !isWithin(baseRoot, realPath)) {
    throw new CtxosError('outside_base', `${inputPath} is a link to ${realPath}. To import the target, pass its path.`);
  }
  if (stats.isDirectory()) return openDirectorySource(realPath, baseRoot);
  if (!stats.isFile()) throw new CtxosError('bad_path', `${inputPath} is not a regular file. Save it to a file first.`);
  const fileSource = openFileSource(path, baseRoot);
  const [entry] = fileSource.entries;
  if (!/\.zip$/i.test(path) && !(entry && (await readEntryHead(entry)).startsWith('PK\x03\x04'))) return fileSource;
  const zip = await openExportZip(path);
  return createSource(zip.entries, zip.linksOut, zip.close);
}
