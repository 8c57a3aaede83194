// The routes that one view uses to link to another.
import { buildRouteHash } from './state.ts';

/** 1-based and inclusive. */
export interface LineRange {
  readonly firstLine: number;
  readonly lastLine: number;
}

/** Parses a URL fragment such as `L7`, `L7-L9` or `L7C2-L9C5`. */
export function parseLineRange(fragment = ''): LineRange | undefined {
  const [, start, end = start] = /^L(\d+)(?:C\d+)?(?:-L?(\d+)(?:C\d+)?)?$/.exec(fragment) ?? [];
  if (!start) return undefined;
  return { firstLine: Math.min(Number(start), Number(end)), lastLine: Math.max(Number(start), Number(end)) };
}

export function buildCodeHash(path: string, firstLine?: number, lastLine = firstLine): string {
  if (firstLine === undefined) return buildRouteHash('code', path);
  return buildRouteHash('code', path, lastLine === firstLine ? `L${firstLine}` : `L${firstLine}-L${lastLine}`);
}

const SYMBOL_PREFIX = 'symbol:';

/** Links to the declaration of `symbol`, a qualified name, or else to the whole file. */
export const buildSymbolHash = (path: string, symbol: string | undefined) =>
  symbol ? buildRouteHash('code', path, SYMBOL_PREFIX + symbol) : buildCodeHash(path);
export const parseSymbol = (fragment = '') =>
  fragment.startsWith(SYMBOL_PREFIX) ? fragment.slice(SYMBOL_PREFIX.length) : undefined;

export const buildMemoryHash = (id: string) => buildRouteHash('memory', 'search', id);
export const buildDocumentHash = (id: string) => buildRouteHash('knowledge', 'doc', id);
export const isMarkdownPath = (path: string) => /\.(md|markdown)$/i.test(path);
