import { ABOUT_SUFFIX, TYPE_HEADING } from '../export/instruction-file.ts';
import { isDirective } from '../source/directive.ts';
import type { SourceDocument } from '../source/markdown.ts';
import { type MarkdownStatement, splitStatements } from '../source/statements.ts';
import type { ImportedNote } from './importer.ts';

// The first match wins. Headings are tested before the text, since they are the author's own classification.
const HEADING_TYPES: [type: string, cue: RegExp][] = [
  ['identity', /\b(about me|who (i am|you are)|identity|persona|profile|personal context|work context)\b/i],
  ['relationship', /\b(people|team members|contacts?|stakeholders?|maintainers|relationships?)\b/i],
  [
    'evaluative',
    /\b(gotchas?|pitfalls?|lessons?|mistakes|known issues|troubleshooting|feedback|learnings|insights|risks|traps)\b/i,
  ],
  [
    'execution',
    /\b(current (work|focus|status|state)|next steps|progress|pending|to-?dos?|roadmap|what['’]?s (left|next)|recent changes|top of mind)\b/i,
  ],
  [
    'preference',
    /\b(style|preferences?|conventions?|naming|formatting|tone|standards|don['’]?ts?|best practices|working agreement)\b/i,
  ],
  [
    'workflow',
    /\b(commands?|workflows?|build(ing)?|test(s|ing)?|deploy\w*|releas\w+|set-?up|commits?|pull requests?|steps?|how to)\b/i,
  ],
  ['domain', /\b(architecture|overview|structure|stack|glossary|concepts?|decisions?|layout)\b/i],
];
const TEXT_TYPES: [type: string, cue: RegExp][] = [
  [
    'identity',
    /^(you are an?|my name is|(the user's |user's )?name is|i am an?|i'm an?|(i |the user |user )?(works? (at|as|for)|lives? in))\b/i,
  ],
  ['workflow', /^(run|execute|before|after|\d+\.)\s|```(sh|bash|shell|console)/i],
];

const matchType = (types: typeof TEXT_TYPES, text: string) => types.find(([, pattern]) => pattern.test(text))?.[0];

export function inferMemoryType(text: string, headings: readonly string[] = [], fallback = 'domain'): string {
  const headingType = headings.map((heading) => matchType(HEADING_TYPES, heading)).findLast(Boolean);
  const start = text.slice(0, 300);
  const textType =
    matchType(TEXT_TYPES, start) ?? (isDirective(start.split(/(?<=[.!?])\s/)[0] ?? '') ? 'preference' : undefined);
  // A section on the architecture also holds rules.
  if (headingType === 'domain' && textType === 'preference') return textType;
  const isUnderRules = /\b(rules|guidelines|principles)\W*$/i.test(headings.at(-1) ?? '');
  return headingType ?? textType ?? (isUnderRules ? 'preference' : fallback);
}

export interface NoteOptions extends Partial<Omit<ImportedNote, 'kind' | 'text' | 'source'>> {
  /** The memory type of a statement that matches no pattern. `type` overrides the type of all statements. */
  readonly fallback?: string;
  /** The subject of the file, for statements that do not name it. */
  readonly subject?: string;
  /** True if the text is a field of a JSON file, so that its line numbers are not the file's. */
  readonly isEmbedded?: boolean;
}

/** A note starts with its headings and globs, since "Use lodash" means the opposite under "Don't". */
export function createNote(
  { text, line, headings }: MarkdownStatement,
  label: string,
  options: NoteOptions = {},
): ImportedNote {
  const { fallback, subject, isEmbedded, ...rest } = options;
  const exportedType = headings.at(-1)?.match(TYPE_HEADING)?.[1];
  if (exportedType) {
    const about = text
      .match(ABOUT_SUFFIX)?.[1]
      ?.split(', ')
      .map((target) => target.replace(/#.*/, ''));
    return {
      kind: 'note',
      type: exportedType,
      text: text.replace(ABOUT_SUFFIX, ''),
      about,
      isExported: true,
      source: `${label}:${line}`,
    };
  }
  const context = [...new Set([subject, ...headings.slice(-2)])].filter(Boolean).join(' > ');
  const prefix = [context, rest.about?.length && `(in ${rest.about.join(', ')})`].filter(Boolean).join(' ');
  return {
    ...rest,
    kind: 'note',
    type: rest.type ?? inferMemoryType(text, headings, fallback),
    text: prefix ? `${prefix}:${/^(```|~~~|\||[-*+] |\d+\. )/.test(text) ? '\n' : ' '}${text}` : text,
    source: isEmbedded ? label : `${label}:${line}`,
  };
}

export function extractNotes(
  document: Pick<SourceDocument, 'body' | 'bodyLine'>,
  label: string,
  options?: NoteOptions,
): ImportedNote[] {
  return splitStatements(document).map((statement) => createNote(statement, label, options));
}

export function extractEmbeddedNotes(markdown: string, label: string, options: NoteOptions): ImportedNote[] {
  return extractNotes({ body: markdown.replace(/\r\n?/g, '\n'), bodyLine: 1 }, label, { ...options, isEmbedded: true });
}

export const isMarkdownPath = (path: string) => /\.(md|markdown)$/i.test(path);
