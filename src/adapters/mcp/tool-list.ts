import type { Tool } from '@modelcontextprotocol/server';
import { getJsonSchema, type JsonSchema, type OperationSchema, opsOperation } from '../../operations/index.ts';

const ANNOTATIONS_BY_EFFECT = {
  read: { readOnlyHint: true },
  // Codex asks for approval unless both hints are false.
  write: { destructiveHint: false, openWorldHint: false },
  run: { destructiveHint: true },
};

/** Keeps only types, enums and required fields, to save tokens. Ranges are still validated on each call. */
function toMinimalSchema({ type, enum: choices, items, properties, required }: JsonSchema): JsonSchema {
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, toMinimalSchema(field)]);
  return {
    type,
    enum: choices,
    items: items && toMinimalSchema(items),
    properties: fields.length > 0 ? Object.fromEntries(fields) : undefined,
    required,
  };
}

export function describeTool(tool: OperationSchema): Tool {
  const { properties = {}, required } = toMinimalSchema(getJsonSchema(tool));
  const listed = Object.entries(properties).filter(([name]) => !tool.unlisted?.includes(name));
  const effect = tool === opsOperation ? 'run' : tool.effect;
  return {
    name: tool.name,
    description: tool.guide ?? tool.summary,
    inputSchema: JSON.parse(
      JSON.stringify({
        type: 'object',
        properties: { ...Object.fromEntries(listed), root: { type: 'string' } },
        required,
      }),
    ),
    annotations: ANNOTATIONS_BY_EFFECT[effect],
  };
}
