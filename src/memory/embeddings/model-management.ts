import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { CtxosError } from '../../platform/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { createRecallSources } from '../recall/router.ts';
import { openMemoryService } from '../service.ts';
import { installModel } from './install.ts';
import { type EmbeddingModel, readInstalledModel } from './model.ts';
import { EmbeddingService } from './service.ts';

export const DEFAULT_EMBEDDING_MODEL = 'Xenova/all-MiniLM-L6-v2';
/** The number of texts between progress messages. */
const PROGRESS_INTERVAL = 200;

export interface EmbeddingModelStatus {
  /** The installed model's name, or null if there is none. */
  readonly model: string | null;
  /** True if this process has loaded the model. */
  readonly isLoaded: boolean;
}

/** Computes the missing embeddings of every text that the caller can recall. Returns the total number of texts. */
export async function embedAllTexts(context: OperationContext): Promise<number> {
  const embeddingService = EmbeddingService.start();
  if (!embeddingService) throw new CtxosError('not_found', 'No model is installed. Run `ctxos models install`.');
  const sources = createRecallSources(await openMemoryService(context));
  for (const source of sources) {
    await embeddingService.getVectorIndex(source).encodeMissing(source, (completedCount, total) => {
      if (completedCount % PROGRESS_INTERVAL === 0) context.progress(`Embedded ${completedCount} of ${total} texts`);
    });
  }
  return sources.reduce((sum, { corpus }) => sum + corpus.size, 0);
}

/** Installs `model`, which is a directory relative to `context.cwd` or else a Hugging Face name, then embeds all texts. */
export async function installAndIndexModel(
  context: OperationContext,
  model: string,
): Promise<{ model: EmbeddingModel; textCount: number }> {
  const directory = resolve(context.cwd, model);
  const isDirectory = statSync(directory, { throwIfNoEntry: false })?.isDirectory() === true;
  if (!isDirectory && !/^\w[\w.-]*\/\w[\w.-]*$/.test(model))
    throw new CtxosError(
      'bad_input',
      `${model} is neither a directory nor a model name such as ${DEFAULT_EMBEDDING_MODEL}.`,
    );
  const installedModel = await installModel(isDirectory ? directory : model, isDirectory, context.progress);
  return { model: installedModel, textCount: await embedAllTexts(context) };
}

export function getEmbeddingModelStatus(): EmbeddingModelStatus {
  return { model: readInstalledModel()?.name ?? null, isLoaded: EmbeddingService.isLoaded };
}
