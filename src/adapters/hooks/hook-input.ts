// Accessors for a hook's unvalidated JSON input.

export type HookInput = Record<string, unknown>;

export const toFields = (value: unknown): HookInput => (typeof value === 'object' ? { ...value } : {});

export function findFirstString(...values: unknown[]): string | undefined {
  return values.flat().find((value): value is string => typeof value === 'string' && value !== '');
}

const getToolName = (input: HookInput) =>
  findFirstString(input.tool_name, input.toolName, toFields(input.toolCall).name) ?? '';

/** Returns the tool's arguments: an object, or the text of a patch. Older Copilot versions send them as JSON text. */
export function getToolInput(input: HookInput): unknown {
  const toolInput = input.tool_input ?? input.toolArgs ?? toFields(input.toolCall).args;
  try {
    return typeof toolInput === 'string' ? JSON.parse(toolInput) : toolInput;
  } catch {
    return toolInput;
  }
}

/** Matches `mcp__ctxos__change`, `mcp_ctxos_change`, `ctxos-change` and `ctxos_change`. */
export const isCtxosTool = (input: HookInput) => /^(mcp_+)?ctxos[_-]/.test(getToolName(input));
