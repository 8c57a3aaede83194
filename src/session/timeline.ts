// Answers a question about a period from the journal and the chat archives.
import {
  type ChatArchive,
  countRecallTerms,
  createPassageHit,
  createTurnHit,
  type DayRange,
  getLocalEpochDay,
  listReadableArchives,
  listRecallDocuments,
  type MemoryService,
  parseIsoEpochDay,
  parseTimeQuestion,
  type RecallHit,
  type Timeline,
} from '../memory/index.ts';
import { MarkdownDocument, redactSecrets } from '../text/index.ts';
import { parseJournalEntries } from './journal.ts';

interface DatedHit {
  /** The local epoch day. */
  readonly day: number;
  /** 0 for a journal entry, 1 for a chat's first request and last answer, 2 for its other requests. */
  readonly tier: number;
  load(): RecallHit;
}

const JOURNAL_PATH_PATTERN = /^journal(\.md$|\/)/i;
const DAY_MS = 86_400_000;
const MAX_HITS = 60;
const MAX_SCANNED_TURNS = 5000;
/** A shorter request, such as "yes, go on", says nothing without its context. */
const MIN_REQUEST_LENGTH = 25;

const formatEpochDay = (day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10);
const isInPeriods = (day: number, periods: readonly DayRange[]) =>
  periods.some(({ from, to }) => from <= day && day <= to);

function listJournalHits(memoryService: MemoryService): DatedHit[] {
  return listRecallDocuments(memoryService)
    .filter(({ kind, path }) => kind === 'document' && JOURNAL_PATH_PATTERN.test(path))
    .flatMap((file) => {
      const document = MarkdownDocument.fromText(file.read());
      return parseJournalEntries(document).map(({ day, start, end }) => ({
        day: parseIsoEpochDay(day) ?? 0,
        tier: 0,
        load() {
          const text = redactSecrets(document.getText(start, end).replace(/^#+ +/, '')).text;
          return createPassageHit(memoryService, file, { start: start + 1, end, heading: '', text });
        },
      }));
    });
}

function listChatHits(memoryService: MemoryService, archive: ChatArchive, periods: readonly DayRange[]): DatedHit[] {
  // The bounds are widened by a day, since stored times are in UTC.
  const [from, to] = [
    Math.min(...periods.map((period) => period.from)),
    Math.max(...periods.map((period) => period.to)),
  ];
  const turns = archive
    .queryTurns(
      'time >= ? AND time < ? ORDER BY seq DESC LIMIT ?',
      formatEpochDay(from - 1),
      formatEpochDay(to + 2),
      MAX_SCANNED_TURNS,
    )
    .map((turn) => ({ turn, day: getLocalEpochDay(Date.parse(turn.time ?? '')) }))
    .filter(({ day }) => isInPeriods(day, periods));
  return Map.groupBy(turns, ({ turn, day }) => `${day} ${turn.conversation}`)
    .values()
    .flatMap((newestFirst) => {
      const chatTurns = newestFirst.toReversed();
      const requests = chatTurns.filter(({ turn }) => turn.speaker !== 'assistant' && turn.speaker !== 'subagent');
      const firstRequest = requests.find(({ turn }) => turn.text.length >= MIN_REQUEST_LENGTH) ?? requests[0];
      const lastAnswer = chatTurns.findLast(({ turn }) => turn.speaker === 'assistant');
      return chatTurns.flatMap((entry) => {
        const isOutline = entry === firstRequest || entry === lastAnswer;
        if (!isOutline && (entry.turn.speaker === 'assistant' || entry.turn.text.length < MIN_REQUEST_LENGTH))
          return [];
        return {
          day: entry.day,
          tier: isOutline ? 1 : 2,
          load: () => createTurnHit(memoryService, archive, entry.turn),
        };
      });
    })
    .toArray();
}

/** Returns the last `count` days up to `lastDay` that have a journal entry or a turn, latest first. */
function findActiveDays(
  journalHits: readonly DatedHit[],
  archives: readonly ChatArchive[],
  lastDay: number,
  count: number,
): number[] {
  const turnDays = archives.flatMap(({ database }) =>
    database
      .all<{ time: string }>(
        'SELECT max(time) AS time FROM turns WHERE time < ? GROUP BY conversation ORDER BY 1 DESC LIMIT 50',
        formatEpochDay(lastDay + 2),
      )
      .map(({ time }) => getLocalEpochDay(Date.parse(time))),
  );
  const days = new Set([...journalHits.map(({ day }) => day), ...turnDays].filter((day) => day <= lastDay));
  return [...days].sort((a, b) => b - a).slice(0, count);
}

/** Returns what the journal and the chats hold for the period that `question` names, or undefined if it names none. */
export function findTimeline(memoryService: MemoryService, question: string): Timeline | undefined {
  const today = getLocalEpochDay(Date.now());
  const { periods, subjectHashes } = parseTimeQuestion(question, today) ?? {};
  if (!subjectHashes) return undefined;
  const journalHits = listJournalHits(memoryService);
  if (subjectHashes.length > 0) {
    // The ordinary search already favors the turns of a period, but it does not know the dates of journal entries.
    const hasSubject = ({ text }: RecallHit) => {
      const { counts } = countRecallTerms(text);
      return subjectHashes.filter((hash) => counts.has(hash)).length * 2 >= subjectHashes.length;
    };
    const hits = journalHits
      .values()
      .filter(({ day }) => isInPeriods(day, periods ?? []))
      .map(({ load }) => load());
    return { hits: hits.filter(hasSubject).take(MAX_HITS).toArray(), isComplete: false };
  }

  const archives = listReadableArchives(memoryService);
  const listHits = (ranges: readonly DayRange[]) =>
    ranges.length === 0
      ? []
      : [
          ...journalHits.filter(({ day }) => isInPeriods(day, ranges)),
          ...archives.flatMap((archive) => listChatHits(memoryService, archive, ranges)),
        ]
          .sort((a, b) => Number(a.tier === 2) - Number(b.tier === 2) || b.day - a.day || a.tier - b.tier)
          .slice(0, MAX_HITS)
          .map(({ load }) => load());
  const listLatestHits = (lastDay: number, dayCount: number) =>
    listHits(findActiveDays(journalHits, archives, lastDay, dayCount).map((day) => ({ from: day, to: day })));
  if (!periods) return { hits: listLatestHits(today, 2), isComplete: true };
  const hits = listHits(periods);
  if (hits.length > 0) return { hits, isComplete: true };
  const { from = today, to = today } = periods[0] ?? {};
  const earlierHits = listLatestHits(from - 1, 1);
  const period = from === to ? formatEpochDay(from) : `${formatEpochDay(from)} to ${formatEpochDay(to)}`;
  const notice = `No journal entry or chat is dated ${period}.${earlierHits.length > 0 ? ' The latest before that:' : ''}`;
  return { hits: earlierHits, isComplete: true, notice };
}
