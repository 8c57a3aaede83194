import { CtxosError, ensurePrivateDirectory, getHomePath, isWithin, withLock, writeAtomic } from '../platform/index.ts';
import { formatList, readVersionedJson, redactSecrets, truncateText } from '../text/index.ts';
import { type Base, isOutsideProjects } from '../workspace/index.ts';

const FORMAT_VERSION = 1;
const GLOBAL_ALLOW_SCOPE = '*';

/** Keyed by a base's root directory, or by `GLOBAL_ALLOW_SCOPE`. */
type AllowListsByScope = Record<string, string[] | undefined>;

const getAllowListPath = () => getHomePath('allowed-commands.json');

export function readAllowLists(): AllowListsByScope {
  return (
    readVersionedJson<{ version: number; lists: AllowListsByScope }>(getAllowListPath(), FORMAT_VERSION)?.lists ?? {}
  );
}

/** The list of one base and the global list. An empty list allows no command; `null` means that there is no list. */
export interface AllowListView {
  readonly here: string[] | null;
  readonly everywhere: string[] | null;
}

export function getAllowListView(base: Base): AllowListView {
  const lists = readAllowLists();
  return { here: lists[base.mainRoot] ?? null, everywhere: lists[GLOBAL_ALLOW_SCOPE] ?? null };
}

/** Replaces the list of `base`, or the global one, with the result of `update`. An undefined result deletes the list. */
async function updateAllowList(
  base: Base,
  isGlobal: boolean,
  update: (list: string[]) => string[] | undefined,
): Promise<AllowListView> {
  if (!isGlobal && isOutsideProjects(base))
    throw new CtxosError('no_project', `${base.root} is not a project. Add --everywhere.`);
  const scope = isGlobal ? GLOBAL_ALLOW_SCOPE : base.mainRoot;
  await withLock(`${getAllowListPath()}.lock`, () => {
    const lists = readAllowLists();
    lists[scope] = update(lists[scope] ?? []);
    ensurePrivateDirectory(getHomePath());
    writeAtomic(getAllowListPath(), `${JSON.stringify({ version: FORMAT_VERSION, lists }, null, 2)}\n`, {
      mode: 0o600,
    });
  });
  return getAllowListView(base);
}

export function allowCommands(base: Base, commands: readonly string[], isGlobal = false): Promise<AllowListView> {
  if (commands.some((command) => redactSecrets(command).count > 0))
    throw new CtxosError(
      'bad_input',
      'The command contains a secret, which would be stored. Pass it in the environment.',
    );
  return updateAllowList(base, isGlobal, (list) => [...new Set([...list, ...commands])]);
}

export function disallowCommands(base: Base, commands: readonly string[], isGlobal = false): Promise<AllowListView> {
  return updateAllowList(base, isGlobal, (list) => {
    const unlistedCommand = commands.find((command) => !list.includes(command));
    if (unlistedCommand)
      throw new CtxosError('not_found', `"${unlistedCommand}" is not in the allow list. See \`ctxos allow list\`.`);
    return list.filter((entry) => !commands.includes(entry));
  });
}

export const removeAllowList = (base: Base, isGlobal = false): Promise<AllowListView> =>
  updateAllowList(base, isGlobal, () => undefined);

// Groups: `2>&1`; an operator between commands; a word without variables, command substitution or redirection.
const SHELL_TOKEN_PATTERN =
  /[ \t]*(?:(2>&1)(?=[\s|;]|&&|$)|(&&|\|\||[|;\n])|((?:[\p{L}\p{N}_@%+=:,./*^-]|'[^']*'|"[^"$`\\!]*")+))/uy;
// cmd.exe does not treat single quotes as quoting, and expands %NAME% anywhere.
const WINDOWS_UNSAFE_PATTERN = /%|\^|'[^']*[&|<>"\n]/;

/** Splits `line` into the words of each simple command. Returns undefined if it uses any other shell feature. */
function parseSimpleCommands(line: string): string[][] | undefined {
  if (process.platform === 'win32' && WINDOWS_UNSAFE_PATTERN.test(line)) return undefined;
  const commands: string[][] = [[]];
  for (SHELL_TOKEN_PATTERN.lastIndex = 0; SHELL_TOKEN_PATTERN.lastIndex < line.length;) {
    const token = SHELL_TOKEN_PATTERN.exec(line);
    if (!token) return undefined;
    if (token[2]) commands.push([]);
    else if (token[3]) commands.at(-1)?.push(token[3]);
  }
  return commands.filter((words) => words.length > 0);
}

function matchesEntry(entry: string, words: readonly string[]): boolean {
  const [entryWords, ...extraCommands] = parseSimpleCommands(entry) ?? [];
  if (!entryWords || extraCommands.length > 0) return false;
  const hasWildcard = entryWords.at(-1) === '*';
  const literalWords = hasWildcard ? entryWords.slice(0, -1) : entryWords;
  return (
    (hasWildcard || words.length === literalWords.length) && literalWords.every((word, index) => word === words[index])
  );
}

export function isCommandAllowed(command: string, list: readonly string[]): boolean {
  if (list.includes(command)) return true;
  return parseSimpleCommands(command)?.every((words) => list.some((entry) => matchesEntry(entry, words))) ?? false;
}

export function assertCommandAllowed(base: Base, command: string): void {
  // A list also applies to nested bases. Otherwise an agent could bypass it by creating one.
  const applicableLists = Object.entries(readAllowLists())
    .filter(([scope]) => scope === GLOBAL_ALLOW_SCOPE || isWithin(scope, base.mainRoot) || isWithin(scope, base.root))
    .map(([, list = []]) => list);
  const list = applicableLists.flat();
  if (applicableLists.length === 0 || isCommandAllowed(command, list)) return;
  const allowedSummary = truncateText(redactSecrets(formatList(list, 12)).text, 600) || 'none';
  throw new CtxosError(
    'not_allowed',
    `The user allows only these commands, without $, redirects or subshells: ${allowedSummary}. The user can add one with \`ctxos allow add\`.`,
  );
}
