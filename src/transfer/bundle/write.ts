import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';
import { CtxosError, computeSha256, signData } from '../../platform/index.ts';
import { formatCount } from '../../text/index.ts';
import { BYTES_PER_MB } from '../source/entry.ts';
import {
  BUNDLE_MANIFEST_FILE,
  type BundleManifest,
  CHATS_FILE,
  CHECKSUMS_FILE,
  formatBundleTerms,
  MAX_BUNDLE_BYTES,
  SIGNATURE_FILE,
} from './format.ts';

export const toJsonBuffer = (value: unknown) => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);

function renderReadme(manifest: BundleManifest): string {
  const formatBullets = (lines: readonly string[]) => lines.map((line) => `- ${line}`).join('\n') || 'None.';
  const { counts } = manifest;
  return `# Context bundle: ${manifest.name}

Exported on ${manifest.created} by ${manifest.producer}, under ${manifest.ownership} ownership. Any text editor reads it.

| where | what |
| --- | --- |
| \`memory_objects/\`, \`memory_index.json\` | ${formatCount(counts.memories, 'memory', 'memories')}, one Markdown file each, in the Open Knowledge Format |
| \`artifacts/\`, \`artifact_index.json\` | ${formatCount(counts.artifacts, 'kept file')} |
| \`store/\` | ${formatCount(counts.files, 'other file')} of the store: persona, state, journal, documents, policy |
${counts.turns > 0 ? `| \`${CHATS_FILE}\` | ${formatCount(counts.turns, 'chat turn')}, one JSON object a line |\n` : ''}| \`${BUNDLE_MANIFEST_FILE}\` | This page, for programs |
| \`${CHECKSUMS_FILE}\`, \`${SIGNATURE_FILE}\` | For \`sha256sum -c\`, and an Ed25519 signature of that list |

## What the receiver may do

${formatBullets(formatBundleTerms(manifest))}

## Governance at the source

${formatBullets(manifest.governance)}

## Portability constraints

${formatBullets(manifest.constraints)}
`;
}

/** Returns a signed zip of `contents`, with its manifest, README and checksums. */
export async function packBundle(manifest: BundleManifest, contents: ReadonlyMap<string, Buffer>): Promise<Buffer> {
  const files = new Map([
    ['README.md', Buffer.from(renderReadme(manifest))],
    [BUNDLE_MANIFEST_FILE, toJsonBuffer(manifest)],
    ...contents,
  ]);
  const checksums = Buffer.from([...files].map(([path, bytes]) => `${computeSha256(bytes)}  ${path}\n`).join(''));
  files
    .set(CHECKSUMS_FILE, checksums)
    .set(SIGNATURE_FILE, toJsonBuffer({ algorithm: 'ed25519', ...signData(checksums) }));
  if ([...files.values()].reduce((size, bytes) => size + bytes.length, 0) > MAX_BUNDLE_BYTES) {
    throw new CtxosError(
      'too_large',
      `A bundle is limited to ${MAX_BUNDLE_BYTES / BYTES_PER_MB} MB. Export a part with --type.`,
    );
  }
  const zip = new ZipFile();
  // yazl starts to deflate each buffer as it is added, and a deflater costs more memory than a small file saves.
  for (const [path, bytes] of files) zip.addBuffer(bytes, path, { compress: bytes.length > 16_384, mode: 0o100644 });
  zip.end();
  return buffer(zip.outputStream);
}
