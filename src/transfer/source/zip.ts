import { basename } from 'node:path';
import { crc32 } from 'node:zlib';
import { openPromise, type Entry as ZipEntry, type ZipFile } from 'yauzl';
import { CtxosError, getErrorCode, getErrorMessage } from '../../platform/index.ts';
import { BYTES_PER_MB, createSizeLimitError, type SourceEntry } from './entry.ts';

const MAX_ENTRIES = 200_000;
const MAX_UNCOMPRESSED_BYTES = 32 * 1024 * BYTES_PER_MB;
const isSymlink = (entry: ZipEntry) => ((entry.externalFileAttributes >>> 16) & 0o170000) === 0o120000;

function toZipError(name: string, error: unknown): unknown {
  if (error instanceof CtxosError || getErrorCode(error)?.startsWith('E')) return error;
  const cause = getErrorMessage(error);
  return /^(invalid relative|absolute) path/.test(cause)
    ? new CtxosError(
        'unsafe_zip',
        `${name} has an entry whose path escapes the archive (${cause}). Ask for a new copy.`,
      )
    : new CtxosError('damaged_zip', `${name} is not a complete zip file (${cause}). Download or export it again.`);
}

async function* streamZipEntry(zip: ZipFile, entry: ZipEntry, name: string): AsyncGenerator<Buffer> {
  try {
    // yauzl validates an entry's declared size, but not its CRC-32.
    let checksum = 0;
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw new Error(`${entry.fileName} fails its checksum`);
  } catch (error) {
    throw toZipError(name, error);
  }
}

/** Lists a zip without unpacking it. Each entry's path in the source starts with `pathPrefix`. */
export async function openZip(file: string, pathPrefix = '', name = basename(file)) {
  const entries: SourceEntry[] = [];
  const linksOut: string[] = [];
  let openedZip: ZipFile | undefined;
  try {
    const zip = await openPromise(file, { autoClose: false });
    openedZip = zip;
    if (zip.entryCount > MAX_ENTRIES) {
      throw new CtxosError('too_large', `${name} has over ${MAX_ENTRIES} entries. Unpack it and import a part.`);
    }
    let uncompressedBytes = 0;
    for await (const entry of zip.eachEntry()) {
      uncompressedBytes += entry.uncompressedSize;
      if (uncompressedBytes > MAX_UNCOMPRESSED_BYTES)
        throw createSizeLimitError(`Unpacked, ${name}`, MAX_UNCOMPRESSED_BYTES);
      const entryPath = entry.fileName.replace(/^\.\//, '');
      if (entryPath === '' || /\/$|^__MACOSX\//.test(entryPath)) continue;
      const label = `${name}/${entryPath}`;
      if (isSymlink(entry)) linksOut.push(label);
      else {
        const readChunks = () => streamZipEntry(zip, entry, name);
        entries.push({
          path: pathPrefix + entryPath,
          fullPath: `/${label}`,
          label,
          size: entry.uncompressedSize,
          readChunks,
        });
      }
    }
    return { entries, linksOut, close: () => zip.close() };
  } catch (error) {
    openedZip?.close();
    throw toZipError(name, error);
  }
}
