import * as z from 'zod';
import { formatCount } from '../../text/index.ts';
import { BYTES_PER_MB } from '../source/entry.ts';

export const BUNDLE_FORMAT_NAME = 'ctxos-bundle';
export const BUNDLE_FORMAT_VERSION = 1;
/** A reader of version 1 would import the replicas, which contain private memories, as artifacts of one base. */
export const REPLICA_BUNDLE_FORMAT_VERSION = 2;

export const BUNDLE_MANIFEST_FILE = 'manifest.json';
export const MEMORY_INDEX_FILE = 'memory_index.json';
export const ARTIFACT_INDEX_FILE = 'artifact_index.json';
/** In the format of `sha256sum -c`. It lists every file except itself and the signature, which signs it. */
export const CHECKSUMS_FILE = 'checksums.sha256';
export const SIGNATURE_FILE = 'signature.json';
/** The bundle directory for the store's files other than memories and artifacts. */
export const BUNDLE_STORE_PREFIX = 'store/';
/** The directory of a bundle of all of a person's bases, with one file of items for each. */
export const REPLICA_BUNDLE_PREFIX = 'replicas/';
export const CHATS_FILE = 'chats.jsonl';

/** The limit on the unpacked size. A bundle is verified in full before use, so it must fit in memory. */
export const MAX_BUNDLE_BYTES = 256 * BYTES_PER_MB;

const lineSchema = z
  .string()
  .max(500)
  .regex(/^\P{Cc}*$/u);

export const bundleManifestSchema = z.object({
  format: z.literal(BUNDLE_FORMAT_NAME),
  version: z.number(),
  producer: lineSchema,
  name: lineSchema,
  created: z.iso.datetime(),
  ownership: lineSchema,
  /** The types, scopes and sensitivities of the memories in the bundle. */
  read: z.object({ types: z.array(lineSchema), scopes: z.array(lineSchema), sensitivities: z.array(lineSchema) }),
  terms: z.object({ update: z.boolean(), share: z.boolean(), retain_until: z.iso.datetime().optional() }),
  governance: z.array(lineSchema),
  constraints: z.array(lineSchema),
  /** The files that came from the sender's repository, and so are untrusted even with the sender's signature. */
  repository_text: z.array(z.string()),
  /** By store path or memory id, the hashes of the versions that the sender exchanged earlier, newest first. */
  history: z.record(z.string(), z.array(lineSchema).max(100)).optional(),
  counts: z.object({ memories: z.number(), artifacts: z.number(), files: z.number(), turns: z.number() }),
});
export type BundleManifest = z.output<typeof bundleManifestSchema>;

export const hasRestrictiveTerms = ({ update, share, retain_until }: BundleManifest['terms']) =>
  !update || !share || retain_until !== undefined;

export function formatBundleTerms({ read, terms }: BundleManifest): string[] {
  return [
    `May read: ${read.types.join(', ') || 'no'} memory; scope ${read.scopes.join(', ')}; ${read.sensitivities.join(', ')}`,
    terms.update ? 'May update it' : 'May not update it',
    terms.share ? 'May pass it on' : 'May not pass it on',
    terms.retain_until ? `May not retain it after ${terms.retain_until}` : 'May retain it',
  ];
}

export function formatBundleCounts({ counts: { memories, artifacts, files, turns } }: BundleManifest): string {
  const optionalCounts = [
    artifacts && formatCount(artifacts, 'artifact'),
    files && formatCount(files, 'other file'),
    turns && formatCount(turns, 'chat turn'),
  ];
  return [formatCount(memories, 'memory', 'memories'), ...optionalCounts.filter(Boolean)].join(', ');
}
