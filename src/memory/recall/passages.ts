import { collectLineIndexes, isMappingLike, parseBlocks, splitFrontMatter } from '../../text/index.ts';

/** A searchable range of a document. `start` and `end` are inclusive, 1-based line numbers. */
export interface Passage {
  readonly start: number;
  readonly end: number;
  readonly heading: string;
  readonly text: string;
}

/**
 * In characters. Past the soft limit, a passage ends at the next paragraph or list item; past the hard limit, at the
 * next line.
 */
const [SOFT_MAX_LENGTH, HARD_MAX_LENGTH] = [160, 1500];

const blankLines = (text: string) => text.replace(/[^\n]+/g, '');

function blankDelimitedText(text: string, startMarker: string, endMarker: string): string {
  const [first = '', ...rest] = text.split(startMarker);
  const parts = rest.map((part) => {
    const end = part.indexOf(endMarker);
    return end < 0 ? startMarker + part : blankLines(part.slice(0, end)) + part.slice(end + endMarker.length);
  });
  return first + parts.join('');
}

// Matches the template text that ctxos writes into store files, by its first words.
const BOILERPLATE_PATTERN =
  /^(?:(?:An agent that starts here becomes the persona above|Before a chat ends, and at least every 12 hours).*(?:\n(?![-*+#] ).+){0,2}|> Newest at top\.|> \*\*Last (?:updated|context offload):.*)/gm;

const INACTIVE_STATUS_PATTERN = /^status:\s*["']?(rejected|superseded)\b/im;

/** Blanks out generated digests, template text and ctxos markers, preserving line numbers. */
export function stripGeneratedText(markdown: string): string {
  const normalized = markdown.replace(/\r\n?/g, '\n');
  const { head, yaml } = splitFrontMatter(normalized);
  const frontMatter = isMappingLike(yaml) ? head : '';
  if (INACTIVE_STATUS_PATTERN.test(frontMatter)) return '';
  const title = frontMatter.replace(/^(?:title: *["']?(.*?)["']?|.+)$/gm, (_, words) => (words ? `# ${words}` : ''));
  const text = blankDelimitedText(
    title + normalized.slice(frontMatter.length),
    '<!-- ctxos digest:',
    '<!-- ctxos digest end -->',
  );
  return blankDelimitedText(text, '<!-- ctxos', '-->').replace(BOILERPLATE_PATTERN, blankLines);
}

export function splitPassages(text: string): Passage[] {
  const passages: Passage[] = [];
  let currentPassage: { start: number; end: number; text: string } | undefined;
  let heading = '';
  let wasBlank = false;
  const blocks = parseBlocks(text, { isLenient: true, isFragment: true });
  const [fencedLines, headingLines] = [collectLineIndexes(blocks, 'fence'), collectLineIndexes(blocks, 'heading')];
  const titles = new Map<number, string>();
  const kindByStartLine = new Map<number, string>();
  for (const block of blocks) {
    if (block.kind === 'heading') titles.set(block.startLine, block.title);
    else if (block.depth === 0 || block.kind === 'fence') kindByStartLine.set(block.startLine, block.kind);
  }
  const flushPassage = () => {
    if (currentPassage) passages.push({ ...currentPassage, heading });
    currentPassage = undefined;
  };
  text.split(/\r\n?|\n/).forEach((line, lineIndex) => {
    const [title, kind] = [titles.get(lineIndex), kindByStartLine.get(lineIndex)];
    const isInsideFence = fencedLines.has(lineIndex) && kind !== 'fence';
    const startsBlock = !isInsideFence && (wasBlank || kind === 'bulletItem' || kind === 'orderedItem');
    wasBlank = line.trim() === '';
    const isUnderline = headingLines.has(lineIndex) && title === undefined;
    if (wasBlank || isUnderline) return;
    if (title || (currentPassage?.text.length ?? 0) > (startsBlock ? SOFT_MAX_LENGTH : HARD_MAX_LENGTH)) flushPassage();
    if (title) heading = title;
    // A heading of four or more words, such as a journal entry's, is indexed as passage text too.
    if (title && title.split(' ').length < 4) return;
    currentPassage = {
      start: currentPassage?.start ?? lineIndex + 1,
      end: lineIndex + 1,
      text: currentPassage ? `${currentPassage.text}\n${line}` : line,
    };
  });
  flushPassage();
  return passages;
}
