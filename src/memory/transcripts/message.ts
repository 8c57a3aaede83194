import { toJsonArray, toJsonFields, toJsonString } from '../../text/index.ts';

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
const MONTH_NAME_DATE = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\b\d{4}\b/i;

function parseEpochMilliseconds(value: unknown): number {
  const text = toJsonString(value).trim();
  if (/^\d{9,13}(\.\d+)?$/.test(text)) return Number(text) * (Number(text) < 1e11 ? 1000 : 1);
  const [, date, timeOfDay = '00:00', zone = 'Z'] = text.match(ISO_TIME) ?? [];
  if (date) return Date.parse(`${date}T${timeOfDay}${zone.replace(/^UTC$/i, 'Z').replace(/^([+-]\d\d)$/, '$1:00')}`);
  // Other numeric dates, such as 01/02/2024, are ambiguous.
  return MONTH_NAME_DATE.test(text) ? Date.parse(/GMT|UTC|[+-]\d{4}/.test(text) ? text : `${text} UTC`) : Number.NaN;
}

/** ISO 8601, Unix seconds or milliseconds, or a date that names its month. With no zone it is UTC. */
export function toIsoTimestamp(value: unknown): string | undefined {
  const milliseconds = parseEpochMilliseconds(value);
  return Number.isNaN(milliseconds) ? undefined : new Date(milliseconds).toISOString();
}

/** Returns the text of a string or a list of parts. Reasoning, tool calls and images are omitted. */
export function extractTextParts(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return toJsonArray(content).flatMap((part) => {
    if (typeof part === 'string') return [part];
    const { type = 'text', content_type, text, thought } = toJsonFields(part);
    const isVisibleText =
      /^(\w+_)?text$/.test(toJsonString(type)) &&
      !thought &&
      (content_type ?? 'audio_transcription') === 'audio_transcription';
    return isVisibleText && typeof text === 'string' ? [text] : [];
  });
}

/** Removes the elements with these tags, which an editor injects into the user's message. */
export function stripInjectedTags(text: string, tags: readonly string[]): string {
  if (!text.includes('<')) return text;
  return text.replace(
    new RegExp(`<(${tags.join('|')})(?: [^<>]*)?>[\\s\\S]*?(?:</\\1>|$)`, 'g'),
    (match, tag, offset) =>
      // A tag that is only mentioned in a sentence has no closing tag.
      offset === 0 || match.endsWith(`</${tag}>`) ? '' : match,
  );
}

// Two full UUIDs would add 45 tokens to a citation. The random suffix still identifies the original.
const shortenUuid = (id: string, length: number) =>
  /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id) ? id.slice(-length) : id;

export const createTurnReference = (conversation: string, id: string) => ({
  conversation: shortenUuid(conversation, 12),
  id: shortenUuid(id, 8),
});

export const joinTextParts = (parts: readonly string[]) =>
  parts
    .map((part) => part.trim())
    .filter(Boolean)
    .join('\n\n');

/**
 * Returns the content of the `tag` elements, in which an editor wraps what the person typed. Without such an element,
 * returns the parts that are not entirely other elements.
 */
export function extractElementText(parts: readonly string[], tag: string): string[] {
  const element = new RegExp(`<${tag}>(.*)</${tag}>`, 's');
  const contents = parts.flatMap((text) => text.match(element)?.[1] ?? []);
  return contents.length > 0 ? contents : parts.map((text) => stripInjectedTags(text, ['[A-Za-z]+(?:_[A-Za-z]+)+']));
}
