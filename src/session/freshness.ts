export const STALE_AFTER_MS = 12 * 3_600_000;

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:Z|([+-]\d\d):?(\d\d)?)(?![\w:])/i;

/** Parses an ISO 8601 timestamp to epoch milliseconds. The UTC offset is required, so that all machines agree. */
export function parseOffsetTimestamp(value: string): number | undefined {
  const [, day, minute, second = '00', fraction = '', hours = '+00', minutes = '00'] = value.match(ISO_TIME) ?? [];
  const time = Date.parse(`${day}T${minute}:${second}.${fraction.padEnd(3, '0').slice(0, 3)}${hours}:${minutes}`);
  // Date.parse rolls 30 February over into March.
  return Number.isNaN(time) || !new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`) ? undefined : time;
}

/** Formats `time` as local time with its UTC offset: `2027-01-04T09:30:00+01:00`. */
export function formatOffsetTimestamp(time: number): string {
  const offset = -new Date(time).getTimezoneOffset();
  const zone = new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
  return `${new Date(time + offset * 60_000).toISOString().slice(0, 19)}${offset < 0 ? '-' : '+'}${zone}`;
}

export function formatRelativeTime(time: number, now = Date.now()): string {
  const minutes = Math.floor((now - time) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

export interface StateFreshness {
  readonly stale: boolean;
  /** A short phrase for display, such as `offloaded 3 h ago` or `never offloaded`. */
  readonly reason: string;
  readonly offloadedAt?: number;
}

export function evaluateOffloadMarker(marker: string | undefined, now: number): StateFreshness {
  if (marker === undefined) return { stale: true, reason: 'never offloaded' };
  const offloadedAt = parseOffsetTimestamp(marker);
  if (offloadedAt === undefined) return { stale: true, reason: 'offload time is not valid' };
  if (offloadedAt > now) return { stale: true, reason: 'offload time is in the future' };
  return {
    stale: now - offloadedAt >= STALE_AFTER_MS,
    reason: `offloaded ${formatRelativeTime(offloadedAt, now)}`,
    offloadedAt,
  };
}
