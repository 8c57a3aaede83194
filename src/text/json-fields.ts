export type JsonFields = Readonly<Record<string, unknown>>;

// Other tools' files are parsed leniently: a field of the wrong type is treated as absent.
export const toJsonFields = (value: unknown): JsonFields =>
  typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as JsonFields) : {};
export const toJsonArray = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const toJsonString = (value: unknown): string =>
  typeof value === 'string' ? value : typeof value === 'number' ? String(value) : '';
