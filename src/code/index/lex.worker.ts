import { parentPort, workerData } from 'node:worker_threads';
import { type LexedFile, lexQueuedFiles } from './lex-files.ts';

const BATCH_SIZE = 200;

const batch: LexedFile[] = [];
for (const lexedFile of lexQueuedFiles(workerData))
  if (batch.push(lexedFile) === BATCH_SIZE) parentPort?.postMessage(batch.splice(0));
parentPort?.postMessage(batch);
