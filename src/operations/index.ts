// The registry and executor of tools and actions.

export { type Field, formatSchemaType, getJsonSchema, isRecord, type JsonSchema, listFields } from './arguments.ts';
export { executeOperation } from './execute.ts';
export {
  defineOperation,
  type Operation,
  type OperationLoaders,
  type OperationResult,
  type OperationSchema,
  toSameJson,
} from './operation.ts';
export { opsOperation } from './ops.ts';
export { findAction, loadAllActions, loadOperations, OPERATION_LOADERS } from './registry.ts';
export { MAX_UPLOAD_BYTES, screenActions } from './screen.ts';
export { isEditorArgument, loadOperation, tools } from './tools.ts';
