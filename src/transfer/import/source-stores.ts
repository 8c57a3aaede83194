import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { UsageTerms } from '../../memory/index.ts';
import { CtxosError } from '../../platform/index.ts';
import { type Base, findBase, isLocallyWritten, STORE_NAME } from '../../workspace/index.ts';
import {
  BUNDLE_STORE_PREFIX,
  CHATS_FILE,
  formatBundleTerms,
  hasRestrictiveTerms,
  MAX_BUNDLE_BYTES,
} from '../bundle/format.ts';
import { type Bundle, findBundleDirectories, hasReplicas, isPortablePath, readBundle } from '../bundle/read.ts';
import { createSizeLimitError, type ImportSource, readEntryBytes, type SourceEntry } from '../source/entry.ts';
import { findStoreDirectory } from '../source/open-source.ts';

/** A store to import, from a bundle or from another base. */
export interface SourceStore {
  readonly format: 'bundle' | 'store';
  readonly label: string;
  /** The files, by store-relative path. */
  readonly files: ReadonlyMap<string, Buffer>;
  /** Returns whether the file at `path` is trusted as this user's own. */
  isOwn(path: string): boolean;
  /** The fingerprint of the bundle's signing key. */
  readonly signer?: string;
  /** For a bundle: its `history`, which is empty if it predates that field. */
  readonly history?: ReadonlyMap<string, readonly string[]>;
  readonly terms?: UsageTerms | undefined;
  readonly remarks: readonly string[];
}

function convertBundleToStore({ manifest, files, signer, isOwn }: Bundle, trust: boolean): SourceStore {
  if (hasReplicas(files))
    throw new CtxosError(
      'bad_input',
      'This bundle has all the bases of another machine. Run `ctxos bundle merge FILE`.',
    );
  const retainUntil = manifest.terms.retain_until;
  if (retainUntil && Date.parse(retainUntil) <= Date.now()) {
    throw new CtxosError('terms_forbid', `The bundle may not be retained after ${retainUntil}. Ask for a new export.`);
  }
  const toStorePath = (path: string) =>
    path.startsWith(BUNDLE_STORE_PREFIX) ? path.slice(BUNDLE_STORE_PREFIX.length) : path;
  const storeEntries = [...files].filter(([path]) => path.includes('/'));
  const repositoryPaths = new Set(manifest.repository_text.map(toStorePath));
  const terms = hasRestrictiveTerms(manifest.terms) ? { ...manifest.terms, from: signer } : undefined;
  const hint = trust ? '' : ' If it is yours from another machine, undo this and add --trust.';
  return {
    format: 'bundle',
    label: `bundle ${manifest.name}`,
    files: new Map(storeEntries.map(([path, bytes]) => [toStorePath(path), bytes])),
    isOwn: (path) => trust || (isOwn && !repositoryPaths.has(path)),
    signer,
    history: new Map(Object.entries(manifest.history ?? {})),
    terms,
    remarks: [
      ...(isOwn ? [] : [`Signed by ${signer}, which is not your key.${hint}`]),
      ...(terms ? [`Terms: ${formatBundleTerms(manifest).slice(1).join('. ')}.`] : []),
    ],
  };
}

async function readStoreDirectory(
  entries: readonly SourceEntry[],
  directory: string,
  base: Base,
  trust: boolean,
): Promise<SourceStore[]> {
  const [firstEntry] = entries;
  if (!firstEntry) return [];
  const storeDir = resolve(firstEntry.fullPath.slice(0, directory.length - firstEntry.path.length));
  if (storeDir === base.storeDir) return [];
  if (entries.reduce((size, entry) => size + entry.size, 0) > MAX_BUNDLE_BYTES)
    throw createSizeLimitError('The store', MAX_BUNDLE_BYTES);
  const files = new Map<string, Buffer>();
  for (const entry of entries) {
    const path = entry.path.slice(directory.length);
    if (isPortablePath(path) && !entry.linkTarget) files.set(path, await readEntryBytes(entry, MAX_BUNDLE_BYTES));
  }
  const sourceBase = existsSync(storeDir) ? findBase(dirname(storeDir)) : undefined;
  const isOwn = (path: string) =>
    trust || (sourceBase !== undefined && isLocallyWritten(sourceBase, path, files.get(path) ?? Buffer.of()));
  return [{ format: 'store', label: `${basename(dirname(storeDir))}/${STORE_NAME}`, files, isOwn, remarks: [] }];
}

/** Splits `source` into its stores and verified bundles, and the remaining entries. */
export async function findSourceStores(
  source: ImportSource,
  request: { trust?: boolean; format?: string | undefined },
  base: Base,
) {
  const trust = request.trust === true;
  const stores: SourceStore[] = [];
  const bundleDirectories = source.isSingleFile ? [] : await findBundleDirectories(source);
  for (const directory of bundleDirectories) {
    const bundle = await readBundle(source, directory);
    if (!request.format) stores.push(convertBundleToStore(bundle, trust));
  }
  const isOutsideBundles = ({ path }: SourceEntry) =>
    !bundleDirectories.some((directory) => path.startsWith(directory) && path !== directory + CHATS_FILE);
  const entries = source.entries.filter(isOutsideBundles);
  const storeDirectories =
    source.isSingleFile || request.format ? [] : new Set(entries.flatMap((entry) => findStoreDirectory(entry) ?? []));
  for (const directory of storeDirectories) {
    stores.push(
      ...(await readStoreDirectory(
        entries.filter((entry) => findStoreDirectory(entry) === directory),
        directory,
        base,
        trust,
      )),
    );
  }
  return { stores, remainingSource: { ...source, entries } };
}
