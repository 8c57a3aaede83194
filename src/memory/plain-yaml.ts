// Serializes the front matter of a typical new memory. The yaml package takes an eighth of a bulk write's time for it.

/** Words or an ISO 8601 time, which YAML 1.2 reads as a string without quotes. */
const PLAIN_STRING = /^(?!(?:true|false|null)$)(?:[a-z][\w./-]*(?:[: ][\w./-]+)*|\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+Z)$/i;
const MAX_KEY_LENGTH = 100;

const isMapping = (value: unknown): value is object => Object(value).constructor === Object && value !== null;

function formatScalar(value: unknown): string | undefined {
  if (typeof value === 'string') return PLAIN_STRING.test(value) ? value : undefined;
  if (typeof value === 'number')
    return /^[\d.]+$/.test(String(value)) && !Object.is(value, -0) ? String(value) : undefined;
  return typeof value === 'boolean' ? String(value) : undefined;
}

/** Returns the lines of a non-empty list or mapping, without indentation. */
function formatCollection(value: unknown): string[] | undefined {
  const isList = Array.isArray(value);
  if (!isList && !isMapping(value)) return undefined;
  const lines: string[] = [];
  for (const [key, item] of Object.entries(value)) {
    if (!isList && item === undefined) continue;
    if (!isList && (key.length > MAX_KEY_LENGTH || !PLAIN_STRING.test(key))) return undefined;
    const [marker, scalar] = [isList ? '-' : `${key}:`, formatScalar(item)];
    const itemLines = scalar === undefined ? formatCollection(item) : [];
    if (!itemLines) return undefined;
    const inlineText = scalar ?? (isList ? itemLines.shift() : undefined);
    lines.push(inlineText === undefined ? marker : `${marker} ${inlineText}`, ...itemLines.map((line) => `  ${line}`));
  }
  return lines.length > 0 ? lines : undefined;
}

/** Returns the same text as `formatFrontMatter`, or undefined if a value of `fields` needs quotes or is empty. */
export function formatPlainFrontMatter(fields: Record<string, unknown>): string | undefined {
  const lines = formatCollection(fields);
  return lines && `---\n${lines.join('\n')}\n---\n`;
}
