import { isMemoryObjectPath, type Memory, parseMemory } from '../../memory/index.ts';
import { CtxosError } from '../../platform/index.ts';
import { decodeText, redactSecrets } from '../../text/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { openImportSource } from '../source/open-source.ts';
import { BUNDLE_STORE_PREFIX } from './format.ts';
import { type Bundle, findBundleDirectories, readBundle } from './read.ts';

export interface BundleInspection extends Pick<Bundle, 'manifest' | 'signer' | 'isOwn'> {
  readonly memories: Pick<Memory, 'id' | 'type' | 'status' | 'sensitivity' | 'text'>[];
  /** The paths of the store's other files. */
  readonly files: string[];
}

/** Reads and verifies the bundle at the absolute path `file`. */
export async function openBundleFile(file: string, context: OperationContext): Promise<Bundle> {
  const source = await openImportSource(file, context.base.root);
  try {
    const [directory] = await findBundleDirectories(source);
    if (directory === undefined)
      throw new CtxosError(
        'not_a_bundle',
        `${file} is not a ctxos bundle. \`ctxos import --dry-run\` shows its contents.`,
      );
    return await readBundle(source, directory);
  } finally {
    source.close();
  }
}

/** Verifies and lists the bundle at the absolute path `file`. */
export async function inspectBundle(file: string, context: OperationContext): Promise<BundleInspection> {
  const { manifest, files, signer, isOwn } = await openBundleFile(file, context);
  const memories = [...files]
    .filter(([path]) => isMemoryObjectPath(path))
    .map(([path, bytes]) => {
      const { id, type, status, sensitivity, text } = parseMemory(decodeText(bytes), { path, scope: 'base' });
      return { id, type, status, sensitivity, text: redactSecrets(text).text };
    });
  const storeFilePaths = [...files.keys()]
    .filter((path) => path.startsWith(BUNDLE_STORE_PREFIX))
    .map((path) => path.slice(BUNDLE_STORE_PREFIX.length));
  return { manifest, signer, isOwn, memories, files: storeFilePaths };
}
