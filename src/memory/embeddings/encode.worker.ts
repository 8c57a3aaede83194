// Encodes each text from the parent process as a vector. It is a separate process because the V8 flags that suit the
// tree-sitter grammars are process-wide, and would make inference several times slower.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Tokenizer } from '@huggingface/tokenizers';
import type * as Runtime from 'onnxruntime-web';
import { getErrorMessage } from '../../platform/index.ts';
import { decodeText } from '../../text/index.ts';
import { type EmbeddingVector, MODEL_FILES, VECTOR_NORM } from './model.ts';

/** Sentence models are trained on about this many tokens, and inference time is quadratic in the token count. */
const MAX_TOKENS = 128;

async function loadEncoder(directory: string): Promise<(text: string) => Promise<EmbeddingVector>> {
  const readJson = (name: string) => JSON.parse(decodeText(readFileSync(join(directory, name))));
  const tokenizer = new Tokenizer(readJson(MODEL_FILES.tokenizer), readJson(MODEL_FILES.tokenizerConfig));
  const { env, InferenceSession, Tensor }: typeof Runtime = createRequire(import.meta.url)(
    join(directory, MODEL_FILES.runtime),
  );
  Object.assign(env.wasm, { numThreads: 1, wasmPaths: `${pathToFileURL(directory)}/` });
  const session = await InferenceSession.create(readFileSync(join(directory, MODEL_FILES.weights)));

  return async (text) => {
    const allTokenIds: number[] = tokenizer.encode(text.slice(0, MAX_TOKENS * 8)).ids;
    const tokenIds = allTokenIds.toSpliced(MAX_TOKENS - 1, allTokenIds.length - MAX_TOKENS);
    const inputs = {
      input_ids: tokenIds,
      attention_mask: tokenIds.map(() => 1),
      token_type_ids: tokenIds.map(() => 0),
    };
    const feeds = Object.entries(inputs)
      .filter(([name]) => session.inputNames.includes(name))
      .map(([name, row]) => [name, new Tensor('int64', BigInt64Array.from(row, BigInt), [1, tokenIds.length])]);
    const [hiddenStates] = Object.values(await session.run(Object.fromEntries(feeds)));
    if (!hiddenStates) throw new Error('inference returned no output tensor');
    const sum = new Float32Array(hiddenStates.dims.at(-1) ?? 0);
    (hiddenStates.data as Float32Array).forEach((value, index) => {
      sum[index % sum.length] = (sum[index % sum.length] ?? 0) + value;
    });
    const scale = VECTOR_NORM / Math.hypot(...sum);
    return Int8Array.from(sum, (value) => Math.max(-127, Math.min(127, Math.round(value * scale))));
  };
}

const encoderPromise = loadEncoder(process.argv[2] ?? '');
let queueTail: Promise<unknown> = encoderPromise.catch(() => {});
process.on('disconnect', () => process.exit());
process.on('message', (text: string) => {
  queueTail = queueTail
    .then(async () => (await encoderPromise)(text))
    .catch(getErrorMessage)
    .then((response) => process.send?.(response));
});
