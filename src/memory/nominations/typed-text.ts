// Separates the sentences that the user typed from pasted text, tool output and the editor's own messages.
import { startsWithVerb, stripOpening } from './grammar.ts';

/** Text that an editor sends as a prompt: a tagged report, a skill, a summary, a plan or an offload request. */
const EDITOR_TEXT =
  /^(<[a-z]+[_-][a-z_-]+[ >]|\[Request interrupted|Base directory for this skill:|This session is being continued|Stop hook feedback:|ctxos[: ])/;
const MAX_SCANNED_CHARACTERS = 20_000;
const FENCED_BLOCK = /(```|~~~|""")[\s\S]*?(\1|$)/g;
const TAGGED_BLOCK = /<([a-z][\w-]*)(?: [^<>]*)?>[\s\S]*?<\/\1>/gi;
/** A quotation of at least 6 words, which are someone else's. */
const LONG_QUOTATION = /(?<![\w"])["“](?=\S)(?:[^\s"“”]+\s+){5,}[^"“”]*["”]/g;
/** The first line of a document, a report or a terminal's output. Everything after it is pasted. */
const DOCUMENT_START =
  /^(#{1,6} |\*\*[^*]+\*\*|(?!-{3}\s*$)[-=─━_]{3,}|[⏺●⎿❯➜│┌╭]|\$ |diff --git|@@ |(From|Subject|Severity|File|Path): |Traceback |\S+@\S+.*[$%>#] |You are an? |(npx|npm|pnpm|yarn|pip|cargo|docker|git) [a-z@-]\S* (?!.*\b(is|are|not|never|always|should|for|before|after)\b))/;
/** A line that introduces pasted text. */
const PASTE_INTRODUCTION =
  /\b(said|says?|wrote|writes|reads|replied|responded|suggest(s|ed)|reported|found|got|getting|shows?|prints?|here('s| is| are) (the|a|an|my|some)|output|errors?|logs?|comments?|review(er)?|feedback|findings?|e-?mail|message|ticket|issue|readme|docs?|article|plan|translate|summari[sz]e|proofread|rewrite|paste[d]?|th(is|ese)(?=:)|following|below)\b[^.:\n]{0,50}:(\s|$)/i;
const OWN_RULES_INTRODUCTION =
  /\b(rules?|conventions?|guidelines?|instructions?|preferences?|remember|in mind|standards?|practices?|tips?|I (want|said|need)|you to)\b/i;
/** A quoted, indented, commented or tabular line, a line of code, or a log line. */
const NON_PROSE_LINE =
  /^(>|\t| {2,}(?![-*] )|\/\/|\/\*|[+|[{}]|\d+[:|\t]|\d{4}-\d\d-\d\d|(error|warn(ing)?|info|debug|fatal|npm \w+|remote)[:! \]]|(note|hint|help)[:\]]|\S+:\d+)|[{};]$|\\n.*\\n/i;
const THEMATIC_BREAK = /^-{3}\s*$/;
const LIST_MARKER = /^\s*([-*•]|\d+[.)])\s+/;
const SENTENCE_BOUNDARY = /(?<=[.!?…]['"’”)]?)(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+|(?<=[。！？])/;

/** After such a sentence, a `---` line changes the subject. After any other, it opens pasted text. */
const isFinishedProse = (sentence = '') =>
  /[.!]$/.test(sentence) &&
  !PASTE_INTRODUCTION.test(`${sentence.slice(0, -1)}:`) &&
  !startsWithVerb(stripOpening(sentence));

export const isEditorText = (prompt: string) => EDITOR_TEXT.test(prompt);

/** Returns the sentences that the user typed in `prompt`, verbatim. An omitted quotation is replaced with `"…"`. */
export function listTypedSentences(prompt: string): string[] {
  if (isEditorText(prompt)) return [];
  const text = prompt
    .slice(0, MAX_SCANNED_CHARACTERS)
    .replace(FENCED_BLOCK, '\n\0\n')
    .replace(TAGGED_BLOCK, '\n\0\n')
    .replace(LONG_QUOTATION, '"…"');
  const sentences: string[] = [];
  let isPasted = false;
  for (const line of text.split(/\r?\n/)) {
    // A delimited block is the whole of the pasted text that was introduced.
    if (line === '\0') isPasted = false;
    else if (THEMATIC_BREAK.test(line)) isPasted ||= !isFinishedProse(sentences.at(-1));
    else if (DOCUMENT_START.test(line.trimStart())) break;
    else if (!isPasted && !NON_PROSE_LINE.test(line)) {
      for (const sentence of line.replace(LIST_MARKER, '').trim().split(SENTENCE_BOUNDARY)) {
        const introduction = sentence.match(PASTE_INTRODUCTION);
        const prefix = introduction ? sentence.slice(0, (introduction.index ?? 0) + introduction[0].length) : '';
        isPasted = prefix !== '' && !OWN_RULES_INTRODUCTION.test(prefix) && !sentence.includes('"…"');
        if (sentence) sentences.push((isPasted ? prefix : sentence).trim());
        if (isPasted) break;
      }
    }
  }
  return sentences;
}
