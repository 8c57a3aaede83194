// Splits hand-written Markdown into the items of a brief's block, so that its rules outlast its other text.
import { hasRuleWording } from '../memory/index.ts';
import { type BlockItem, RESERVED_PRIORITY, splitDisplayLines } from './fit-blocks.ts';

const MAX_SCANNED_CHARACTERS = 64 * 1024;
/** A longer paragraph is split into sentences, so that a rule in it can be kept alone. */
const MAX_PARAGRAPH_LENGTH = 400;
const HEADING_PATTERN = /^#{1,6} |^\*\*[^*]+\*\*:?$|^[\p{L} ]{1,30}:$/u;
const BLOCK_START_PATTERN = /^\s*([-*+>|]|\d+[.)]|#{1,6} |```|~~~)/;
const RULE_HEADING_PATTERN =
  /\b(rules?|constraints?|boundar(y|ies)|guardrails?|principles?|polic(y|ies)|directives?|instructions?|red lines?|non-negotiables?|never|always|must|don['’]?ts?|gotchas|pitfalls|traps)\b/i;
const [INTRODUCTION_PRIORITY, OTHER_PRIORITY] = [1, 2];

/** Joins a line that continues a wrapped sentence to the previous line. */
function unwrapLines(lines: readonly string[]): string[] {
  const unwrapped: string[] = [];
  for (const line of lines) {
    const previous = unwrapped.at(-1);
    const isContinuation =
      previous !== undefined &&
      !HEADING_PATTERN.test(previous) &&
      !BLOCK_START_PATTERN.test(line) &&
      (/^\s/.test(line) ? /^\s*([-*+]|\d+[.)]) /.test(previous) : previous.length > 60 && !/[.!?:。]$/.test(previous));
    if (isContinuation) unwrapped[unwrapped.length - 1] = `${previous} ${line.trim()}`;
    else unwrapped.push(line);
  }
  return unwrapped;
}

/**
 * Splits `text` into items. Rules get `rulePriority`: lines under a heading such as "Rules", and lines with the wording
 * of one. A heading gets the best priority of its section.
 */
export function splitProseItems(text: string, rulePriority = RESERVED_PRIORITY): BlockItem[] {
  const items: { line: string; priority: number }[] = [];
  let heading: (typeof items)[number] | undefined;
  let ruleHeadingLevel: number | undefined;
  for (const line of unwrapLines(splitDisplayLines(text.slice(0, MAX_SCANNED_CHARACTERS)))) {
    if (HEADING_PATTERN.test(line)) {
      const level = line.match(/^#+/)?.[0].length ?? 7;
      if (level <= (ruleHeadingLevel ?? level)) ruleHeadingLevel = RULE_HEADING_PATTERN.test(line) ? level : undefined;
      heading = { line, priority: OTHER_PRIORITY };
      items.push(heading);
      continue;
    }
    for (const part of line.length > MAX_PARAGRAPH_LENGTH ? line.split(/(?<=[.!?]) +(?=\p{Lu})|(?<=。)/u) : [line]) {
      const isRule = ruleHeadingLevel !== undefined || hasRuleWording(part);
      const priority = isRule || items.length === 0 ? rulePriority : heading ? OTHER_PRIORITY : INTRODUCTION_PRIORITY;
      items.push({ line: part, priority });
      if (heading) heading.priority = Math.min(heading.priority, priority);
    }
  }
  return items;
}
