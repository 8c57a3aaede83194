import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { CtxosError } from '../platform/index.ts';
import { findClosestName, truncateText } from '../text/index.ts';
import type { OperationSchema } from './operation.ts';

export interface JsonSchema {
  type?: string;
  description?: string;
  enum?: unknown[];
  default?: unknown;
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  minimum?: number;
  exclusiveMinimum?: number;
  minLength?: number;
  minItems?: number;
}

const schemas = new WeakMap<OperationSchema, JsonSchema>();

export function getJsonSchema(operation: OperationSchema): JsonSchema {
  const schema = schemas.get(operation) ?? (z.toJSONSchema(operation.input, { io: 'input' }) as JsonSchema);
  schemas.set(operation, schema);
  return schema;
}

export interface Field extends JsonSchema {
  name: string;
  isRequired: boolean;
}

export function listFields(operation: OperationSchema): Field[] {
  const { properties = {}, required = [] } = getJsonSchema(operation);
  return Object.entries(properties).map(([name, schema]) => ({ ...schema, name, isRequired: required.includes(name) }));
}

/** Formats a schema as a short type: `string[]`, `code|outline`, `{text, type?}`. */
export function formatSchemaType(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.join('|');
  if (schema.anyOf) return schema.anyOf.map(formatSchemaType).join('|');
  if (schema.items) return `${formatSchemaType(schema.items)}[]`;
  const keys = Object.keys(schema.properties ?? {}).map((key) => (schema.required?.includes(key) ? key : `${key}?`));
  return keys.length > 0 ? `{${keys.join(', ')}}` : (schema.type ?? 'any');
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function parseJsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Returns whether `value` is one that clients send for a field that they do not use: `""`, `0`, `false`, `[]` or `{}`. */
export function isPlaceholder(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).every(isPlaceholder) : !value;
}

/** Returns whether the placeholder `value` is a valid value of `schema`. `""` and `[]` also need `keepsEmpty`. */
function isMeaningful(value: unknown, schema: JsonSchema, keepsEmpty: boolean): boolean {
  const { type, anyOf, minimum = 0, exclusiveMinimum = -1, minLength, minItems } = schema;
  if (anyOf) return anyOf.some((alternative) => isMeaningful(value, alternative, keepsEmpty));
  if (value === false) return type === 'boolean' || type === undefined;
  if (value === 0) return ['number', 'integer', undefined].includes(type) && minimum <= 0 && exclusiveMinimum < 0;
  if (value === '') return keepsEmpty && (type ?? 'string') === 'string' && !schema.enum && !minLength;
  if (Array.isArray(value)) return keepsEmpty && type === 'array' && !minItems;
  return keepsEmpty || (type === 'object' && !schema.properties);
}

/**
 * Converts `value` to the type of `schema`: parses CLI strings, wraps a single item in an array, and drops null
 * fields and the placeholders in optional fields.
 */
function coerceValue(value: unknown, schema: JsonSchema | undefined, keepsEmpty: boolean): unknown {
  if (schema?.type === undefined || schema.type === 'string') return value;
  const parsed = typeof value === 'string' ? parseJsonOrText(value) : value;
  if (schema.type === 'array') {
    const items = Array.isArray(parsed) ? parsed : [value];
    return items
      .filter((item) => keepsEmpty || !isPlaceholder(item))
      .map((item) => coerceValue(item, schema.items, keepsEmpty));
  }
  const { properties, required = [] } = schema;
  if (!properties || !isRecord(parsed)) return parsed;
  const isPresent = (name: string, field: unknown) =>
    required.includes(name) || !isPlaceholder(field) || isMeaningful(field, properties[name] ?? {}, keepsEmpty);
  return Object.fromEntries(
    Object.entries(parsed)
      .filter(([name, field]) => field !== null && field !== undefined && isPresent(name, field))
      .map(([name, field]) => [name, coerceValue(field, properties[name], keepsEmpty)]),
  );
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const fieldPath = toDotPath(issue.path);
  if (issue.code === 'invalid_type' && issue.input === undefined) return `${fieldPath} is required`;
  return `${fieldPath ? `${fieldPath}: ` : ''}${truncateText(issue.message.replace(/^Invalid (input|option): /, ''), 200)}`;
}

export function formatOperationSignature(operation: OperationSchema): string {
  const listed = listFields(operation).filter((field) => !operation.unlisted?.includes(field.name));
  return `${operation.name} {${listed.map((field) => `${field.name}${field.isRequired ? '' : '?'}`).join(', ')}}`;
}

/**
 * Validates `rawArguments`. Editors add arguments of their own, so `isIgnorable` selects the unknown names to
 * drop.
 * A near miss of a declared name is always rejected, since ignoring `dry_run` would apply the edit.
 */
export function parseArguments(
  operation: OperationSchema,
  rawArguments: Record<string, unknown>,
  isIgnorable: (name: string) => boolean,
): Record<string, unknown> {
  const keepsEmpty = operation.effect !== 'read' && !operation.dropsEmptyValues;
  const coerced = coerceValue(rawArguments, getJsonSchema(operation), keepsEmpty) as Record<string, unknown>;
  const input = operation.normalizeArguments?.(coerced) ?? coerced;
  const fieldNames = Object.keys(operation.input.shape);
  for (const name of Object.keys(input).filter((key) => !fieldNames.includes(key))) {
    const suggestion = findClosestName(name, [...fieldNames, 'root']);
    if (suggestion) throw new CtxosError('bad_input', `There is no argument ${name}. Did you mean ${suggestion}?`);
    if (!isIgnorable(name))
      throw new CtxosError('bad_input', `There is no argument ${name}. Use ${formatOperationSignature(operation)}.`);
  }
  const result = operation.input.safeParse(input, { reportInput: true });
  if (result.success) return result.data;
  const causes = result.error.issues.slice(0, 3).map(describeIssue).join('; ');
  throw new CtxosError('bad_input', `${causes}. Use ${formatOperationSignature(operation)}.`);
}
