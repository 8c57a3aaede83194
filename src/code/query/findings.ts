import { splitLines } from '../../text/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { loadCommitHistory } from '../search/history.ts';
import { type RankedFile, rankFiles } from '../search/rank.ts';
import type { LineSpan } from '../source-text.ts';
import type { ParsedFile } from '../targets/parsed-file.ts';
import { getContextIndex } from '../targets/resolve-targets.ts';

/** A ranked result: a symbol, or the matching line range of a file without declarations. */
export interface CodeFinding extends LineSpan {
  readonly file: ParsedFile;
  readonly declaration: Declaration | undefined;
  /** The ranker's probability (0 to 1) that the task concerns this code. */
  readonly probability: number;
  /** The best matching lines, best first. */
  readonly focusLines: readonly number[];
}

export const MAX_RANKED_FILES = 8;
const MAX_SYMBOLS = 6;
const MIN_FILES = 5;
/** The minimum probability for a symbol. A file after the first `MIN_FILES` needs twice as much. */
const MIN_PROBABILITY = 0.015;
const SHORT_FILE_LINES = 40;

function createFileFinding(file: ParsedFile, { score, lines }: RankedFile): CodeFinding {
  const [lineCount, bestLine] = [Math.max(1, splitLines(file.text).length), lines[0] ?? 1];
  const span =
    lineCount <= SHORT_FILE_LINES
      ? { first: 1, last: lineCount }
      : { first: Math.max(1, bestLine - 8), last: Math.min(lineCount, bestLine + 12) };
  return { ...span, file, declaration: undefined, probability: score, focusLines: [bestLine] };
}

/** Selects the most probable symbols overall, and the best location in each other top file, in file rank order. */
export function selectFindings(ranked: readonly RankedFile[], files: readonly ParsedFile[]): CodeFinding[] {
  const byProbability = ranked.flatMap(({ symbols }) => symbols).sort((a, b) => b.score - a.score);
  const selectedSymbols = new Set(
    byProbability.filter(({ score }, rankIndex) => rankIndex === 0 || score >= MIN_PROBABILITY).slice(0, MAX_SYMBOLS),
  );
  return ranked.flatMap((entry, rankIndex) => {
    const file = files[rankIndex];
    const fileSymbols = entry.symbols.filter((symbol) => selectedSymbols.has(symbol));
    if (!file || (fileSymbols.length === 0 && rankIndex >= MIN_FILES && entry.score < MIN_PROBABILITY * 2)) return [];
    if (entry.symbols.length === 0) return [createFileFinding(file, entry)];
    return (fileSymbols.length > 0 ? fileSymbols : entry.symbols.slice(0, 1)).map(({ declaration, score, lines }) => ({
      file,
      // The ranker's declaration can be from an earlier parse of the same text, so it is matched by offsets.
      declaration: file.declarations.find(
        (candidate) => candidate.nameStart === declaration.nameStart && candidate.end === declaration.end,
      ),
      first: declaration.firstLine,
      last: declaration.lastLine,
      probability: score,
      focusLines: [...lines.slice(0, 1), declaration.line, ...lines.slice(1)],
    }));
  });
}

/** Ranks the files that pass `pathFilter` against `intent`. */
export async function rankRelevantFiles(
  context: OperationContext,
  intent: string,
  pathFilter?: (path: string) => boolean,
): Promise<RankedFile[]> {
  // Not awaited, so that `git log` runs while the index loads.
  void loadCommitHistory(context.base);
  return rankFiles(await getContextIndex(context), intent, { within: pathFilter, limit: MAX_RANKED_FILES });
}

/** Returns the most relevant symbols and line ranges for `intent`, without their code. */
export async function findRelevantCode(
  context: OperationContext,
  intent: string,
  pathFilter?: (path: string) => boolean,
): Promise<CodeFinding[]> {
  const ranked = await rankRelevantFiles(context, intent, pathFilter);
  const index = await getContextIndex(context);
  const files = ranked.map(async ({ path, symbols }) => ({
    path,
    text: index.readText(path) ?? '',
    declarations: symbols.length > 0 ? ((await index.getParseResult(path))?.declarations ?? []) : [],
  }));
  return selectFindings(ranked, await Promise.all(files));
}
