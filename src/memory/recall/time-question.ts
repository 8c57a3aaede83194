// Recognizes questions about a period, such as "what did we do yesterday".
import { iterateWords } from '../../text/index.ts';
import { type DayRange, getEpochDayYear, parseDayRanges, toEpochDay } from './dates.ts';
import { createQueryAnalyzer } from './terms.ts';

export interface TimeQuestion {
  /** Undefined for the latest activity, as in "what did we do last time". */
  readonly periods: readonly DayRange[] | undefined;
  /** The hashes of the terms that name a subject. Empty if the question asks about the whole period. */
  readonly subjectHashes: readonly number[];
}

const MAX_QUESTION_LENGTH = 300;
const WEEKDAY = '(?:mon|tues|wednes|thurs|fri|satur|sun)day';
const LATEST_ACTIVITY_PATTERN =
  /\b(?:(?:last|previous) (?:time|session|chat|conversation)|recently|lately|le(?:ave|ft) off|where were we)\b/i;
/** Phrases that `parseDayRanges` does not know, each with an equivalent that it does. */
const EQUIVALENT_PHRASES: readonly (readonly [RegExp, string])[] = [
  [
    /\b(?:the )?day before yesterday\b|\b(?:vorgestern|anteayer|avant-hier|anteontem)\b|позавчера|前天|一昨日/giu,
    ' 2 days ago ',
  ],
  [
    /\b(?:gestern|ayer|hier(?= *[?.!]| *$| soir| matin)|ontem|ieri|gisteren)\b|вчера|вчора|昨天|昨日|어제/giu,
    ' yesterday ',
  ],
  [
    /\b(?:this (?:morning|afternoon|evening)|heute|hoy|aujourd['’]hui|hoje|oggi|vandaag)\b|сегодня|今天|今日|오늘/giu,
    ' today ',
  ],
  [/\b(?:letzte woche|la semana pasada|la semaine dernière)|на прошлой неделе|上周|先週/giu, ' last week '],
  [new RegExp(`(?<!\\b(?:last|this|next|past) )\\b(?:on )?(${WEEKDAY})\\b`, 'gi'), 'last $1'],
];
const TRAILING_PERIOD_PATTERN = /\b(?:last|past) (\d{1,3}|few|two|three|couple(?: of)?) (day|week)s\b/i;
const AMOUNTS: Readonly<Record<string, number>> = { few: 4, two: 2, three: 3 };
/** Words that name a period or ask about activity in general, and so name no subject. */
const FRAMING_WORD_PATTERN = new RegExp(
  `^(?:\\d+(?:st|nd|rd|th)?|${WEEKDAY}|(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|ember|ober)?|` +
    'yesterday|today|tonight|last|past|previous|ago|earlier|couple|two|three|four|five|six|seven|(?:day|night|week|weekend|month|year)s?|' +
    'lately|leave|left|(?:session|chat|change|update)s?|(?:work|happen|discuss|talk|finish|accomplish|cover|touch)(?:ed|ing)?|' +
    'shipp?(?:ed)?|changed|decided?|achieved?|completed?|progress|recap|show|standup|activity|' +
    'gemacht|getan|gearbeitet|hicimos|hice|fait|fizemos|fatto|gedaan|с?делал[иа]?)$',
  'i',
);
const CJK_FRAMING_PATTERN = /我们|我|[做干]了?什么|何[をか]?しました?か?|何をした/gu;

export const getLocalEpochDay = (time: number) => toEpochDay(time - new Date(time).getTimezoneOffset() * 60_000);

function parsePeriods(text: string, today: number): DayRange[] {
  const [, amount, unit] = text.match(TRAILING_PERIOD_PATTERN) ?? [];
  if (amount) {
    const dayCount =
      (Number(amount) || (AMOUNTS[amount.toLowerCase()] ?? 2)) * (unit?.toLowerCase() === 'week' ? 7 : 1);
    return [{ from: today - dayCount, to: today }];
  }
  const year = getEpochDayYear(today);
  // A date without a year is its latest occurrence that has begun.
  const findPastRanges = (candidateYear: number) =>
    parseDayRanges(text, today, [candidateYear]).filter(({ from }) => from <= today);
  const ranges = findPastRanges(year).length > 0 ? findPastRanges(year) : findPastRanges(year - 1);
  return /\bsince\b/i.test(text) ? ranges.map(({ from }) => ({ from, to: today })) : ranges;
}

/** Returns undefined unless `question` is short and names a past period. `today` is the local epoch day. */
export function parseTimeQuestion(question: string, today: number): TimeQuestion | undefined {
  if (question.length > MAX_QUESTION_LENGTH) return undefined;
  const text = EQUIVALENT_PHRASES.reduce((result, [pattern, phrase]) => result.replace(pattern, phrase), question);
  const periods = parsePeriods(text, today);
  if (periods.length === 0 && !LATEST_ACTIVITY_PATTERN.test(text)) return undefined;
  const analyzeQueryWord = createQueryAnalyzer(question);
  const subjectHashes = iterateWords(text.replace(CJK_FRAMING_PATTERN, ' '))
    .filter(([word]) => !FRAMING_WORD_PATTERN.test(word))
    .flatMap(([word]) => analyzeQueryWord(word).flatMap(({ kind, hash }) => (kind === 'plain' ? hash : [])));
  return { periods: periods.length > 0 ? periods : undefined, subjectHashes: subjectHashes.toArray() };
}
