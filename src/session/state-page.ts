import { MarkdownDocument, redactSecrets } from '../text/index.ts';
import type { OperationContext } from '../workspace/index.ts';
import { assertCoreFileAccess } from './core-files.ts';
import type { StateFreshness } from './freshness.ts';
import { type PageRequest, paginateText, type TextPage } from './pagination.ts';
import { readPersona } from './persona.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';
import { recordReadVersions, type SectionKey } from './read-versions.ts';
import { parseState, STATE_KEYS, STATE_SECTIONS } from './state.ts';

export interface StatePage {
  /** Undefined if the requested content is empty. */
  readonly page: TextPage | undefined;
  /** The full, redacted text of each requested section. */
  readonly sections: Partial<Record<SectionKey, string>>;
  /** The redacted text of STATE.md, or for the persona of README.md, outside the known sections. */
  readonly otherText: string;
  readonly freshness: StateFreshness;
  /** Redacted. Empty if a section was requested. */
  readonly teammates: { name: string; focus: string; next: string }[];
}

const STALE_NOTICE_TOKENS = 20;

/** Reads a page of `section`, or of all of STATE.md, and records the versions that the caller has read. */
export async function readStatePage(
  context: OperationContext,
  { section, from, budget }: PageRequest & { readonly section?: SectionKey | undefined },
): Promise<StatePage> {
  const { base, caller, writable } = context;
  const file = section === 'persona' ? 'README.md' : 'STATE.md';
  await assertCoreFileAccess(context, file, 'read');
  const document = readStoreMarkdown(base, file) ?? new MarkdownDocument('');
  const persona = section === 'persona' ? readPersona(document) : undefined;
  const state = parseState(persona ? new MarkdownDocument('') : document);
  const texts = { ...state.sections, persona: persona?.section ?? '' };
  const paths = { ...state.sectionPaths, persona: 'README.md' };
  const teammates = section ? [] : state.listTeammates();
  const allSegments = section
    ? [{ path: paths[section], text: persona?.fullText ?? texts[section] }]
    : [
        ...STATE_KEYS.map((key) => ({
          path: paths[key],
          text: texts[key] && `## ${STATE_SECTIONS[key].title}\n${texts[key]}`,
        })),
        { path: file, text: state.other },
        ...teammates.map(({ name, path, focus, next, freshness }) => ({
          path,
          text: [`## Teammate: ${name} (${freshness.reason})`, focus && `Focus: ${focus}`, next && `Next: ${next}`]
            .filter(Boolean)
            .join('\n'),
        })),
      ];
  const segments = allSegments.filter(({ text }) => text);
  const page = await paginateText(base, segments, { from, budget: budget - STALE_NOTICE_TOKENS });
  const keys: SectionKey[] = section ? [section] : STATE_KEYS;
  const whole = from === 1 && page.remainingLineCount === 0;
  const shownSections = keys.map((key) => ({ key, text: texts[key], whole }));
  if (writable) recordReadVersions(base, caller, shownSections);
  return {
    page: segments.length > 0 ? page : undefined,
    sections: Object.fromEntries(keys.map((key) => [key, redactSecrets(texts[key]).text])),
    otherText: redactSecrets(
      persona ? persona.fullText.slice(persona.section.length) : section ? '' : state.other,
    ).text.trim(),
    freshness: state.freshness,
    teammates: teammates.map(({ name, focus, next }) => ({
      name,
      focus: redactSecrets(focus).text,
      next: redactSecrets(next).text,
    })),
  };
}
