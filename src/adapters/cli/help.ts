import { type Field, formatSchemaType, listFields, type OperationSchema } from '../../operations/index.ts';
import { toFlagName } from './parse.ts';

/** Returns `memory list` for the operation `memory.list`. */
export const formatCommandName = ({ name }: OperationSchema) => name.replace('.', ' ');

function formatColumns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.min(30, Math.max(...rows.map(([left]) => left.length)));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`.trimEnd()).join('\n');
}

const COMMON_OPTIONS = [
  ['--root DIR', 'Work in that directory'],
  ['--input JSON|FILE|-', 'All the arguments as one JSON object'],
  ['--json', 'Print the result as JSON'],
] as const;

export function formatCommandList(commands: readonly OperationSchema[]): string {
  return formatColumns(commands.map((command) => [formatCommandName(command), command.summary]));
}

export function formatOverview(commands: readonly OperationSchema[]): string {
  const nouns = [...new Set(commands.map(({ name }) => name.split('.')[0] ?? name))];
  const rows = nouns.map((noun) => {
    const summary = commands.find(({ name }) => name === noun)?.summary;
    const verbs = commands.flatMap(({ name }) => (name.startsWith(`${noun}.`) ? [name.slice(noun.length + 1)] : []));
    return [
      noun,
      [summary, verbs.length > 0 && `${summary ? 'Also: ' : ''}${verbs.join(', ')}`].filter(Boolean).join(' '),
    ] as const;
  });
  return `ctxos: the context layer for AI agents\n\nUsage: ctxos COMMAND [--help]\n\n${formatColumns(rows)}`;
}

export function formatUsage(command: OperationSchema): string {
  const fields = listFields(command);
  const words = (command.positional ?? []).map((name) => {
    const field = fields.find((candidate) => candidate.name === name);
    const word = `${toFlagName(name).toUpperCase()}${field?.type === 'array' ? '...' : ''}`;
    return field?.isRequired ? word : `[${word}]`;
  });
  return ['ctxos', formatCommandName(command), ...words].join(' ');
}

export function formatOption(field: Field): string {
  if (field.type === 'boolean') return `--${field.default === true ? 'no-' : ''}${toFlagName(field.name)}`;
  const item = field.items ?? field;
  const value = item.enum
    ? formatSchemaType(item)
    : { string: 'TEXT', number: 'N', integer: 'N' }[item.type ?? 'string'];
  return `--${toFlagName(field.name)} ${value ?? 'JSON'}`;
}

export function formatCommandHelp(command: OperationSchema, siblings: readonly OperationSchema[]): string {
  const options = listFields(command).map((field) => [formatOption(field), field.description ?? ''] as const);
  return [
    `${command.summary}\n\nUsage: ${formatUsage(command)} [options]`,
    formatColumns([...options, ...COMMON_OPTIONS]),
    command.examples && `Examples:\n${command.examples.map((example) => `  ctxos ${example}`).join('\n')}`,
    siblings.length > 0 && `See also:\n${formatCommandList(siblings)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
