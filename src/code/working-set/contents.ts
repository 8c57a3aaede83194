import { truncateText } from '../../text/index.ts';
import type { LineSpan } from '../source-text.ts';
import {
  type CodeBlock,
  type CodeRole,
  estimateLocationTokens,
  estimateSegmentTokens,
  overlapsBlock,
  toCodeBlock,
} from './blocks.ts';
import { getDeclarationSpan } from './segments.ts';
import type { SupportGroup, SupportingCode } from './supporting-code.ts';

/** Code that is named but not shown. */
export interface RelatedCode extends LineSpan {
  readonly path: string;
  readonly role: CodeRole;
  /** The name or signature of a declaration, or the names that an import block binds. */
  readonly label: string;
}

const [MAX_SIGNATURE_LENGTH, MAX_IMPORTED_NAMES_LENGTH] = [140, 480];

function getRelatedLabel({ file, role, declaration, first, last }: CodeBlock): string {
  if (role === 'imports') {
    const names = file.imports.filter(({ line }) => first <= line && line <= last).map(({ local }) => local);
    return truncateText([...new Set(names)].join(', '), MAX_IMPORTED_NAMES_LENGTH);
  }
  const label = role === 'candidate' || role === 'test' ? declaration?.qualifiedName : declaration?.signature;
  return truncateText(label ?? '', MAX_SIGNATURE_LENGTH);
}

/** The blocks and related code of a working set, with the tokens that remain. */
export class WorkingSetContents {
  readonly blocks: CodeBlock[] = [];
  readonly related: RelatedCode[] = [];
  /** The code of `related`, and of what did not fit even as a name. */
  readonly omittedBlocks: CodeBlock[] = [];
  remainingTokens: number;
  /** A longer import block is listed by its names, unless the task is likely to change it. */
  readonly maxImportTokens: number;

  constructor(budget: number, maxImportTokens: number) {
    this.maxImportTokens = maxImportTokens;
    this.remainingTokens = budget;
  }

  /** Deducts `tokens` if they fit. Returns whether they did. */
  take(tokens: number): boolean {
    if (tokens > this.remainingTokens) return false;
    this.remainingTokens -= tokens;
    return true;
  }

  overlapsBlock(path: string, span: LineSpan): boolean {
    return this.blocks.some((block) => overlapsBlock(block, path, span));
  }

  addRelated(block: CodeBlock): void {
    const {
      file: { path },
      role,
      declaration,
    } = block;
    const { first, last } = role === 'dependency' && declaration ? getDeclarationSpan(declaration) : block;
    const isListed = this.related.some((other) => other.path === path && other.first === first);
    const label = getRelatedLabel(block);
    if (!isListed) this.omittedBlocks.push(block);
    if (!isListed && this.take(estimateLocationTokens(path, label)))
      this.related.push({ path, role, first, last, label });
  }

  /** Shows the code of `group` whole if it is within the limits, and lists it otherwise. */
  addSupportingCode(group: SupportGroup): void {
    let groupTokens = 0;
    const isShown = ({ file, segment }: SupportingCode) => this.overlapsBlock(file.path, segment);
    const test = group.code.find(({ role }) => role === 'test');
    for (const code of group.code) {
      // A header or fixture is of no use without its test.
      if (isShown(code) || (test && code.role !== 'test' && !isShown(test))) continue;
      const [block, tokens] = [toCodeBlock(code, code.role), estimateSegmentTokens(code)];
      const maxTokens = Math.min(group.maxBlockTokens, code.role === 'imports' ? this.maxImportTokens : Infinity);
      const isWithinLimits = tokens <= maxTokens && groupTokens + tokens <= group.maxTotalTokens;
      if (isWithinLimits && this.blocks.length > 0 && this.take(tokens)) {
        this.blocks.push(block);
        groupTokens += tokens;
      } else this.addRelated(block);
    }
  }
}
