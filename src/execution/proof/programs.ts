// What is known about individual programs: which wrap another command, and which cannot check any code.
import { basename } from 'node:path';

const toSet = (names: string) => new Set(names.trim().split(/\s+/));

/** Programs that read, print or arrange files, or configure the shell. None of them executes or analyses project code. */
const UTILITY_PROGRAMS =
  toSet(`: . [ ack ag alias awk base64 basename bat break cal cat cd chgrp chmod chown cksum clear
  cloc cmp column comm continue cp cut date declare df diff dir dirname dirs disown du echo egrep env exit expand export
  expr false fd fgrep file find fmt fold free gawk getconf grep groups gunzip gzip hash head hexdump hostname id install
  jobs join jq kill ldd less ln local locale ls lsof md5sum mkdir mktemp more mv netstat nl nm nproc objdump od paste
  pgrep pkill popd printenv printf ps pushd pwd read readelf readlink readonly realpath return rev rg rm rmdir sed seq
  set sha1sum sha256sum sha512sum shift shopt shuf sleep sort source ss stat strings sync tac tail tar tee test tokei
  touch tr trap tree true type ulimit umask uname uniq unset unzip uptime wait wc whereis which whoami xxd yes yq zcat
  zgrep zip ctxos gh`);

const PACKAGE_MANAGER_SUBCOMMANDS = `add bin cache ci config env explain freeze i info init install link list lock ls
  outdated prefix prune remove root search show sync tree uninstall update upgrade venv view why`;

/** The subcommands that are not checks, of programs that also run checks. */
const UTILITY_SUBCOMMANDS = new Map([
  ...[...toSet('npm pnpm yarn bun pip uv poetry pdm pipenv conda bundle gem composer brew apt apt-get')].map(
    (program) => [program, toSet(PACKAGE_MANAGER_SUBCOMMANDS)] as const,
  ),
  ['go', toSet('clean doc env fmt get list mod work')],
  ['cargo', toSet('add clean fetch info metadata pkgid remove search tree update')],
  ['dotnet', toSet('--info add clean list restore')],
  ['docker', toSet('images info inspect logs ps pull')],
  ['kubectl', toSet('config describe explain get logs top')],
]);

const INFORMATION_FLAGS =
  toSet(`--version -version --help --collect-only --co --listTests --list-tests --list --showConfig
  --dry-run --fixtures --markers -list`);
/** Interpreters and package managers, for which a lone `-v` prints the version. A test runner takes it as verbose. */
const SHORT_VERSION_PROGRAMS = toSet('node npm pnpm yarn bun deno ruby php perl tsc mvn gradle gcc g++ clang make');

/** Programs that run the command in their arguments, with those of their own options that take a value. */
const WRAPPER_OPTIONS = new Map(
  Object.entries({
    env: '-u --unset -C --chdir',
    'cross-env': '',
    command: '',
    builtin: '',
    exec: '-a',
    time: '-f -o',
    timeout: '-k -s --kill-after --signal',
    nice: '-n',
    ionice: '-c -n',
    nohup: '',
    setsid: '',
    stdbuf: '-i -o -e',
    sudo: '-u -g',
    xargs: '-n -I -P -L -d -a',
    'xvfb-run': '-n -s',
    npx: '-p --package',
    bunx: '-p --package',
    uvx: '--with --from --python',
    'npm exec': '-p --package',
    'pnpm exec': '',
    'yarn exec': '',
    'bundle exec': '',
    'uv run': '--with --python -p --group --extra',
    'poetry run': '',
    'pipenv run': '',
    'pdm run': '',
    'python -m': '',
  }).map(([wrapper, options]) => [wrapper, toSet(options)]),
);

/** Reduces the path of a program to its name, as `.venv/bin/python3.15` to `python`. */
export const getProgramName = (path = '') =>
  basename(path)
    .replace(/\.(?:exe|cmd)$/, '')
    .replace(/^(python|pip)[\d.]+$/, '$1');

/** Returns the command that `words` wraps, or undefined if `words` does not start with a wrapper. */
export function unwrapCommand(words: readonly string[]): string[] | undefined {
  const program = getProgramName(words[0]);
  if (program === 'find') {
    const actionIndex = words.findIndex((word) => /^-exec(?:dir)?$/.test(word));
    return actionIndex < 0 ? undefined : words.slice(actionIndex + 1);
  }
  const subcommandOptions = WRAPPER_OPTIONS.get(`${program} ${words[1]}`);
  const valueOptions = subcommandOptions ?? WRAPPER_OPTIONS.get(program);
  if (!valueOptions) return undefined;
  if (program === 'command' && /^-[vV]$/.test(words[1] ?? '')) return ['type', ...words.slice(2)];
  let index = subcommandOptions ? 2 : 1;
  while (/^-|^\w+=/.test(words[index] ?? '')) index += valueOptions.has(words[index] ?? '') ? 2 : 1;
  // The first operand of `timeout` is the duration.
  return words.slice(program === 'timeout' ? index + 1 : index);
}

const FORMATTER_PROGRAMS = toSet('gofmt gofumpt goimports prettier black isort rustfmt clang-format shfmt yapf');
const REWRITE_FLAG_PATTERN = /^(?:--(?:write|fix|fix-only|apply|in-place|autocorrect|auto-correct)|-w|-i)$/;
const FORMATTER_CHECK_PATTERN = /^(?:--(?:check|check-only|diff|dry-run|list-different)|-[cdl])$/;

const isFormatter = ([program = '', subcommand = '']: readonly string[]) =>
  FORMATTER_PROGRAMS.has(getProgramName(program)) ||
  (/^(?:cargo|go|ruff|biome|deno|dotnet|mix|dart|terraform|zig)$/.test(getProgramName(program)) &&
    /^(?:fmt|format)$/.test(subcommand));

/** Returns whether the unwrapped command `words` is meant to rewrite source files, as a formatter or `sed -i` does. */
export function isRewritingCommand(words: readonly string[]): boolean {
  const program = getProgramName(words[0]);
  if (/^(?:sed|perl)$/.test(program)) return words.some((word) => /^-\w*i|^--in-place/.test(word));
  if (isFormatter(words))
    return (
      words.some((word) => REWRITE_FLAG_PATTERN.test(word)) || !words.some((word) => FORMATTER_CHECK_PATTERN.test(word))
    );
  if (UTILITY_PROGRAMS.has(program) || program === 'git') return false;
  const scriptNames = words.slice(0, 3).map((word) => basename(word));
  return (
    words.some((word) => word.startsWith('--') && REWRITE_FLAG_PATTERN.test(word)) ||
    scriptNames.some((name) => /^(?:\w+[:-])?(?:fmt|format|fix|rewrite|codemod)(?:\.\w+)?$/.test(name))
  );
}

const STATIC_CHECK_PATTERN =
  /^(?:go (?:vet|build)|cargo (?:check|clippy|build)|tsc|eslint|biome|ruff|flake8|mypy|pyright|staticcheck|golangci-lint) /;

/** Returns whether the unwrapped command `words` is a compiler, linter or format check, which runs no test. */
export const isStaticCheck = (words: readonly string[]) =>
  isFormatter(words) || STATIC_CHECK_PATTERN.test(`${getProgramName(words[0])} ${words[1]} `);

/** Returns whether the unwrapped command `words` is a check. An unknown program is one. */
export function isCheckCommand(words: readonly string[]): boolean {
  const [path, ...args] = words;
  if (!path) return false;
  const program = getProgramName(path);
  // A project's own `./test` or `bin/install` is not the utility of that name.
  const isProjectScript = path.includes('/') && !/^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/.test(path);
  if (args.some((word) => INFORMATION_FLAGS.has(word.replace(/=.*/, '')))) return false;
  if (args.length === 1 && /^(?:-V|-h)$/.test(args[0] ?? '')) return false;
  if (!isProjectScript && (UTILITY_PROGRAMS.has(program) || program === 'git')) return false;
  if (args.length === 1 && args[0] === '-v' && SHORT_VERSION_PROGRAMS.has(program)) return false;
  if (isFormatter(words) && isRewritingCommand(words)) return false;
  // `gofmt -l` exits with 0 whatever it lists.
  if (program === 'gofmt' || (program === 'make' && args.includes('-n'))) return false;
  const subcommand = args.find((word) => !word.startsWith('-')) ?? args[0] ?? '';
  return !/^(?:version|help)$/.test(args[0] ?? '') && !UTILITY_SUBCOMMANDS.get(program)?.has(subcommand);
}
