import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { type Field, isRecord, listFields, type OperationSchema } from '../../operations/index.ts';
import { CtxosError, getErrorMessage } from '../../platform/index.ts';
import { decodeText, findClosestName } from '../../text/index.ts';

export interface CommandLine {
  readonly rawArguments: Record<string, unknown>;
  readonly root: string | undefined;
  readonly json: boolean;
  readonly help: boolean;
}

export const toFlagName = (name: string) => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

const COMMON_FIELDS: Field[] = [
  { name: 'root', type: 'string', isRequired: false },
  { name: 'input', type: 'string', isRequired: false },
  { name: 'json', type: 'boolean', isRequired: false },
  { name: 'help', type: 'boolean', isRequired: false },
];

function readInput(source: string): Record<string, unknown> {
  const text = source.trimStart().startsWith('{') ? source : decodeText(readFileSync(source === '-' ? 0 : source));
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return value;
    throw new Error('it is not an object');
  } catch (error) {
    throw new CtxosError('bad_input', `--input takes a JSON object of the arguments: ${getErrorMessage(error)}.`);
  }
}

/** Joins the positional `words` of field `name`. For `command`, it restores the quoting that the shell removed. */
function joinWords(name: string, words: readonly string[]): string {
  const needsQuotes = (word: string) => name === 'command' && words.length > 1 && !/^[\w@%+=:,./-]+$/.test(word);
  return words.map((word) => (needsQuotes(word) ? `'${word.replaceAll("'", "'\\''")}'` : word)).join(' ');
}

function assignPositionals(
  command: OperationSchema,
  fields: Field[],
  words: string[],
  rawArguments: Record<string, unknown>,
): void {
  const unassigned = (command.positional ?? []).filter((name) => !(name in rawArguments));
  if (words.length > 0 && unassigned.length === 0)
    throw new CtxosError('bad_input', `Unexpected argument ${words[0]}. See --help.`);
  unassigned.slice(0, words.length).forEach((name, index) => {
    const values = index === unassigned.length - 1 ? words.slice(index) : words.slice(index, index + 1);
    const isList = fields.find((field) => field.name === name)?.type === 'array';
    rawArguments[name] = isList && values.length > 1 ? values : joinWords(name, values);
  });
}

/** Parses `args` into raw arguments. Values stay strings; `parseArguments` coerces them, as it does for MCP. */
export function parseCommandLine(command: OperationSchema, args: string[]): CommandLine {
  const fields = [...listFields(command), ...COMMON_FIELDS];
  const byFlag = new Map(
    fields.flatMap((field) => [[toFlagName(field.name), field] as const, [field.name, field] as const]),
  );
  const options = Object.fromEntries(
    [...byFlag].map(([flag, { type }]) => [flag, { type: type === 'boolean' ? 'boolean' : 'string' } as const]),
  );
  // Not strict, so that a value may start with a dash and a mistyped flag can be answered with the right one.
  const { tokens } = parseArgs({
    args,
    options: { ...options, help: { type: 'boolean', short: 'h' } },
    strict: false,
    tokens: true,
  });

  const flags: Record<string, unknown> = {};
  const words: string[] = [];
  for (const token of tokens) {
    if (token.kind === 'positional') words.push(token.value);
    if (token.kind !== 'option') continue;
    const negated = byFlag.get(token.name.replace(/^no-/, ''));
    const field = byFlag.get(token.name) ?? (negated?.type === 'boolean' ? negated : undefined);
    if (!field) {
      const suggestion = findClosestName(token.name, byFlag.keys());
      const hint = suggestion
        ? `Did you mean --${suggestion}?`
        : 'See --help; put -- before text that starts with a dash.';
      throw new CtxosError('bad_input', `There is no option ${token.rawName}. ${hint}`);
    }
    if (field.type === 'boolean') flags[field.name] = token.value ?? byFlag.has(token.name);
    else if (token.value === undefined) throw new CtxosError('bad_input', `${token.rawName} needs a value.`);
    else if (field.type === 'array' && field.name in flags) flags[field.name] = [flags[field.name], token.value].flat();
    else flags[field.name] = token.value;
  }

  const { root, input, json, help, ...named } = flags;
  const rawArguments = { ...(typeof input === 'string' ? readInput(input) : {}), ...named };
  if (!help) assignPositionals(command, fields, words, rawArguments);
  return { rawArguments, root: root as string | undefined, json: json === true, help: help === true };
}
