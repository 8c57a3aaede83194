// Runs `import` on an uploaded file and `export` into a download. Each file exists only during its request.
import { createWriteStream, readFileSync, rmSync } from 'node:fs';
import { join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { executeOperation, loadOperation, MAX_UPLOAD_BYTES, type OperationResult } from '../../operations/index.ts';
import { CtxosError, ensurePrivateDirectory, withLock } from '../../platform/index.ts';
import { getAppTransferDirectory, type OperationContext } from '../../workspace/index.ts';

/** Calls `callback` with a path for `fileName`. The path is stable, so a second import updates the first one's rules. */
async function withTransferFile<Result>(
  { base }: OperationContext,
  fileName: unknown,
  callback: (path: string) => Promise<Result>,
): Promise<Result> {
  if (typeof fileName !== 'string' || !/^(?!\.\.?$)[^/\\:\p{Cc}]{1,200}$/u.test(fileName))
    throw new CtxosError('bad_input', 'The file name must have 1 to 200 characters, and no slash or colon.');
  const directory = getAppTransferDirectory(base);
  return withLock(`${ensurePrivateDirectory(directory)}.lock`, async () => {
    try {
      return await callback(join(ensurePrivateDirectory(directory), fileName));
    } catch (error) {
      if (error instanceof Error) error.message = error.message.replaceAll(directory + sep, '');
      throw error;
    } finally {
      rmSync(directory, { recursive: true, force: true });
    }
  });
}

/** Imports the body of `request` as a file named `path`. */
export async function importUpload(
  request: Request,
  { path: fileName, ...options }: Record<string, unknown>,
  context: OperationContext,
): Promise<OperationResult> {
  // Node's HTTP parser reads no more than `content-length`, so checking the header bounds the file.
  if (!(Number(request.headers.get('content-length') ?? Number.NaN) <= MAX_UPLOAD_BYTES))
    throw new CtxosError('too_large', `An upload needs a Content-Length of at most ${MAX_UPLOAD_BYTES / 2 ** 30} GB.`);
  return withTransferFile(context, fileName, async (path) => {
    await pipeline(request.body ?? [], createWriteStream(path, { mode: 0o600 }));
    return executeOperation(await loadOperation('import'), { ...options, path }, context);
  });
}

/** Exports to a file named `file`, and returns a multipart response with the fields `result` (JSON) and `file`. */
export function exportDownload({ file: fileName, ...options }: Record<string, unknown>, context: OperationContext) {
  return withTransferFile(context, fileName, async (file) => {
    const { text, failed } = await executeOperation(await loadOperation('export'), { ...options, file }, context);
    const formData = new FormData();
    formData.set('result', JSON.stringify({ text: text.replaceAll(file, String(fileName)), failed }));
    formData.set('file', new Blob([readFileSync(file)]));
    return formData;
  });
}
