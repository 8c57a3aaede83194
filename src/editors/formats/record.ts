/** Returns `value` if it is a JSON object or a TOML table, otherwise undefined. */
export const toRecord = (value: unknown): Record<string, unknown> | undefined =>
  typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Record<string, unknown>) : undefined;
