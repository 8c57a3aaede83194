// Formats many lint findings compactly, so that all of them can be fixed from one reply.
import { formatCount, TokenBudget, truncateText } from '../../text/index.ts';
import { MAX_DIAGNOSTIC_LINE_LENGTH } from './extract.ts';
import type { ParsedFailure } from './failure.ts';
import type { LocationResolver } from './location-resolver.ts';

const QUOTED_PATTERN = /`[^`]*`|(?<!\w)'[^']*'|"[^"]*"/g;
const MIN_RULE_TOKENS = 50;
const OMISSION_NOTE_TOKENS = 10;

const getMessage = ({ detail: [text = ''], rule }: ParsedFailure) => text.replace(` (${rule})`, '');

/** Formats the findings of one rule as a heading and a line for each file: `cart.py:1 \`os\`, 2 \`sys\``. */
function formatRule(findings: readonly ParsedFailure[], resolver: LocationResolver, tokenBudget: number): string {
  const messages = findings.map(getMessage);
  const [firstMessage = ''] = messages;
  const toTemplate = (message: string) => message.replace(QUOTED_PATTERN, '…');
  const isUniform = messages.every((message) => message === firstMessage);
  const hasTemplate = messages.every((message) => toTemplate(message) === toTemplate(firstMessage));
  const sharedMessage = isUniform ? firstMessage : hasTemplate ? toTemplate(firstMessage) : '';
  const formatDifference = (message: string) =>
    isUniform ? '' : ` ${truncateText(hasTemplate ? (message.match(QUOTED_PATTERN)?.join(' ') ?? '') : message, 120)}`;
  let text = truncateText(
    `✗ ${findings[0]?.rule} (${findings.length})${sharedMessage && `: ${sharedMessage}`}`,
    MAX_DIAGNOSTIC_LINE_LENGTH,
  );
  const budget = new TokenBudget(tokenBudget);
  budget.take(text);
  let previousPath: string | undefined;
  for (const [index, finding] of findings.entries()) {
    const [{ path = '', line = '' } = {}] = resolver.selectLocations(finding.locations);
    const entry = `${path === previousPath ? ', ' : `\n${path}:`}${line}${formatDifference(getMessage(finding))}`;
    if (!budget.take(entry, OMISSION_NOTE_TOKENS) && index > 0) return `${text} (+${findings.length - index} more)`;
    text += entry;
    previousPath = path;
  }
  return text;
}

/** Formats `findings` by rule, rarest first, since a rare finding is more often a defect than a matter of style. */
export function formatFindingsByRule(
  findings: readonly ParsedFailure[],
  resolver: LocationResolver,
  tokenBudget: number,
): string[] {
  const groups = [...Map.groupBy(findings, ({ rule }) => rule).values()].sort((a, b) => a.length - b.length);
  const budget = new TokenBudget(tokenBudget - OMISSION_NOTE_TOKENS);
  const lines: string[] = [];
  for (const [index, group] of groups.entries()) {
    const text = formatRule(group, resolver, Math.max(MIN_RULE_TOKENS, budget.remaining / (groups.length - index)));
    if (!budget.take(text)) {
      const omittedGroups = groups.slice(index);
      const omittedCount = formatCount(omittedGroups.flat().length, 'more finding');
      return [...lines, `… ${omittedCount} of ${formatCount(omittedGroups.length, 'rule')}`];
    }
    lines.push(text);
  }
  return lines;
}
