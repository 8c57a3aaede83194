import type { UsedDefinition, UsedDefinitions } from '../../code/index.ts';
import { formatList, type TokenBudget } from '../../text/index.ts';
import { formatDefinitionLine } from './views.ts';

const MAX_SIGNATURES = 30;
const HEADING = 'Definitions used above:';
const NOTE_TOKENS = 40;

const MAX_INLINE_LENGTH = 160;
const DATA_KINDS = ['type', 'interface', 'struct', 'enum', 'variable'];

/** A short type or constant is shown whole on one line, because its signature omits its members or value. */
function formatUsedDefinition({ path, declaration, source }: UsedDefinition): string {
  const line = source.replace(/\s*\n\s*/g, ' ');
  const isInlined =
    DATA_KINDS.includes(declaration.kind) &&
    line !== source &&
    line.length <= MAX_INLINE_LENGTH &&
    !/\/\/|#/.test(line);
  return formatDefinitionLine({ path, declaration: isInlined ? { ...declaration, signature: line } : declaration });
}

/** Lists as many signatures as fit in `budget`, and names the other definitions. Returns '' if there is no room. */
export function formatUsedDefinitions({ definitions, isComplete }: UsedDefinitions, budget: TokenBudget): string {
  if ((definitions.length === 0 && isComplete) || !budget.take(`\n${HEADING}`, NOTE_TOKENS)) return '';
  const lines = budget.takeLines(definitions.slice(0, MAX_SIGNATURES).map(formatUsedDefinition), NOTE_TOKENS);
  const omittedNames = definitions.slice(lines.length).map(({ declaration }) => declaration.qualifiedName);
  const omittedNote =
    omittedNames.length > 0 &&
    [12, 2].map((maxNames) => `… also ${formatList(omittedNames, maxNames)}`).find((note) => budget.take(note));
  const timeoutNotes = isComplete ? [] : budget.takeLines(['… the lookup timed out: use view callees']);
  return [HEADING, ...lines, ...(omittedNote ? [omittedNote] : []), ...timeoutNotes].join('\n');
}
