// Edits JSONC by splicing, which preserves all other bytes. jsonc-parser's `modify` reformats the adjacent lines.
import { isDeepStrictEqual } from 'node:util';
import { createScanner, type Node, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import { CtxosError } from '../../platform/index.ts';

export type JsonPath = readonly (string | number)[];

function parseJsonTree(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
    const line = text.slice(0, error.offset).split('\n').length;
    throw new CtxosError('bad_config', `is not valid JSON (${cause.toLowerCase()} at line ${line})`);
  }
  if (tree && tree.type !== 'object') throw new CtxosError('bad_config', 'does not contain a JSON object');
  return tree;
}

/** Returns the child of `parent` at `segment`. The last duplicate key takes precedence, as in `JSON.parse`. */
function findChildNode(parent: Node | undefined, segment: string | number): Node | undefined {
  if (typeof segment === 'number') return parent?.type === 'array' ? parent.children?.[segment] : undefined;
  if (parent?.type !== 'object') return undefined;
  return parent.children?.findLast((property) => property.children?.[0]?.value === segment)?.children?.[1];
}

const findNode = (text: string, path: JsonPath) => path.reduce(findChildNode, parseJsonTree(text));
const getEndOffset = (node: Node) => node.offset + node.length;
const spliceText = (text: string, start: number, end: number, insertedText = '') =>
  text.slice(0, start) + insertedText + text.slice(end);
const getLineIndent = (text: string, offset: number) =>
  text.slice(text.lastIndexOf('\n', offset) + 1, offset).match(/^[ \t]*/)?.[0] ?? '';

export function readJsoncValue(text: string, path: JsonPath = []): unknown {
  const node = findNode(text, path);
  return node && parse(text.slice(node.offset, getEndOffset(node)));
}

/** Returns the offset of the comma after `node`, skipping comments, or undefined if there is none. */
function findFollowingComma(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(getEndOffset(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

export const detectLineEnding = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n');

function appendMember(text: string, parent: Node, key: string | undefined, value: unknown): string {
  const closeOffset = getEndOffset(parent) - 1;
  const lastChild = parent.children?.at(-1);
  const insertionOffset = text.slice(0, closeOffset).trimEnd().length;
  const hasTrailingComma = lastChild !== undefined && findFollowingComma(text, lastChild) !== undefined;
  const isInline = !(
    lastChild ? text.slice(insertionOffset, closeOffset) : `${text.trim()}${parent.parent ? '' : '\n'}`
  ).includes('\n');
  const indentUnit = text.match(/^([ \t]+)"/m)?.[1] ?? '  ';
  const outerIndent = detectLineEnding(text) + getLineIndent(text, parent.offset);
  const startsLine = lastChild && text.slice(parent.offset, lastChild.offset).includes('\n');
  const innerIndent = startsLine
    ? detectLineEnding(text) + getLineIndent(text, lastChild.offset)
    : outerIndent + indentUnit;
  const keyPrefix = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const member = isInline
    ? `${lastChild ? ' ' : ''}${keyPrefix}${JSON.stringify(value)}`
    : `${innerIndent}${keyPrefix}${JSON.stringify(value, null, indentUnit).split('\n').join(innerIndent)}`;
  const closing = lastChild || isInline || text.slice(insertionOffset, closeOffset).includes('\n') ? '' : outerIndent;
  const editedText = spliceText(
    text,
    insertionOffset,
    insertionOffset,
    member + (hasTrailingComma ? ',' : '') + closing,
  );
  return lastChild && !hasTrailingComma
    ? spliceText(editedText, getEndOffset(lastChild), getEndOffset(lastChild), ',')
    : editedText;
}

/** Sets the value at `path`, creating missing containers. An index past the end of an array appends. */
export function setJsoncValue(text: string, path: JsonPath, value: unknown): string {
  const root = parseJsonTree(text);
  const eol = detectLineEnding(text);
  if (!root) return setJsoncValue(`${text.trim() && !text.endsWith('\n') ? text + eol : text}{}${eol}`, path, value);
  const nestValue = (segments: JsonPath) =>
    segments.reduceRight((inner, segment) => (typeof segment === 'number' ? [inner] : { [segment]: inner }), value);
  let node = root;
  for (const [depth, segment] of path.entries()) {
    if (node.type === 'null')
      return spliceText(text, node.offset, getEndOffset(node), JSON.stringify(nestValue(path.slice(depth))));
    const expected = typeof segment === 'number' ? 'array' : 'object';
    if (node.type !== expected) {
      throw new CtxosError('bad_config', `has a ${path.slice(0, depth).join('.')} that is not an ${expected}`);
    }
    const child = findChildNode(node, segment);
    if (!child)
      return appendMember(
        text,
        node,
        typeof segment === 'number' ? undefined : segment,
        nestValue(path.slice(depth + 1)),
      );
    node = child;
  }
  if (isDeepStrictEqual(parse(text.slice(node.offset, getEndOffset(node))), value)) return text;
  return spliceText(text, node.offset, getEndOffset(node), JSON.stringify(value));
}

/** Removes the value at `path`, and each ancestor container that is left with no members or comments. */
export function removeJsoncValue(text: string, path: JsonPath): string {
  const node = findNode(text, path);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  const parent = member?.parent;
  if (!member || !parent?.children) return text;
  const previous = parent.children[parent.children.indexOf(member) - 1];
  const comma = findFollowingComma(text, member);
  let remainingText = comma === undefined ? text : spliceText(text, comma, comma + 1);
  const leadingWhitespace = text.slice(text.slice(0, member.offset).trimEnd().length, member.offset);
  // If more text follows on the member's line, removing the line break could move it into a preceding line comment.
  const shouldKeepWhitespace =
    leadingWhitespace.includes('\n') && !/^[ \t]*\r?\n/.test(remainingText.slice(getEndOffset(member)));
  remainingText = spliceText(
    remainingText,
    member.offset - (shouldKeepWhitespace ? 0 : leadingWhitespace.length),
    getEndOffset(member),
  );
  const commaBefore = comma === undefined && previous ? findFollowingComma(text, previous) : undefined;
  if (commaBefore !== undefined) remainingText = spliceText(remainingText, commaBefore, commaBefore + 1);
  const closeOffset = getEndOffset(parent) - 1 - (text.length - remainingText.length);
  if (remainingText.slice(parent.offset + 1, closeOffset).trim() !== '') return remainingText;
  return path.length > 1
    ? removeJsoncValue(remainingText, path.slice(0, -1))
    : spliceText(remainingText, parent.offset + 1, closeOffset);
}
