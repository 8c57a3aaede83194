/** An inclusive range of days since 1970-01-01. */
export interface DayRange {
  readonly from: number;
  readonly to: number;
}

const MAX_DAY_RANGES = 50;
const DAY_MS = 86_400_000;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const NUMBER_WORDS = 'one two three four five six seven eight nine ten'.split(' ');
const UNIT_DAYS: Record<string, number> = { day: 1, night: 1, weekend: 7, week: 7, month: 30, year: 365 };

const MONTH_PATTERN = `(${MONTHS.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join('|')}|sept)\\b\\.?`;
const DAY_PATTERN = '(\\d{1,2})(?:st|nd|rd|th)?\\b';
const YEAR_PATTERN = '((?:19|20)\\d\\d)\\b';
const CALENDAR_DATE_PATTERN = new RegExp(
  `\\b(?:${YEAR_PATTERN}-(\\d\\d)(?:-(\\d\\d))?|(?:${DAY_PATTERN}(?: of)? )?${MONTH_PATTERN}(?: ${DAY_PATTERN})?(?:(?:,| of)? ?${YEAR_PATTERN})?|(?:in|of|during) ${YEAR_PATTERN}(?!-))`,
  'gi',
);
const UNIT_PATTERN = '(day|night|weekend|week|month|year)';
const RELATIVE_DATE_PATTERN = new RegExp(
  `\\b(?:(yesterday|today|tonight|tomorrow)|(last|this past|this|next) (?:${UNIT_PATTERN}|(${WEEKDAYS.join('|')}))|(\\d+|an?|few|couple(?: of)?|${NUMBER_WORDS.join('|')}) ${UNIT_PATTERN}s? ago)\\b`,
  'i',
);

export const toEpochDay = (time: number) => Math.floor(time / DAY_MS);
const computeEpochDay = (year: number, month: number, day: number) => toEpochDay(Date.UTC(year, month, day));
const toDate = (day: number) => new Date(day * DAY_MS);

/** Returns the epoch day of the date part of an ISO 8601 `time`, ignoring its UTC offset. */
export function parseIsoEpochDay(time: string | undefined): number | undefined {
  const day = toEpochDay(Date.parse(time?.slice(0, 10) ?? ''));
  return day > 0 ? day : undefined;
}

function createCalendarRange(year: number, month?: number, day?: number): DayRange {
  if (month === undefined) return { from: computeEpochDay(year, 0, 1), to: computeEpochDay(year, 12, 0) };
  if (day === undefined) return { from: computeEpochDay(year, month, 1), to: computeEpochDay(year, month + 1, 0) };
  return { from: computeEpochDay(year, month, day), to: computeEpochDay(year, month, day) };
}

/**
 * Parses dates such as "3 May 2024", "2024-05" or "in June". A date without a year yields a range for each of `years`.
 */
function parseCalendarRanges(text: string, years: readonly number[]): DayRange[] {
  return [...text.matchAll(CALENDAR_DATE_PATTERN)].flatMap((match) => {
    const [, isoYear, isoMonth, isoDay, dayBefore, name, dayAfter, year, standaloneYear] = match;
    const [explicitYear, day] = [isoYear ?? year ?? standaloneYear, isoDay ?? dayBefore ?? dayAfter];
    // A bare month name needs a preposition, because "may" and "march" are also verbs.
    const hasTimePreposition = /\b(in|of|during|since|early|late|mid)[ -]$/i.test(text.slice(0, match.index).slice(-8));
    if (!explicitYear && !day && !hasTimePreposition) return [];
    const namedMonthIndex = name && MONTHS.findIndex((month) => month.startsWith(name.toLowerCase()));
    const month = isoMonth ? Number(isoMonth) - 1 : typeof namedMonthIndex === 'number' ? namedMonthIndex : undefined;
    return (explicitYear ? [Number(explicitYear)] : years).map((candidateYear) =>
      createCalendarRange(candidateYear, month, day ? Number(day) : undefined),
    );
  });
}

function createUnitRange(unit: string, offset: number, today: number): DayRange {
  const date = toDate(today);
  if (unit === 'year') return createCalendarRange(date.getUTCFullYear() + offset);
  if (unit === 'month') return createCalendarRange(date.getUTCFullYear(), date.getUTCMonth() + offset);
  if (UNIT_DAYS[unit] === 1) return { from: today + offset, to: today + offset };
  const monday = today - ((date.getUTCDay() + 6) % 7) + 7 * offset;
  return { from: unit === 'weekend' ? monday + 5 : monday, to: monday + 6 };
}

/** Parses the first phrase such as "last week" or "two days ago", relative to the epoch day `today`. */
export function parseRelativeRange(text: string, today: number): DayRange | undefined {
  const match = text.match(RELATIVE_DATE_PATTERN);
  if (!match) return undefined;
  const [, word, modifier, unit, weekday, amount = '', agoUnit = ''] = match.map((part) => part?.toLowerCase());
  if (word) return createUnitRange('day', word === 'yesterday' ? -1 : word === 'tomorrow' ? 1 : 0, today);
  const offset = modifier === 'next' ? 1 : modifier === 'this' ? 0 : -1;
  if (unit) return createUnitRange(unit, offset, today);
  if (weekday) {
    const daysUntilWeekday = (WEEKDAYS.indexOf(weekday) - toDate(today).getUTCDay() + 7) % 7;
    return createUnitRange('day', offset < 0 ? daysUntilWeekday - 7 : daysUntilWeekday || 7 * offset, today);
  }
  const approximateAmount = amount === 'few' ? 3 : amount.startsWith('couple') ? 2 : 1;
  const period = createUnitRange(
    agoUnit,
    -Math.min(100, Number(amount) || NUMBER_WORDS.indexOf(amount) + 1 || approximateAmount),
    today,
  );
  const toleranceDays = approximateAmount > 1 ? (UNIT_DAYS[agoUnit] ?? 1) : 0;
  return { from: period.from - toleranceDays, to: period.to + toleranceDays };
}

/** Returns the ranges of the calendar dates in `text` or, if there are none, of its first relative date. */
export function parseDayRanges(text: string, today: number, years: readonly number[]): DayRange[] {
  const [calendar, relative] = [parseCalendarRanges(text, years), parseRelativeRange(text, today)];
  return calendar.length > 0 || !relative ? calendar.slice(0, MAX_DAY_RANGES) : [relative];
}

/** Returns the distance in days from the range `from`..`to` to the nearest of `periods`; 0 if they overlap. */
export function computeDayDistance(from: number, to: number, periods: readonly DayRange[]): number {
  let minDistance = Number.POSITIVE_INFINITY;
  for (const period of periods) minDistance = Math.min(minDistance, Math.max(0, period.from - to, from - period.to));
  return minDistance;
}

export const getEpochDayYear = (day: number) => toDate(day).getUTCFullYear();
