// Planning, executing and verifying `forget`.

export { eraseDocumentPath } from './document-names.ts';
export {
  eraseMemoryObjects,
  forgetOwnMemories,
  forgetOwnTurns,
  forgetSharedMemories,
  runErasables,
} from './execute.ts';
export { type ErasurePreview, type ForgetResult, forgetMemories } from './forget.ts';
export { readAllMemoryBackups } from './plan.ts';
