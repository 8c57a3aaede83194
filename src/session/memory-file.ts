import type { MarkdownDocument } from '../text/index.ts';
import { escapeMarkdownStructure, toSanitizedLine } from './escape-markdown.ts';
import { findSections } from './sections.ts';

const DIGEST_START = '<!-- ctxos digest: generated from memory_objects/, so edit the facts there -->';
const DIGEST_END = '<!-- ctxos digest end -->';

/** Returns the digest's line range, including its delimiter comments. An unmatched start comment is ignored. */
function findDigestRange(document: MarkdownDocument): [start: number, end: number] | undefined {
  const isEndMarker = (raw: string) => raw.startsWith(DIGEST_END);
  const end = document.lines.findLastIndex(({ raw }) => isEndMarker(raw));
  const start = document.lines
    .slice(0, Math.max(0, end))
    .findLastIndex(({ raw }) => raw.startsWith('<!-- ctxos digest'));
  return start < 0 || isEndMarker(document.lines[start]?.raw ?? '') ? undefined : [start, end + 1];
}

export function withDigest(document: MarkdownDocument, facts: readonly string[]): MarkdownDocument {
  const range = findDigestRange(document);
  if (facts.length === 0) return range ? document.splice(...range, '') : document;
  const bullets = facts.map((fact) =>
    escapeMarkdownStructure(`- ${toSanitizedLine(fact, 600).replace(/^- /, '')}`, true),
  );
  const block = document.encodeLines([DIGEST_START, '## Remembered', '', ...bullets, DIGEST_END].join('\n'));
  return range ? document.splice(...range, block) : document.insert(document.lines.length, block);
}

const SECTION_NAMES = { protocol: { title: 'Context-offload protocol', aliases: /^(context )?offload protocol/ } };

/** Returns the text of MEMORY.md without its title, its digest, the offload protocol and headings that have no text. */
export function getHandWrittenNotes(document: MarkdownDocument): string {
  const range = findDigestRange(document);
  const notes = range ? document.splice(...range, '') : document;
  const protocol = findSections(notes, SECTION_NAMES).get('protocol');
  const text = protocol
    ? `${notes.getText(notes.bodyStartIndex, protocol.heading)}\n${notes.getText(protocol.end)}`
    : notes.getText(notes.bodyStartIndex);
  return text.replace(/^#+ .*\s*(?=^#+ |(?![\s\S]))/gm, '').trim();
}
