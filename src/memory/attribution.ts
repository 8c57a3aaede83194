import { toSingleLine } from './digest.ts';
import { isHumanActor, type Memory } from './memory.ts';
import type { MemoryReader, ReadableStore } from './reader.ts';

/** The front matter key that names the person whose agent wrote a shared memory. */
export const PERSON_KEY = 'x-ctxos-person';
const MAX_NAME_LENGTH = 40;

/** Converts `human:ana` to `ana`, and `codex/mcp` to `codex`. */
const formatActor = (actor: string) => toSingleLine(actor.replace(/^(human|process):|\/\w+$/g, ''), MAX_NAME_LENGTH);

export function formatAuthor({ author, verified, extra }: Memory): string {
  if (isHumanActor(author)) return formatActor(author);
  const person = extra[PERSON_KEY];
  if (typeof person === 'string') return `${toSingleLine(person, MAX_NAME_LENGTH)} via ${formatActor(author)}`;
  const approver = verified.find(({ by }) => isHumanActor(by));
  return formatActor(author) + (approver ? `, approved by ${formatActor(approver.by)}` : '');
}

/** Formats the date of the memory's text and, in a team or enterprise store, its author: `2030-03-01 by ana`. */
export function formatAttribution(reader: MemoryReader<ReadableStore>, memory: Memory): string {
  const date = formatLocalDate(memory.updated);
  return reader.getStore(memory.scope).policy.ownership === 'personal' ? date : `${date} by ${formatAuthor(memory)}`;
}

/** Formats the timestamp `time` as YYYY-MM-DD in the local time zone. A date without a time is returned unchanged. */
export function formatLocalDate(time: string): string {
  const date = new Date(time);
  if (/^\d{4}-\d\d-\d\d$/.test(time) || Number.isNaN(date.getTime())) return time.slice(0, 10);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
