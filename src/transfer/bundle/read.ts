import {
  assertSupportedVersion,
  CtxosError,
  computeSha256,
  getOwnPublicKey,
  verifySignature,
} from '../../platform/index.ts';
import { decodeText, toJsonFields, toJsonString, truncateText } from '../../text/index.ts';
import { createSizeLimitError, type ImportSource, readEntryBytes, readEntryHead } from '../source/entry.ts';
import {
  BUNDLE_FORMAT_NAME,
  BUNDLE_FORMAT_VERSION,
  BUNDLE_MANIFEST_FILE,
  type BundleManifest,
  bundleManifestSchema,
  CHECKSUMS_FILE,
  MAX_BUNDLE_BYTES,
  MEMORY_INDEX_FILE,
  REPLICA_BUNDLE_FORMAT_VERSION,
  REPLICA_BUNDLE_PREFIX,
  SIGNATURE_FILE,
} from './format.ts';

export interface Bundle {
  readonly manifest: BundleManifest;
  readonly files: ReadonlyMap<string, Buffer>;
  /** The fingerprint of the signing key. */
  readonly signer: string;
  /** True if it is signed with this user's key. */
  readonly isOwn: boolean;
}

/** Returns whether `files` are those of a bundle of all of a person's bases. */
export const hasReplicas = (files: Bundle['files']) =>
  files.keys().some((path) => path.startsWith(REPLICA_BUNDLE_PREFIX));

/** Metadata files that file managers create in a directory. */
const OS_METADATA_FILE = /(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

/** Returns the directories of `source` that contain a bundle, valid or not, each with a trailing slash. */
export async function findBundleDirectories(source: ImportSource): Promise<string[]> {
  const directories = new Set<string>();
  for (const entry of source.entries) {
    const directory = entry.path.replace(/[^/]*$/, '');
    const name = entry.path.slice(directory.length);
    const isBundleManifest =
      name === BUNDLE_MANIFEST_FILE && (await readEntryHead(entry)).includes(`"${BUNDLE_FORMAT_NAME}"`);
    if (isBundleManifest || (name === MEMORY_INDEX_FILE && source.find(directory + CHECKSUMS_FILE)))
      directories.add(directory);
  }
  return [...directories];
}

const createDamagedBundleError = (cause: string) =>
  new CtxosError('damaged_bundle', `The bundle is invalid, so none of it was used: ${cause}. Ask for a new export.`);

function parseJsonFile(files: ReadonlyMap<string, Buffer>, path: string) {
  const bytes = files.get(path);
  if (!bytes) throw createDamagedBundleError(`${path} is missing`);
  try {
    return toJsonFields(JSON.parse(decodeText(bytes)));
  } catch {
    throw createDamagedBundleError(`${path} is not JSON`);
  }
}

function verifyChecksums(files: ReadonlyMap<string, Buffer>, checksums: Buffer): void {
  const lines = decodeText(checksums).split('\n').filter(Boolean);
  const expectedChecksums = new Map(lines.map((line) => [line.slice(66), line.slice(0, 64)]));
  for (const [path, checksum] of expectedChecksums) {
    const bytes = files.get(path);
    if (!bytes) throw createDamagedBundleError(`${truncateText(path, 100)} is missing`);
    if (computeSha256(bytes) !== checksum)
      throw createDamagedBundleError(`${truncateText(path, 100)} fails its checksum`);
  }
  const unlistedPath = [...files.keys()].find(
    (path) => !expectedChecksums.has(path) && path !== CHECKSUMS_FILE && path !== SIGNATURE_FILE,
  );
  if (unlistedPath) throw createDamagedBundleError(`${truncateText(unlistedPath, 100)} was added after it was signed`);
}

/** Reads the bundle in `directory` of `source`, and verifies its signature and every checksum. */
export async function readBundle(source: ImportSource, directory: string): Promise<Bundle> {
  const entries = source.entries.filter(({ path }) => path.startsWith(directory) && !OS_METADATA_FILE.test(path));
  if (entries.reduce((size, entry) => size + entry.size, 0) > MAX_BUNDLE_BYTES)
    throw createSizeLimitError('Unpacked, the bundle', MAX_BUNDLE_BYTES);
  if (source.linksOut[0]) throw createDamagedBundleError(`${truncateText(source.linksOut[0], 100)} is a link`);
  const files = new Map<string, Buffer>();
  for (const entry of entries) {
    const path = entry.path.slice(directory.length);
    if (files.has(path)) throw createDamagedBundleError(`${truncateText(path, 100)} occurs twice`);
    if (!isPortablePath(path))
      throw createDamagedBundleError(`${JSON.stringify(truncateText(path, 100))} is not a safe name`);
    files.set(path, await readEntryBytes(entry, MAX_BUNDLE_BYTES));
  }
  const rawManifest = parseJsonFile(files, BUNDLE_MANIFEST_FILE);
  const supportedVersion = hasReplicas(files) ? REPLICA_BUNDLE_FORMAT_VERSION : BUNDLE_FORMAT_VERSION;
  assertSupportedVersion('The bundle', Number(rawManifest.version) || BUNDLE_FORMAT_VERSION, supportedVersion);
  const { signature, publicKey } = parseJsonFile(files, SIGNATURE_FILE);
  const checksums = files.get(CHECKSUMS_FILE);
  if (!checksums || !verifySignature(checksums, toJsonString(signature), toJsonString(publicKey)))
    throw createDamagedBundleError('its signature is invalid');
  verifyChecksums(files, checksums);
  const { data: manifest, error } = bundleManifestSchema.safeParse(rawManifest);
  if (!manifest) throw createDamagedBundleError(`its manifest has a bad ${error.issues[0]?.path.join('.')}`);
  return { manifest, files, signer: formatSignerName(toJsonString(publicKey)), isOwn: publicKey === getOwnPublicKey() };
}

const formatSignerName = (publicKey: string) => `key-${computeSha256(publicKey).slice(0, 20)}`;

/** Rejects dot files, such as git's, and names that are ambiguous in a checksum line or on Windows. */
export const isPortablePath = (path: string) => !/(^|\/)[./]|[\p{Cc}\\:]/u.test(path);
