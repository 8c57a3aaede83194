import { execFile } from 'node:child_process';
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import {
  CtxosError,
  computeSha256,
  ensurePrivateDirectory,
  fetchWithProxy,
  getErrorMessage,
  renameWithRetry,
} from '../../platform/index.ts';
import { EmbeddingEncoder } from './encoder.ts';
import { computeCosineSimilarity, type EmbeddingModel, getModelDirectory, MODEL_FILES } from './model.ts';

const RUNTIME_PACKAGE = 'onnxruntime-web';
const RUNTIME_VERSION = '1.31.1';
const RUNTIME_FILES = [MODEL_FILES.runtime, 'ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm'];
/** The paths to try for each file in a model repository. Quantized weights come first because they are smaller. */
const CANDIDATE_PATHS = {
  [MODEL_FILES.tokenizer]: [MODEL_FILES.tokenizer],
  [MODEL_FILES.tokenizerConfig]: [MODEL_FILES.tokenizerConfig],
  [MODEL_FILES.weights]: ['onnx/model_quantized.onnx', 'onnx/model.onnx', 'model_quantized.onnx', 'model.onnx'],
};
const UNRELATED_SENTENCES = [
  'The invoice is due on Friday.',
  'Otters sleep holding paws.',
  'Why does the build fail on Windows?',
  'She plays the cello badly.',
  'Add salt once the water boils.',
];

/** Copies the model's file `path` to `target`. Resolves to false if the model has no such file. */
type ModelFileFetcher = (path: string, target: string) => Promise<boolean>;

const createDirectoryFetcher =
  (directory: string): ModelFileFetcher =>
  async (path, target) => {
    const exists = existsSync(join(directory, path));
    if (exists) copyFileSync(join(directory, path), target);
    return exists;
  };

const createHuggingFaceFetcher =
  (name: string): ModelFileFetcher =>
  async (path, target) => {
    const endpoint = process.env.HF_ENDPOINT || 'https://huggingface.co';
    const createDownloadError = (cause: string) =>
      new CtxosError(
        'bad_model',
        `Cannot download ${name} from ${endpoint}: ${cause}. Check the name, or pass a directory.`,
      );
    // `fetch` drops this header when a redirect leaves the endpoint's origin.
    const headers: Record<string, string> = process.env.HF_TOKEN
      ? { authorization: `Bearer ${process.env.HF_TOKEN.trim()}` }
      : {};
    const response = await fetchWithProxy(`${endpoint}/${name}/resolve/main/${path}`, { headers }).catch((error) => {
      throw createDownloadError(getErrorMessage(error.cause ?? error));
    });
    if (response.status === 404) return false;
    if (response.status === 401 || response.status === 403)
      throw createDownloadError(`status ${response.status}; a private or gated model needs a valid HF_TOKEN`);
    if (!response.ok || !response.body) throw createDownloadError(`status ${response.status}`);
    await writeFile(target, response.body);
    return true;
  };

async function installRuntime(directory: string): Promise<void> {
  const downloadDirectory = mkdtempSync(join(directory, 'runtime-'));
  writeFileSync(
    join(downloadDirectory, 'package.json'),
    JSON.stringify({ dependencies: { [RUNTIME_PACKAGE]: RUNTIME_VERSION } }),
  );
  const args = ['install', '--global=false', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'];
  await promisify(execFile)('npm', args, { cwd: downloadDirectory, shell: process.platform === 'win32' }).catch(
    (error) => {
      throw new CtxosError(
        'bad_model',
        `npm could not fetch ${RUNTIME_PACKAGE}, which runs the model: ${getErrorMessage(error)}`,
      );
    },
  );
  for (const name of RUNTIME_FILES)
    renameWithRetry(join(downloadDirectory, 'node_modules', RUNTIME_PACKAGE, 'dist', name), join(directory, name));
  rmSync(downloadDirectory, { recursive: true });
}

async function measureBaselineSimilarity(directory: string): Promise<number> {
  const encoder = new EmbeddingEncoder(directory);
  const vectors = await Promise.all(UNRELATED_SENTENCES.map((text) => encoder.encode(text))).finally(() =>
    encoder.close(),
  );
  const similarities = vectors.flatMap((a, index) =>
    vectors.slice(index + 1).map((b) => computeCosineSimilarity(a, b)),
  );
  return similarities.reduce((sum, similarity) => sum + similarity) / similarities.length;
}

/**
 * Installs the model `name`, a directory or a Hugging Face name. It replaces the current model only after a successful
 * test run.
 */
export async function installModel(
  name: string,
  isDirectory: boolean,
  onProgress: (message: string) => void,
): Promise<EmbeddingModel> {
  ensurePrivateDirectory(dirname(getModelDirectory()));
  const directory = mkdtempSync(`${getModelDirectory()}-new-`);
  try {
    const fetchFile = isDirectory ? createDirectoryFetcher(name) : createHuggingFaceFetcher(name);
    for (const [file, candidatePaths] of Object.entries(CANDIDATE_PATHS)) {
      onProgress(`Fetching ${file}`);
      let isFetched = false;
      for (const candidatePath of candidatePaths) isFetched ||= await fetchFile(candidatePath, join(directory, file));
      if (!isFetched)
        throw new CtxosError('bad_model', `${name} has no ${file}. Pass a sentence embedding model in ONNX format.`);
    }
    onProgress(`Fetching ${RUNTIME_PACKAGE}`);
    await installRuntime(directory);
    const hash = computeSha256(readFileSync(join(directory, MODEL_FILES.weights))).slice(0, 16);
    const model = { name, hash, unrelated: await measureBaselineSimilarity(directory) };
    writeFileSync(join(directory, MODEL_FILES.metadata), JSON.stringify(model));
    removeModel();
    renameWithRetry(directory, getModelDirectory());
    return model;
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

export function removeModel(): void {
  rmSync(getModelDirectory(), { recursive: true, force: true });
}
