import { parse } from 'jsonc-parser';
import { ignoreErrors } from '../../platform/index.ts';
import { type JsonFields, toJsonFields } from '../../text/index.ts';

/** The structure of the start of a JSON or JSON Lines file, for format detection. */
export interface JsonHead {
  /** The first value. If it is truncated, it has the keys and items up to that point. */
  readonly value: unknown;
  /** The items of a top-level array; otherwise the top-level objects. */
  readonly records: readonly JsonFields[];
}

export function parseJsonHead(head: string): JsonHead {
  const value: unknown = /^\s*[[{]/.test(head) ? ignoreErrors(() => parse(head)) : undefined;
  if (Array.isArray(value)) return { value, records: value.map(toJsonFields) };
  const lines = head.split('\n').filter((line) => line.startsWith('{'));
  const values = [value, ...lines.map((line) => ignoreErrors(() => JSON.parse(line)))];
  return { value, records: values.filter(Boolean).map(toJsonFields) };
}

/** Returns the items of the array under the top-level `key`, or else `json.records`. */
export function listHeadItems(json: JsonHead, key: string): readonly JsonFields[] {
  const items = toJsonFields(json.value)[key];
  return Array.isArray(items) ? items.map(toJsonFields) : json.records;
}

export const hasAnyKey = (record: JsonFields, ...keys: string[]) => keys.some((key) => key in record);
