import { type Features, maximizeRow } from './feature-vector.ts';
import type { PathCatalog } from './path-catalog.ts';

/** A file path that occurs in the query. */
export interface PathMention {
  readonly row: number;
  /** From 0 to 1; 1 if the path matches only this file. */
  readonly confidence: number;
  readonly line: number | undefined;
  /** The function that a stack frame names. */
  readonly name: string | undefined;
  /** For a stack frame: the number of project frames between it and the failure. */
  depth: number | undefined;
}

const PATH_OR_NAME = /[\p{L}\p{N}_.@+~\\/-]+(?:::\w+)*/gu;
const LINE_AFTER = /^(?::|", line |#L| line |\()(\d+)/;
const NAME_AFTER = /^(?:", line \d+,|:\d+[,:])? in (?:[\w<>]+\.)*(\w+)(?=\(|\s*$)/m;
const NAME_BEFORE = /\bat (?:async |new )?(?:[\w$<>/]+\.)*([\w$]+) ?\((?:file:)?$/;

/** Returns the rows that share the longest suffix with `segments`, and its length in segments. */
function findLongestSuffixMatches(
  segments: readonly string[],
  rows: readonly number[],
  getSegments: (row: number) => readonly string[],
) {
  const suffixLengths = rows.map((row) => {
    const rowSegments = getSegments(row);
    let count = 0;
    while (count < rowSegments.length && rowSegments.at(-1 - count) === segments.at(-1 - count)) count++;
    // A complete path outranks a longer path with the same suffix.
    return count === rowSegments.length ? count + 0.5 : count;
  });
  const suffixLength = suffixLengths.reduce((a, b) => Math.max(a, b), 0);
  return { rows: rows.filter((_, position) => suffixLengths[position] === suffixLength), suffixLength };
}

function findFilesByPath(token: string, { getRowsByFileName, entries }: PathCatalog) {
  const segments = token.split(/[\\/]+/).filter((segment) => segment !== '.');
  const sameName = getRowsByFileName().get(segments.at(-1) ?? '') ?? [];
  const { rows, suffixLength } = findLongestSuffixMatches(segments, sameName, (row) => entries[row]?.segments ?? []);
  // If only the file name matches, the path probably belongs to a dependency or to the reporter's own code.
  return { rows, confidence: (segments.length > 1 && suffixLength === 1 ? 0.25 : 1) / rows.length };
}

function findModulesByName(token: string, { getRowsByModuleName, entries }: PathCatalog): number[] {
  const segments = token.split(/::|[./\\]/);
  for (let end = Math.min(segments.length, 12); end > 1; end--) {
    const sameName = getRowsByModuleName().get(segments[end - 1] ?? '') ?? [];
    const { rows, suffixLength } = findLongestSuffixMatches(
      segments.slice(0, end),
      sameName,
      (row) => entries[row]?.module ?? [],
    );
    if (suffixLength >= 2) return rows;
  }
  return [];
}

/** Finds the paths, stack frames and dotted module names in `text`. */
export function findPathMentions(text: string, catalog: PathCatalog): { mentions: PathMention[]; features: Features } {
  const createVector = () => new Float32Array(catalog.entries.length);
  const features = {
    pathMention: createVector(),
    moduleMention: createVector(),
    stackFrame: createVector(),
    frameProximity: createVector(),
  };
  const mentions: PathMention[] = [];
  const frames: PathMention[][] = [];
  for (const { 0: rawToken, index } of text.matchAll(PATH_OR_NAME)) {
    const token = rawToken.slice(-300).toLowerCase().replace(/\.$/, '');
    if (!/[./\\:]/.test(token) && rawToken !== text) continue;
    const { rows, confidence } = findFilesByPath(token.split('::')[0] ?? '', catalog);
    if (rows.length === 0) {
      const modules = findModulesByName(token, catalog);
      for (const row of modules) maximizeRow(features.moduleMention, row, 1 / modules.length);
      continue;
    }
    const [before, after] = [text.slice(Math.max(0, index - 200), index), text.substr(index + rawToken.length, 200)];
    const restOfLine = after.split('\n', 1)[0] ?? '';
    const line = Number(LINE_AFTER.exec(restOfLine)?.[1]) || undefined;
    const caller = NAME_AFTER.exec(restOfLine)?.[1];
    const name = caller ?? NAME_BEFORE.exec(before)?.[1];
    const tokenMentions = rows
      .slice(0, 20)
      .map((row): PathMention => ({ row, confidence, line, name, depth: undefined }));
    mentions.push(...tokenMentions);
    if (!name && !(line && restOfLine.startsWith(':')))
      for (const row of rows) maximizeRow(features.pathMention, row, confidence);
    // Python prints the innermost frame last, and other languages print it first.
    else if (caller) frames.unshift(tokenMentions);
    else frames.push(tokenMentions);
  }
  let depth = 0;
  for (const frame of frames) {
    for (const mention of frame) {
      mention.depth = depth;
      maximizeRow(features.stackFrame, mention.row, mention.confidence);
      maximizeRow(features.frameProximity, mention.row, mention.confidence / (1 + depth));
    }
    if ((frame[0]?.confidence ?? 0) > 0.25) depth++;
  }
  return { mentions, features };
}
