// Configures markdown-it's block parser for markdown.ts. Inline syntax is never parsed.
import type { MarkdownIt as Parser, StateBlock, Token } from 'markdown-it';
import { loadMarkdownIt } from './load-markdown-it.cjs';

type Rule = (state: StateBlock, startLine: number, endLine: number, isLookahead: boolean) => boolean;

type Environment = {
  readonly isLenient: boolean;
  /** The shortest opener of each type known to have no closer. Keeps a file of unclosed openers linear. */
  readonly unclosedLengths: Map<string, number>;
  /** The exclusive end line of the latest HTML block. */
  htmlEndLine: number;
};

interface Delimiters {
  readonly type: string;
  readonly openerLength: number;
  readonly isCloser: (line: number) => boolean;
}

/** Containers nested deeper are paragraphs. At its own limit, markdown-it would skip the rest of the document. */
const MAX_TOKEN_LEVEL = 64;
const RAW_HTML_DELIMITERS = [
  [/^<!--/, /-->/],
  [/^<(?:pre|script|style|textarea)(?![^ \t>])/i, /<\/(?:pre|script|style|textarea)>/i],
  [/^<\?/, /\?>/],
  [/^<!\[CDATA\[/, /\]\]>/],
] as const;

const getEnvironment = (state: StateBlock) => state.env as Environment;
const getIndent = (state: StateBlock, line: number) => state.sCount[line] ?? 0;
const getLineText = ({ src, bMarks, tShift, eMarks }: StateBlock, line: number) =>
  src.slice((bMarks[line] ?? 0) + (tShift[line] ?? 0), eMarks[line]);

/**
 * Runs `rule` for a block that has a closing delimiter, and sets `meta.isClosed` on its token if that is found.
 * Unlike in CommonMark, unindented content does not end a block that starts on its own line in a list item.
 */
function parseDelimited(rule: Rule, state: StateBlock, startLine: number, endLine: number, delimiters: Delimiters) {
  const { isLenient, unclosedLengths } = getEnvironment(state);
  const containerIndent = state.blkIndent;
  const parseIfClosed = (indent: number) => {
    const key = `${delimiters.type} ${indent} ${endLine}`;
    if (delimiters.openerLength >= (unclosedLengths.get(key) ?? Infinity)) return false;
    state.blkIndent = indent;
    rule(state, startLine, endLine, false);
    const isClosed = delimiters.isCloser(state.line - 1);
    state.blkIndent = containerIndent;
    const token = state.tokens.pop();
    if (token && isClosed) state.tokens.push(Object.assign(token, { meta: { isClosed } }));
    else if (state.line >= endLine) unclosedLengths.set(key, delimiters.openerLength);
    return isClosed;
  };
  if (parseIfClosed(containerIndent)) return true;
  if (containerIndent > 0) {
    const isOwnLine = /^ {0,3}[`~<]/.test(state.src.slice(state.bMarks[startLine], state.eMarks[startLine]));
    if (isOwnLine && parseIfClosed(0)) return true;
  }
  return (state.level > 0 || !isLenient) && rule(state, startLine, endLine, false);
}

function wrapFenceRule(rule: Rule): Rule {
  return (state, startLine, endLine, isLookahead) => {
    const isFence = rule(state, startLine, endLine, true);
    if (!isFence || isLookahead) return isFence;
    const opener = /^(?:`+|~+)/.exec(getLineText(state, startLine))?.[0] ?? '';
    const isCloser = (line: number) => {
      const text = getLineText(state, line);
      const isIndented = getIndent(state, line) - state.blkIndent >= 4;
      return line > startLine && !isIndented && text.startsWith(opener) && /^(?:`+|~+)[ \t]*$/.test(text);
    };
    const delimiters = { type: opener.charAt(0), openerLength: opener.length, isCloser };
    return parseDelimited(rule, state, startLine, endLine, delimiters);
  };
}

/** The exclusive end line of the HTML block just parsed, extended to the end of a comment that it leaves open. */
function findHtmlEndLine(state: StateBlock, endLine: number): number {
  const { unclosedLengths } = getEnvironment(state);
  const html = state.tokens.at(-1)?.content ?? '';
  const key = `trailing comment ${endLine}`;
  const openerIndex = html.lastIndexOf('<!--');
  if (openerIndex < 0 || html.includes('-->', openerIndex) || unclosedLengths.has(key)) return state.line;
  for (let line = state.line; line < endLine; line++) if (getLineText(state, line).includes('-->')) return line + 1;
  unclosedLengths.set(key, 0);
  return state.line;
}

/**
 * An element such as `<details>` yields a token for its first line only, so that lists, fences and comments in it
 * are still parsed. The token's `meta.htmlEndLine` is where the HTML block ends.
 */
function wrapHtmlRule(rule: Rule): Rule {
  return (state, startLine, endLine, isLookahead) => {
    if (isLookahead) return rule(state, startLine, endLine, true);
    const text = getLineText(state, startLine);
    if (!text.startsWith('<')) return false;
    const environment = getEnvironment(state);
    const isNested = startLine < environment.htmlEndLine;
    const closer = RAW_HTML_DELIMITERS.find(([opener]) => opener.test(text))?.[1];
    const isHtml = closer
      ? parseDelimited(rule, state, startLine, endLine, {
          type: closer.source,
          openerLength: 1,
          isCloser: (line) => closer.test(getLineText(state, line)),
        })
      : rule(state, startLine, isNested ? startLine + 1 : endLine, false);
    const token = state.tokens.at(-1);
    if (!isHtml || !token) return false;
    if (state.line >= environment.htmlEndLine) environment.htmlEndLine = findHtmlEndLine(state, endLine);
    if (!closer) state.line = startLine + 1;
    token.map = [startLine, state.line];
    token.meta = { ...token.meta, htmlEndLine: environment.htmlEndLine };
    return true;
  };
}

function createParser(): Parser {
  const MarkdownIt = loadMarkdownIt();
  const parser = new MarkdownIt({ html: true });
  const { ruler } = parser.block;
  const getRule = (name: string) => {
    ruler.enableOnly(name);
    return ruler.getRules('')[0] as Rule;
  };
  const [fence, html, paragraph] = [getRule('fence'), getRule('html_block'), getRule('paragraph')];
  ruler.enableOnly(['code', 'fence', 'blockquote', 'hr', 'list', 'html_block', 'heading', 'lheading', 'paragraph']);
  ruler.at('fence', wrapFenceRule(fence), { alt: ['paragraph', 'blockquote', 'list'] });
  ruler.at('html_block', wrapHtmlRule(html), { alt: ['paragraph', 'blockquote'] });
  ruler.before(
    'blockquote',
    'nesting_limit',
    (state, startLine, endLine) => state.level >= MAX_TOKEN_LEVEL && paragraph(state, startLine, endLine, false),
  );
  return parser;
}

let parser: Parser | undefined;

/** Returns the block tokens of `source`, which must have LF line endings. */
export function tokenizeBlocks(source: string, isLenient: boolean): Token[] {
  const tokens: Token[] = [];
  if (!source) return tokens;
  parser ??= createParser();
  const environment: Environment = { isLenient, unclosedLengths: new Map(), htmlEndLine: 0 };
  parser.block.parse(source, parser, environment, tokens);
  return tokens;
}
