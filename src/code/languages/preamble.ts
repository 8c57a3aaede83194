import { skipWhitespace, skipWhitespaceBackward } from './lines.ts';
import type { Declaration } from './parse-result.ts';

interface PreambleRange {
  readonly start: number;
  readonly end: number;
  readonly isDecorator: boolean;
}

/** File-level comments and directives, which do not document the next declaration. */
const FILE_COMMENT = /^(#!|\/\/!|\/\*!|#.*coding[:=]|# frozen_string_literal|\/\/\/ <reference|\/\/ @ts-nocheck)/;

/**
 * The comments and decorators of a file, indexed by offset. Grammars attach them to different nodes (the declaration, a
 * sibling, a wrapper), so they are matched to a declaration by position.
 */
export class PreambleIndex {
  private readonly byStart = new Map<number, PreambleRange>();
  private readonly byEnd = new Map<number, PreambleRange>();
  private readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  add(start: number, end: number, isDecorator: boolean): void {
    const range = { start, end: skipWhitespaceBackward(this.text, end), isDecorator };
    // If two ranges share a boundary, keep the outer one, which is added first.
    if (!this.byStart.has(start)) this.byStart.set(start, range);
    if (!this.byEnd.has(range.end)) this.byEnd.set(range.end, range);
  }

  /** Returns the start offsets of the declaration whose node starts at `offset`. */
  getStartOffsets(offset: number): Pick<Declaration, 'docStart' | 'decoratorStart' | 'start'> {
    const { text } = this;
    let start = offset;
    for (let range = this.byStart.get(start); range; range = this.byStart.get(start))
      start = skipWhitespace(text, range.end);

    let decoratorStart = start;
    for (let range = this.findPreceding(start); range; range = this.findPreceding(range.start)) {
      if (range.isDecorator) decoratorStart = range.start;
    }

    let docStart = decoratorStart;
    for (
      let range = this.findPreceding(docStart);
      range && this.isDocComment(range, docStart);
      range = this.findPreceding(docStart)
    ) {
      docStart = range.start;
      if (text.startsWith('/**', docStart)) break;
    }
    return { docStart, decoratorStart, start };
  }

  private findPreceding(offset: number): PreambleRange | undefined {
    return this.byEnd.get(skipWhitespaceBackward(this.text, offset));
  }

  private isDocComment(comment: PreambleRange, nextOffset: number): boolean {
    const { text } = this;
    const indent = text.slice(skipWhitespaceBackward(text, comment.start), comment.start);
    const startsLine = indent.includes('\n') || indent.length === comment.start;
    const isAdjacent = !/\n\s*\n/.test(text.slice(comment.end, nextOffset));
    return startsLine && isAdjacent && !FILE_COMMENT.test(text.slice(comment.start, comment.end));
  }
}
