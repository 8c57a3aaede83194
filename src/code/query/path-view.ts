import { memoizeWeak } from '../../platform/index.ts';
import { splitLines } from '../../text/index.ts';
import type { CodeIndex } from '../index/code-index.ts';
import type { CallEdge } from '../references/call-graph.ts';
import type { CodeSymbol } from '../references/reference.ts';
import type { CodeFinding } from './findings.ts';
import type { SymbolHit } from './pattern-search.ts';

export interface PathStep extends CodeSymbol {
  /** The step that calls this one. Undefined for a starting point. */
  readonly caller?: PathStep | undefined;
  readonly edge?: CallEdge | undefined;
  /** All lines of the file. */
  readonly fileLines: readonly string[];
  /** The step's claim (0 to 1) on the token budget. */
  readonly weight: number;
  /** The relevance (0 to 1) of each line that matches the question. */
  readonly lineScores?: ReadonlyMap<number, number> | undefined;
}

export interface PathView {
  readonly kind: 'path';
  readonly title: string;
  /** In call order: each step is followed by its callees. */
  readonly steps: readonly PathStep[];
  /** True if `steps` are the one chain of calls between two symbols, so that each needs its code. */
  readonly isChain?: boolean;
  /** Functions that `steps` call and that were judged less relevant. */
  readonly omittedCallees: readonly CodeSymbol[];
  /** Source lines with the identifiers that the question concerns, best first. */
  readonly mentions: readonly SymbolHit[];
}

const getLineCache = memoizeWeak((_: CodeIndex) => new Map<string, WeakRef<string[]>>());

export function readFileLines(index: CodeIndex, path: string): readonly string[] {
  const lines = getLineCache(index).get(path)?.deref() ?? splitLines(index.readText(path) ?? '');
  getLineCache(index).set(path, new WeakRef(lines));
  return lines;
}

export const readSymbolLines = (index: CodeIndex, { path, declaration }: CodeSymbol) =>
  readFileLines(index, path).slice(declaration.line - 1, declaration.lastLine);

export function toStepFinding({ path, declaration, fileLines, weight }: PathStep): CodeFinding {
  const { firstLine: first, lastLine: last } = declaration;
  const file = { path, text: fileLines.join('\n'), declarations: [declaration] };
  return { file, declaration, first, last, probability: weight, focusLines: [] };
}
