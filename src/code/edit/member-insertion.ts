import type { Node } from 'web-tree-sitter';
import { findSyntaxErrors } from '../languages/parse.ts';
import type { Declaration, DeclarationKind } from '../languages/parse-result.ts';
import { detectGrammar } from '../languages/registry.ts';
import { findLineEnd, findLineStart, getIndent } from '../source-text.ts';
import type { ParsedFile } from '../targets/parsed-file.ts';
import { listNodesAt, withRootNode } from './file-tree.ts';
import { getIndentAt, reindentCode, trimCode } from './indentation.ts';
import { createSiblingInsertion, type InsertPosition } from './insert.ts';
import type { Splice } from './splice.ts';

export interface MemberInsertion {
  readonly splice: Splice;
  /** The declaration that gets the member. For a Rust type it can be one of its `impl` blocks. */
  readonly container: Declaration;
}

/** The offsets between a container's opening and closing tokens. */
interface BodyRange {
  readonly start: number;
  readonly end: number;
}

const CONTAINER_KINDS: readonly DeclarationKind[] = ['class', 'interface', 'struct', 'enum', 'impl', 'module'];
const TEST_SUITE = /^(\w+\.)?[fx]?(describe|suite|context|feature)\b/;
/** A Python or Rust function whose first parameter is the receiver. */
const METHOD_HEADER = /^([@#/].*\n\s*)*[\w() ]*\b(def|fn) \w+[^(\n]*\(\s*(&('\w+ )?)?(mut )?(self|cls)\b/;
/** Their grammars accept a method outside a class, but their compilers do not. */
const MEMBER_ONLY_GRAMMARS = ['java', 'c_sharp'];

/** Returns whether `declaration` can have members: a type, module, `impl`, test suite or object literal. */
export function isContainer({ text }: ParsedFile, { kind, signature, end }: Declaration): boolean {
  if (kind === 'test') return TEST_SUITE.test(signature);
  if (kind === 'variable' || kind === 'type') return /\};?$/.test(text.slice(end - 2, end));
  return CONTAINER_KINDS.includes(kind);
}

function listMembers({ declarations }: ParsedFile, container: Declaration): Declaration[] {
  const containerIndex = declarations.findIndex(
    ({ nameStart, end }) => nameStart === container.nameStart && end === container.end,
  );
  return declarations.filter(({ parent }) => parent === containerIndex);
}

/** Lists the inherent `impl` blocks of a Rust type, without those of traits. */
function listImplBlocks({ declarations }: ParsedFile, type: Declaration): Declaration[] {
  return declarations.filter(
    ({ kind, qualifiedName, signature }) =>
      kind === 'impl' && qualifiedName === type.qualifiedName && !/\sfor\s/.test(signature),
  );
}

function findBodyRange(root: Node, file: ParsedFile, container: Declaration): BodyRange | undefined {
  const { kind, start, end, nameStart } = container;
  if (detectGrammar(file.path, file.text) === 'python' && kind === 'class') {
    const classNode = listNodesAt(root, nameStart).find(({ type }) => type === 'class_definition');
    const colon = classNode?.children.find(({ type }) => type === ':');
    return colon && { start: colon.endIndex, end: findLineEnd(file.text, end) };
  }
  const closingToken = root
    .descendantForIndex(start, end)
    ?.descendantsOfType(['}', 'end'])
    .findLast((token) => token.endIndex <= end && (kind !== 'test' || token.parent?.type !== 'object'));
  const opening = closingToken?.parent?.children.find(({ type }) => type === '{' || type === 'do');
  if (!closingToken || closingToken.startIndex < start) return undefined;
  if (listMembers(file, container).some((member) => member.end > closingToken.startIndex)) return undefined;
  return { start: opening?.endIndex ?? nameStart, end: closingToken.startIndex };
}

function inferMemberIndent(file: ParsedFile, container: Declaration, body: BodyRange, text: string): string {
  const outerIndent = getIndentAt(file.text, container.start);
  const indents = [
    ...listMembers(file, container).map(({ docStart }) => getIndentAt(file.text, docStart)),
    file.text.slice(body.start, body.end).match(/\n([ \t]*)\S/)?.[1] ?? '',
    getIndent(trimCode(text)),
  ];
  const indentUnit = file.text.match(/^(\t| {2,})\S/m)?.[1] ?? '    ';
  return indents.find((indent) => indent.length > outerIndent.length) ?? outerIndent + indentUnit;
}

/** Returns the end of the public part of a Ruby body. After `private`, a new test method would not run. */
function findPublicEnd({ path, text }: ParsedFile, body: BodyRange, outerIndent: string, indent: string): number {
  if (detectGrammar(path, text) !== 'ruby') return body.end;
  const modifierPattern = new RegExp(`^(${outerIndent}|${indent})(private|protected)$`, 'm');
  const modifierOffset = text.slice(body.start, body.end).search(modifierPattern);
  return modifierOffset < 0 ? body.end : body.start + modifierOffset;
}

/** Adds `text` in a new block: the body of a Kotlin class that has none, or the first `impl` of a plain Rust type. */
async function listNewBodySplices(file: ParsedFile, container: Declaration, text: string): Promise<Splice[]> {
  const { path, text: source } = file;
  const { kind, name, signature, start, end } = container;
  const outerIndent = getIndentAt(source, start);
  const grammar = detectGrammar(path);
  const needsBody = grammar === 'kotlin' && source[end - 1] !== '}';
  const isPlainRustType =
    grammar === 'rust' && (kind === 'struct' || kind === 'enum') && !signature.includes(`${name}<`);
  if (!needsBody && !(isPlainRustType && listImplBlocks(file, container).length === 0)) return [];
  const offset = needsBody ? end : findLineEnd(source, end);
  const [opening, closing] = [needsBody ? ' {' : `\n\n${outerIndent}impl ${name} {`, `\n${outerIndent}}`];
  const indent = inferMemberIndent({ ...file, declarations: [] }, container, { start: offset, end: offset }, text);
  const context = { path, before: source.slice(0, offset) + opening, after: closing + source.slice(offset) };
  const code = await reindentCode(text, indent, context);
  return [{ start: offset, end: offset, text: `${opening}\n${indent}${code}${closing}` }];
}

/** Lists the ways to add `text` as the last member: as it is, then with a separator after the previous member. */
async function listAppendSplices(file: ParsedFile, container: Declaration, text: string): Promise<Splice[]> {
  const { path, text: source } = file;
  const body = await withRootNode(path, source, (root) => findBodyRange(root, file, container));
  if (!body) return listNewBodySplices(file, container, text);
  const outerIndent = getIndentAt(source, container.start);
  const indent = inferMemberIndent(file, container, body, text);
  const bodyEnd = findPublicEnd(file, body, outerIndent, indent);
  const content = source.slice(body.start, bodyEnd).trimEnd();
  const offset = body.start + content.length;
  const code = await reindentCode(text, indent, { path, before: source.slice(0, offset), after: source.slice(offset) });
  const isCompact = !code.includes('\n') && !content.includes('\n\n');
  const isEmpty = listMembers(file, container).length === 0 && !content.includes('\n');
  const insertion = (isCompact || isEmpty ? '\n' : '\n\n') + indent + code;

  if (detectGrammar(path, source) === 'python' && container.kind === 'class') {
    // The body of `class A: pass` must move to its own line.
    const isInline = /^[ \t]*[^\s#]/.test(content);
    const start = isInline ? body.start : offset;
    return [{ start, end: offset, text: (isInline ? `\n${indent}${content.trim()}` : '') + insertion }];
  }
  const closesOnSameLine = findLineStart(source, bodyEnd) <= offset;
  const [end, suffix] = closesOnSameLine ? [bodyEnd, `\n${outerIndent}`] : [offset, ''];
  const splices = ['', ',', ';'].map((separator) => ({ start: offset, end, text: separator + insertion + suffix }));
  return [...splices, ...(await listNewBodySplices(file, container, text))];
}

async function listMemberSplices(
  file: ParsedFile,
  container: Declaration,
  position: InsertPosition,
  text: string,
): Promise<Splice[]> {
  const [firstMember] = listMembers(file, container);
  return position === 'prepend' && firstMember && firstMember.firstLine > container.line
    ? [await createSiblingInsertion(file, firstMember, position, text)]
    : listAppendSplices(file, container, text);
}

/**
 * Plans `text` as a member of `declaration`. That applies if it is indented more deeply than `declaration`, has a
 * receiver parameter, or is valid only as a member. Returns undefined if `siblingSplice` is the better reading.
 */
export async function planMemberInsertion(
  file: ParsedFile,
  declaration: Declaration,
  { position, text, siblingSplice }: { position: InsertPosition; text: string; siblingSplice: Splice },
  parseText: (text: string) => Promise<ParsedFile>,
): Promise<MemberInsertion | undefined> {
  const { path, text: source } = file;
  const applySplice = (splice: Splice) => source.slice(0, splice.start) + splice.text + source.slice(splice.end);
  const countErrors = async (splice: Splice) => (await findSyntaxErrors(path, applySplice(splice))).length;
  const addsTopLevelMember = async () =>
    MEMBER_ONLY_GRAMMARS.includes(detectGrammar(path) ?? '') &&
    declaration.parent < 0 &&
    !(await parseText(applySplice(siblingSplice))).declarations.some(
      ({ kind, start }) =>
        CONTAINER_KINDS.includes(kind) &&
        start >= siblingSplice.start &&
        start < siblingSplice.start + siblingSplice.text.length,
    );
  const code = trimCode(text);
  const [textIndent, outerIndent] = [getIndent(code), getIndentAt(source, declaration.start)];
  const isMemberText =
    textIndent.length > outerIndent.length ||
    (textIndent === '' && CONTAINER_KINDS.includes(declaration.kind) && METHOD_HEADER.test(code)) ||
    (await addsTopLevelMember());

  const existingErrorCount = (await findSyntaxErrors(path, source)).length;
  // A tie in the number of syntax errors is decided by `isMemberText`.
  let errorLimit = (await countErrors(siblingSplice)) + (isMemberText ? 1 : 0);
  if (errorLimit <= existingErrorCount) return undefined;
  const implBlocks = listImplBlocks(file, declaration);
  let best: MemberInsertion | undefined;
  for (const container of declaration.kind === 'impl' ? [declaration] : [declaration, ...implBlocks.slice(0, 1)]) {
    for (const splice of await listMemberSplices(file, container, position, text)) {
      const errorCount = await countErrors(splice);
      if (errorCount <= existingErrorCount) return { splice, container };
      if (isMemberText && errorCount < errorLimit) [best, errorLimit] = [{ splice, container }, errorCount];
    }
  }
  return best;
}
