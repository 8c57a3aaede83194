import { MARKER_PATTERN, type MarkdownDocument, type MarkerName } from '../text/index.ts';
import { evaluateOffloadMarker, formatOffsetTimestamp, type StateFreshness } from './freshness.ts';
import { findSections, getSectionText, type SectionName, writeSection } from './sections.ts';
import { StateDocument } from './state-document.ts';

export const STATE_SECTIONS = {
  focus: {
    title: 'Current focus',
    aliases: /^((current|active|main) (focus|task|work)|focus( now)?|(right )?now|(currently )?working on)$/,
  },
  next: {
    title: 'Next steps',
    aliases: /^((immediate )?next( steps?| actions?| up)?|up next|whats next|to ?dos?)$/,
  },
  threads: {
    title: 'Threads',
    aliases: /^(((active|open|ongoing|current) )?(threads|workstreams)( in flight)?|in flight|in progress)$/,
  },
  questions: {
    title: 'Open questions',
    aliases: /^(((open|unresolved|pending) )?questions( (and )?(blockers|decisions))?|unknowns)$/,
  },
  environment: {
    title: 'Environment reminders',
    aliases: /^((environment|env)( reminders?| notes)?|reminders)$/,
  },
} satisfies Record<string, SectionName>;

export type StateKey = keyof typeof STATE_SECTIONS;
export const STATE_KEYS = Object.keys(STATE_SECTIONS) as StateKey[];

/** The sections that belong to one person, in a base that a team shares. */
export const PERSONAL_STATE_KEYS: readonly StateKey[] = ['focus', 'next'];

const getPersonalFiles = (document: MarkdownDocument) =>
  document instanceof StateDocument ? document.personalFiles : undefined;

const MARKER_LABELS = { updated: 'Last updated', offload: 'Last context offload' };

function findMarkerLine(document: MarkdownDocument, name: MarkerName): number {
  return document.findLineIndex(
    ({ kind, raw }) => kind === 'marker' && raw.match(MARKER_PATTERN)?.[1]?.toLowerCase().endsWith(name) === true,
  );
}

/** Reads the caller's own marker, if `document` is a `StateDocument`. */
export const readStateMarker = (document: MarkdownDocument, name: MarkerName): string | undefined =>
  readFileMarker(getPersonalFiles(document)?.own ?? document, name);

export function readFileMarker(document: MarkdownDocument, name: MarkerName): string | undefined {
  return document.lines[findMarkerLine(document, name)]?.raw
    .replace(MARKER_PATTERN, '')
    .replace(/^[`*_]+/, '')
    .trim();
}

// Matches a leading timestamp, so that a note after it is preserved, or else the rest of the line.
const MARKER_VALUE = /^(`?)\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.,]*(?: ?(?:Z|UTC|[+-]\d\d:?\d*))?)?|^[^\r\n]*/i;

export function writeStateMarker(document: MarkdownDocument, name: MarkerName, time: number): MarkdownDocument {
  const index = findMarkerLine(document, name);
  const raw = document.lines[index]?.raw;
  if (raw !== undefined) {
    const label = raw.match(MARKER_PATTERN)?.[0] ?? '';
    const value = raw
      .slice(label.length)
      .replace(MARKER_VALUE, (_old, backtick = '') => backtick + formatOffsetTimestamp(time));
    return document.splice(index, index + 1, label + (/[ \t]$/.test(label) ? '' : ' ') + value);
  }
  const line = document.encodeLines(`> **${MARKER_LABELS[name]}:** ${formatOffsetTimestamp(time)}`);
  const otherMarkerIndex = findMarkerLine(document, name === 'updated' ? 'offload' : 'updated');
  if (otherMarkerIndex < document.lines.length) {
    const insertionIndex = name === 'updated' ? otherMarkerIndex : otherMarkerIndex + 1;
    return document.splice(insertionIndex, insertionIndex, line);
  }
  const firstSection = document.findLineIndex(({ level }) => level !== undefined);
  const isTitled = ![...findSections(document, STATE_SECTIONS).values()].some(
    ({ heading }) => heading === firstSection,
  );
  return document.insert(isTitled ? document.bodyStartIndex : Math.min(firstSection, document.bodyStartIndex), line);
}

/** Removes the markers of `document`. With `keepFirst`, only the repeats that a union merge in git leaves. */
export function removeStateMarkers(document: MarkdownDocument, keepFirst: boolean): MarkdownDocument {
  const keptIndexes = keepFirst ? [findMarkerLine(document, 'updated'), findMarkerLine(document, 'offload')] : [];
  const isBlank = (index: number, edited: MarkdownDocument) => edited.lines[index]?.kind === 'blank';
  return document.lines.reduceRight((edited, { kind }, index) => {
    if (kind !== 'marker' || keptIndexes.includes(index)) return edited;
    return edited.splice(index, index + (isBlank(index - 1, edited) && isBlank(index + 1, edited) ? 2 : 1), '');
  }, document);
}

interface TeammateState {
  /** The name of the person's file, or `team` for the focus and next steps in STATE.md, whose author is unknown. */
  readonly name: string;
  /** Relative to the store. */
  readonly path: string;
  readonly focus: string;
  readonly next: string;
  readonly freshness: StateFreshness;
}

interface ParsedState {
  /** `focus` and `next` are the caller's own. */
  readonly sections: Record<StateKey, string>;
  /** The store file that each section was read from, which determines its provenance. */
  readonly sectionPaths: Record<StateKey, string>;
  /** Reads the other people's focus and next steps, most recently offloaded first. */
  listTeammates(): TeammateState[];
  /** The text outside the five known sections, such as under a custom heading. */
  readonly other: string;
  readonly exists: boolean;
  readonly freshness: StateFreshness;
}

/** Parses one file, without reading through to personal state files. */
export function parseStateFile(
  document: MarkdownDocument,
  now = Date.now(),
): Omit<ParsedState, 'sectionPaths' | 'listTeammates'> {
  const sections = findSections(document, STATE_SECTIONS);
  const entries = STATE_KEYS.map((key) => [key, getSectionText(document, sections.get(key))]);
  const textBetweenSections: string[] = [];
  let startIndex = document.bodyStartIndex;
  for (const { heading, end } of [...sections.values()].sort((a, b) => a.heading - b.heading)) {
    textBetweenSections.push(document.getText(startIndex, heading));
    startIndex = end;
  }
  const marker = readFileMarker(document, 'offload');
  const exists = marker !== undefined || document.lines.some(({ kind }) => kind === 'text' || kind === 'code');
  return {
    sections: Object.fromEntries(entries),
    other: [...textBetweenSections, document.getText(startIndex)].join('\n').trim(),
    exists,
    freshness: exists ? evaluateOffloadMarker(marker, now) : { stale: false, reason: 'no state yet' },
  };
}

/** Parses STATE.md, as `readStoreMarkdown` returns it, for the caller. */
export function parseState(document: MarkdownDocument, now = Date.now()): ParsedState {
  const [shared, files] = [parseStateFile(document, now), getPersonalFiles(document)];
  const own = files?.own && parseStateFile(files.own, now);
  const isOwn = (key: StateKey) => own && PERSONAL_STATE_KEYS.includes(key);
  const mapKeys = (getValue: (key: StateKey) => string | undefined) =>
    Object.fromEntries(STATE_KEYS.map((key) => [key, getValue(key)])) as Record<StateKey, string>;
  return {
    sections: mapKeys((key) => (isOwn(key) ? own : shared)?.sections[key]),
    sectionPaths: mapKeys((key) => (isOwn(key) ? files?.ownPath : 'STATE.md')),
    other: shared.other,
    exists: shared.exists || own?.exists === true,
    freshness: (own ?? shared).freshness,
    listTeammates: () =>
      [...(files?.readTeammates() ?? []), ...(own ? [['STATE.md', document] as const] : [])]
        .flatMap(([path, file]) => {
          const {
            sections: { focus, next },
            freshness,
          } = parseStateFile(file, now);
          const name = path.match(/\/(.+)\.md$/)?.[1]?.replace(/\p{Cc}/gu, '') ?? 'team';
          return focus || next ? { name, path, focus, next, freshness } : [];
        })
        .sort((a, b) => (b.freshness.offloadedAt ?? 0) - (a.freshness.offloadedAt ?? 0)),
  };
}

export function writeStateSection(document: MarkdownDocument, key: StateKey, text: string): MarkdownDocument {
  return writeSection(document, STATE_SECTIONS, key, text);
}
