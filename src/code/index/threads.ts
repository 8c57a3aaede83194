import { Worker } from 'node:worker_threads';
import { addShutdownHook, getDistPath } from '../../platform/index.ts';
import type { LexedFile, LexRequest } from './lex-files.ts';
import type { ParseRequest } from './parse.worker.ts';

/** Runs `request` in a new worker thread, which exits on completion to release its memory. */
function runWorker<Message>(
  name: string,
  request: object,
  onMessage: (message: Message) => void,
  isBackground = false,
) {
  return new Promise<void>((resolve, reject) => {
    const worker = new Worker(getDistPath(`js/${name}.worker.js`), {
      workerData: request,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
    const unregisterShutdownHook = addShutdownHook(() => worker.terminate());
    worker.on('message', onMessage).on('error', reject);
    worker.on('exit', () => {
      unregisterShutdownHook();
      resolve();
    });
    if (isBackground) worker.unref();
  });
}

export const runParseWorker = (request: ParseRequest, onProgress: (completedCount: number) => void = () => {}) =>
  runWorker('parse', request, onProgress, request.isBackground);

export const runLexWorker = (request: LexRequest, onBatch: (batch: LexedFile[]) => void) =>
  runWorker('lex', request, onBatch);
