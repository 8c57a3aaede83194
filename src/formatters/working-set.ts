import {
  type CodeBlock,
  type CodeFinding,
  type CodeRole,
  containsSpan,
  formatLineRange,
  type IdentifierUses,
  isFunction,
  type LineSpan,
  MAX_COMPACT_FINDINGS,
  MIN_COMPACT_PROBABILITY,
  overlapsSpan,
  type RelatedCode,
} from '../code/index.ts';
import type { IntentWorkingSet, SlotNumbers } from '../session/index.ts';
import { countBudgetTokens, redactSecrets, TokenBudget, truncateText } from '../text/index.ts';
import { formatCodeLabel, formatFindingLine } from './code/findings.ts';
import { type FindingJson, toFindingJson } from './explore.ts';

/** A reply that fits its token budget. `json` and `shownBlocks` list only what `text` shows. */
export interface WorkingSetReply {
  readonly text: string;
  readonly shownBlocks: readonly CodeBlock[];
  readonly json: {
    readonly findings: readonly FindingJson[];
    readonly tests: readonly string[];
    readonly memories: readonly string[];
    readonly confidence: number;
    readonly testCommand?: { readonly command: string; readonly cwd: string };
    readonly blocks: readonly (FindingJson & { readonly role: CodeRole })[];
  };
}

const MAX_TITLE_LENGTH = 60;
const MAX_HEADING_LABELS = 4;
/** Below this confidence, the first line warns that the code may be unrelated. */
const LOW_CONFIDENCE = 0.3;
const BUDGET_NOTE = '… more code: inspect it, or raise budget';
const NOTE_TOKENS = 12;
const RELATION_LABELS: Partial<Record<CodeRole, string>> = {
  dependency: 'uses',
  caller: 'caller',
  test: 'test',
  imports: 'imports',
  fixture: 'test uses',
  changelog: 'changelog',
};

const formatSpan = (path: string, { first, last }: LineSpan) => `${path}:${formatLineRange(first, last)}`;

function formatTitle({ intent, budget, confidence }: IntentWorkingSet): string {
  const [firstLine = ''] = redactSecrets(intent.slice(0, 400)).text.split(/[\r\n]/, 1);
  const quotedIntent = truncateText(firstLine.trim(), Math.min(MAX_TITLE_LENGTH, Math.floor(budget / 4)));
  return `${confidence < LOW_CONFIDENCE && budget > 200 ? 'Weak matches' : 'Code'} for "${quotedIntent}":`;
}

function formatTestLines({ tests, testCommand }: IntentWorkingSet): string[] {
  const lines = tests.length > 0 ? [`tests: ${tests.join(', ')}`] : [];
  if (!testCommand) return lines;
  const { command, cwd, source } = testCommand;
  const notes = [...(cwd ? [`cwd: ${cwd}`] : []), ...(source === 'receipt' ? ['from a passed run'] : [])];
  return [...lines, `run${notes.length > 0 ? ` (${notes.join(', ')})` : ''}: ${command}`];
}

function formatRelatedLine({ path, role, label, ...span }: RelatedCode): string {
  return `${RELATION_LABELS[role] ?? 'see also'}: ${formatSpan(path, span)} ${formatCodeLabel(label, label.length)}`.trimEnd();
}

function formatIdentifierUses({ identifier, uses, isSourceOnly }: IdentifierUses): string {
  const subject = isSourceOnly ? 'source line' : 'line';
  if (uses.length === 0) return `\nNo other ${subject} has ${identifier}.`;
  const fileLines = [...Map.groupBy(uses, ({ path }) => path)].flatMap(([path, fileUses]) => [
    path,
    ...fileUses.map(({ line, text }) => `${line}: ${text}`),
  ]);
  return [`\nEvery other ${subject} that has ${identifier}:`, ...fileLines].join('\n');
}

/** Groups `blocks` by file, in the order of `findings`, and joins those that only blank lines separate. */
function joinAdjacentBlocks(blocks: readonly CodeBlock[], findings: readonly CodeFinding[]): CodeBlock[][] {
  const blocksByPath = Map.groupBy(blocks, ({ file }) => file.path);
  const getPathsByRole = (...roles: CodeRole[]) =>
    blocks.flatMap(({ file, role }) => (roles.includes(role) ? file.path : []));
  const candidatePaths = getPathsByRole('candidate');
  const paths = new Set([
    ...findings.map(({ file }) => file.path).filter((path) => candidatePaths.includes(path)),
    ...candidatePaths,
    ...getPathsByRole('dependency', 'caller'),
    ...blocksByPath.keys(),
  ]);
  const groups: CodeBlock[][] = [];
  for (const path of paths)
    for (const block of blocksByPath.get(path)?.sort((a, b) => a.first - b.first) ?? []) {
      const previous = groups.at(-1)?.at(-1);
      const gapLines =
        previous?.file.path === path ? block.file.lines.slice(previous.last, block.first - 1) : undefined;
      if (gapLines && gapLines.length <= 2 && gapLines.join('') === '') groups.at(-1)?.push(block);
      else groups.push([block]);
    }
  return groups;
}

function formatBlockLabel({ declaration, isPartial, role }: CodeBlock, slotNumbers: SlotNumbers): string | undefined {
  if (!declaration) return role === 'imports' ? 'imports' : undefined;
  const name = formatCodeLabel(declaration.qualifiedName);
  if (isPartial)
    return isFunction(declaration)
      ? `part of ${name} (${formatLineRange(declaration.firstLine, declaration.lastLine)})`
      : `in ${name}`;
  const slotNumber = [...slotNumbers].find(([finding]) => finding.declaration === declaration)?.[1];
  return slotNumber ? `${name} [S${slotNumber}]` : name;
}

/** Returns the section's text, and its size, for which the code is not measured again. */
function formatBlockGroup(group: readonly CodeBlock[], slotNumbers: SlotNumbers): { text: string; tokens: number } {
  const [firstBlock, lastBlock] = [group[0], group.at(-1)];
  if (!firstBlock || !lastBlock) return { text: '', tokens: 0 };
  const { file, first } = firstBlock;
  const labels = [...new Set(group.flatMap((block) => formatBlockLabel(block, slotNumbers) ?? []))];
  const shownLabels = labels.filter((label, index) => index < MAX_HEADING_LABELS || label.endsWith(']'));
  const heading = `\n${formatSpan(file.path, { first, last: lastBlock.last })} ${shownLabels.join(', ')}`.trimEnd();
  return {
    text: [heading, ...file.lines.slice(first - 1, lastBlock.last)].join('\n'),
    tokens: group.reduce((sum, { tokens }) => sum + tokens + 1, countBudgetTokens(heading)),
  };
}

/** Names the omitted code as the arguments of the one call that returns all of it. */
function formatSentNote(blocks: readonly CodeBlock[], findings: readonly CodeFinding[]): string {
  const paths = joinAdjacentBlocks(blocks, findings).flatMap((group) =>
    group[0] ? formatSpan(group[0].file.path, { first: group[0].first, last: group.at(-1)?.last ?? 0 }) : [],
  );
  const tokens = blocks.reduce((sum, block) => sum + block.tokens + block.file.path.length / 2 + 30, 0);
  const call = JSON.stringify({ paths, budget: Math.min(25_000, Math.ceil(tokens / 400) * 500) });
  return `\nOmitted as sent earlier and unchanged. If you don't have it, inspect ${call}`;
}

function formatShownState(finding: CodeFinding, blocks: readonly CodeBlock[]): string {
  const fileBlocks = blocks.filter(({ file }) => file.path === finding.file.path);
  if (fileBlocks.some((block) => containsSpan(block, finding))) return '';
  const isPartlyShown = fileBlocks.some((block) => overlapsSpan(block, finding));
  return isPartlyShown ? ' (shown in part)' : ' (not shown)';
}

/** Formats the reply with the most important `blocks`, or returns undefined if they exceed the budget. */
function formatWithBlocks(
  workingSet: IntentWorkingSet,
  slotNumbers: SlotNumbers,
  blocks: readonly CodeBlock[],
): WorkingSetReply | undefined {
  const { sentBlocks, memoryLines, tests, testCommand, confidence } = workingSet;
  const budget = new TokenBudget(workingSet.budget);
  const formatListItem = (finding: CodeFinding) =>
    formatFindingLine(finding, slotNumbers.get(finding)) + (blocks.length > 0 ? formatShownState(finding, blocks) : '');
  const titleLines = budget.takeLines([formatTitle(workingSet)], NOTE_TOKENS);
  const listedFindings = workingSet.isCompact
    ? workingSet.findings
        .filter((finding) => finding.probability >= MIN_COMPACT_PROBABILITY && formatShownState(finding, blocks))
        .slice(0, MAX_COMPACT_FINDINGS)
    : workingSet.findings;
  const findingLines = budget.takeLines(listedFindings.map(formatListItem), NOTE_TOKENS);
  const findings = workingSet.isCompact ? workingSet.findings : listedFindings.slice(0, findingLines.length);
  const notes = [...formatTestLines(workingSet), ...memoryLines];
  const noteLines = budget.takeLines(notes, NOTE_TOKENS);

  const { shown: shownBlocks = [], sent = [] } = Object.groupBy(blocks, (block) =>
    sentBlocks.has(block) ? 'sent' : 'shown',
  );
  const sections = joinAdjacentBlocks(shownBlocks, findings).map((group) => formatBlockGroup(group, slotNumbers));
  const sentNotes = sent.length > 0 ? [formatSentNote(sent, findings)] : [];
  if (budget.takeLines(sentNotes, NOTE_TOKENS).length < sentNotes.length) return undefined;
  const remainingTokens = sections.reduce((rest, { tokens }) => rest - tokens, budget.remaining);
  if (sections.length > 0 && remainingTokens < NOTE_TOKENS) return undefined;
  const relatedLines = new TokenBudget(remainingTokens).takeLines(
    [
      // The uses are complete only together with all the blocks.
      ...(blocks.length === workingSet.blocks.length ? workingSet.identifierUses.map(formatIdentifierUses) : []),
      ...workingSet.related.map((related, index) => (index === 0 ? '\n' : '') + formatRelatedLine(related)),
    ],
    NOTE_TOKENS,
  );
  const isTruncated =
    workingSet.isLimitedByBudget ||
    blocks.length < workingSet.blocks.length ||
    findingLines.length + noteLines.length < listedFindings.length + notes.length;
  const lines = [...titleLines, ...findingLines, ...noteLines, ...(isTruncated ? [BUDGET_NOTE] : [])];

  const toJson = (finding: CodeFinding): FindingJson => {
    const block = shownBlocks.find((shown) => shown.file.path === finding.file.path && containsSpan(shown, finding));
    const excerpt = shownBlocks.find(({ declaration }) => declaration && declaration === finding.declaration);
    return {
      ...toFindingJson(finding),
      slot: slotNumbers.has(finding) ? `S${slotNumbers.get(finding)}` : undefined,
      code: block?.file.lines.slice(finding.first - 1, finding.last).join('\n') ?? excerpt?.text,
    };
  };
  return {
    text: [...lines, ...sections.map(({ text }) => text), ...sentNotes, ...relatedLines].join('\n'),
    shownBlocks,
    json: {
      findings: findings.map(toJson),
      tests,
      memories: memoryLines,
      confidence: Number(confidence.toFixed(2)),
      testCommand: testCommand && { command: testCommand.command, cwd: testCommand.cwd },
      blocks: shownBlocks.map(({ file, first, last, declaration, role, text }) => ({
        path: file.path,
        start: first,
        end: last,
        symbol: declaration?.qualifiedName,
        role,
        code: text,
      })),
    },
  };
}

/** Formats the list of findings, the tests and memories, the code, and the related declarations, in that order. */
export function formatWorkingSet(workingSet: IntentWorkingSet, slotNumbers: SlotNumbers): WorkingSetReply {
  // The selection works with estimates. If they were too low, the least important blocks are dropped.
  for (let blockCount = workingSet.blocks.length; ; blockCount--) {
    const reply = formatWithBlocks(workingSet, slotNumbers, workingSet.blocks.slice(0, blockCount));
    if (reply) return reply;
  }
}
