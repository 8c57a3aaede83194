import type { Operation, OperationSchema } from './operation.ts';
import { opsOperation } from './ops.ts';
import { findOperation, TOOL_SCHEMAS } from './registry.ts';

/** The schemas of the eight MCP tools. Listing them loads no service. */
export const tools: readonly OperationSchema[] = [...TOOL_SCHEMAS, opsOperation];

/** Loads the tool or action called `name`. Throws `unknown_action` if there is none. */
export function loadOperation(name: string): Promise<Operation> {
  return name === opsOperation.name ? Promise.resolve(opsOperation) : findOperation(name);
}

/** An unknown MCP argument is assumed to come from the editor, unless another tool declares it: then the model confused them. */
export const isEditorArgument = (name: string) => !tools.some((tool) => Object.hasOwn(tool.input.shape, name));
