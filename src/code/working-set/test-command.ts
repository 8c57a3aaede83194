// Derives the command that runs one test file. The command is only suggested: ctxos never runs it unasked.
import { posix } from 'node:path';
import { containsMask } from '../../text/index.ts';
import { joinRelativePath, listAncestorDirectories } from '../references/modules/layout.ts';

export interface TestCommand {
  readonly command: string;
  /** Relative to the base; empty for the base itself. */
  readonly cwd: string;
}

export interface SuggestedTestCommand extends TestCommand {
  /** `receipt`: this command, or the same one with another test file, has passed in this base. */
  readonly source: 'manifest' | 'receipt';
}

interface ProjectFiles {
  hasFile(path: string): boolean;
  readText(path: string): string | undefined;
  isInstalled(program: string): boolean;
}

/** A test file and the closest ancestor directory that has a manifest. */
interface TestLocation {
  readonly directory: string;
  /** The test's path, relative to `directory`. */
  readonly path: string;
  readonly stem: string;
  /** Reads the file `name` in `directory`. Returns '' if there is none. */
  readSibling(name: string): string;
  /** Finds the closest ancestor directory of the test that has a file with one of `names`. */
  findAncestor(...names: string[]): string | undefined;
  /** Returns the first key of `lockFiles`, a command prefix, whose lock file exists and whose program is installed. */
  findPackageManager(lockFiles: Record<string, string>): string | undefined;
  readTestSource(): string;
}

interface TestRunner {
  readonly testPath: RegExp;
  readonly manifests: readonly string[];
  createCommand(location: TestLocation): string | TestCommand | undefined;
}

const quoteArgument = (text: string) =>
  /^[\p{L}\p{N}_@+=:,./-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

function readTestScript(manifest: string): string {
  try {
    const script: unknown = JSON.parse(manifest).scripts?.test;
    return typeof script === 'string' && !script.includes('no test specified') ? script : '';
  } catch {
    return '';
  }
}

function createJavascriptCommand({
  path,
  readSibling,
  findPackageManager,
  readTestSource,
}: TestLocation): string | undefined {
  const manifest = readSibling('package.json');
  const [script, argument] = [readTestScript(manifest), quoteArgument(path)];
  const lockFiles = { pnpm: 'pnpm-lock.yaml', yarn: 'yarn.lock', 'bun run': 'bun.lock' };
  const manager = findPackageManager(lockFiles) ?? 'npm';
  // A script that is one call of a runner, with flags only, keeps its flags and environment.
  if (/^((cross-env|\w+=\S+) )*(jest|vitest (run|--run)|ava|node --test)( --(?!watch|coverage)[\w=-]+)*$/.test(script))
    return `${manager} test ${manager === 'npm' ? '-- ' : ''}${argument}`;
  const runners = { vitest: 'npx vitest run', jest: 'npx jest', mocha: 'npx mocha', ava: 'npx ava' };
  const findRunner = (isUsed: (name: string) => boolean) => Object.entries(runners).find(([name]) => isUsed(name))?.[1];
  const runner =
    findRunner((name) => script.split(/\s+/).includes(name)) ??
    /\b(node --test|bun test|deno test)\b/.exec(script)?.[0] ??
    (/['"]node:test['"]/.test(readTestSource()) ? 'node --test' : undefined) ??
    findRunner((name) => manifest.includes(`"${name}":`));
  if (runner) return `${runner} ${argument}`;
  return script ? `${manager} test` : undefined;
}

function createPythonCommand({
  path,
  directory,
  readSibling,
  findAncestor,
  findPackageManager,
}: TestLocation): string | TestCommand {
  const lockFiles = { 'uv run ': 'uv.lock', 'poetry run ': 'poetry.lock' };
  const prefix = findPackageManager(lockFiles) ?? '';
  const usesPytest =
    findAncestor('conftest.py', 'pytest.ini') !== undefined ||
    ['pyproject.toml', 'setup.cfg', 'tox.ini', 'setup.py'].some((name) => readSibling(name).includes('pytest'));
  for (const [script, subcommand] of usesPytest ? [] : Object.entries({ 'runtests.py': '', 'manage.py': ' test' })) {
    const cwd = findAncestor(script);
    if (cwd === undefined) continue;
    const moduleName = posix.relative(cwd, joinRelativePath(directory, path)).replace(/\.py$/, '').replaceAll('/', '.');
    return { command: `${prefix}python ${script}${subcommand} ${quoteArgument(moduleName)}`, cwd };
  }
  return `${prefix}python -m pytest ${quoteArgument(path)}`;
}

function createCargoCommand({ path, stem }: TestLocation): string {
  const target = /^tests\/([^/]+?)(\.rs|\/main\.rs)$/.exec(path)?.[1];
  if (target) return `cargo test --test ${quoteArgument(target)}`;
  return /^(lib|main|mod)$/.test(stem) || !path.startsWith('src/') ? 'cargo test' : `cargo test ${quoteArgument(stem)}`;
}

function createMavenCommand({ stem, directory, findAncestor }: TestLocation): string {
  return `${findAncestor('mvnw') === directory ? './mvnw' : 'mvn'} test -Dtest=${quoteArgument(stem)}`;
}

function createGradleCommand({ stem, directory, findAncestor }: TestLocation): TestCommand {
  const wrapperDirectory = findAncestor('gradlew');
  const cwd = wrapperDirectory ?? directory;
  const project = cwd === directory ? '' : ` -p ${quoteArgument(posix.relative(cwd, directory))}`;
  const program = wrapperDirectory === undefined ? 'gradle' : './gradlew';
  return { command: `${program}${project} test --tests ${quoteArgument(stem)}`, cwd };
}

const appendPath = (command: string) => (location: TestLocation) => `${command} ${quoteArgument(location.path)}`;
const JVM_PATH = /\.(java|kt|scala|groovy)$/;

const TEST_RUNNERS: readonly TestRunner[] = [
  { testPath: /\.[cm]?[jt]sx?$/, manifests: ['package.json'], createCommand: createJavascriptCommand },
  {
    testPath: /\.py$/,
    manifests: ['pyproject.toml', 'setup.cfg', 'tox.ini', 'pytest.ini', 'setup.py', 'manage.py', 'requirements.txt'],
    createCommand: createPythonCommand,
  },
  {
    testPath: /\.go$/,
    manifests: ['go.mod'],
    createCommand: ({ path }) => `go test ${quoteArgument(path.includes('/') ? `./${posix.dirname(path)}` : '.')}`,
  },
  { testPath: /\.rs$/, manifests: ['Cargo.toml'], createCommand: createCargoCommand },
  { testPath: JVM_PATH, manifests: ['pom.xml'], createCommand: createMavenCommand },
  { testPath: JVM_PATH, manifests: ['build.gradle', 'build.gradle.kts'], createCommand: createGradleCommand },
  { testPath: /_spec\.rb$/, manifests: ['Gemfile'], createCommand: appendPath('bundle exec rspec') },
  { testPath: /\.rb$/, manifests: ['Gemfile'], createCommand: appendPath('bundle exec ruby -Itest') },
  {
    testPath: /\.php$/,
    manifests: ['composer.json'],
    createCommand: ({ path, readSibling }) =>
      `vendor/bin/${readSibling('composer.json').includes('"pestphp/pest"') ? 'pest' : 'phpunit'} ${quoteArgument(path)}`,
  },
  {
    testPath: /\.swift$/,
    manifests: ['Package.swift'],
    createCommand: ({ stem }) => `swift test --filter ${quoteArgument(stem)}`,
  },
  { testPath: /\.exs$/, manifests: ['mix.exs'], createCommand: appendPath('mix test') },
  {
    testPath: /./,
    manifests: ['Makefile'],
    createCommand: ({ readSibling }) => /^(test|check):/m.exec(readSibling('Makefile'))?.[1]?.replace(/^/, 'make '),
  },
  {
    testPath: /\.(c|cc|cpp|cxx)$/,
    manifests: ['CMakeLists.txt'],
    createCommand: ({ readSibling }) =>
      /^\s*project\s*\(/im.test(readSibling('CMakeLists.txt')) &&
      /enable_testing|CTest/i.test(readSibling('CMakeLists.txt'))
        ? 'cmake -B build && cmake --build build && ctest --test-dir build'
        : undefined,
  },
];

function deriveFromManifests(testPath: string, files: ProjectFiles): TestCommand | undefined {
  const ancestors = listAncestorDirectories(testPath);
  const hasAny = (directory: string, names: readonly string[]) =>
    names.some((name) => files.hasFile(joinRelativePath(directory, name)));
  for (const { manifests, createCommand } of TEST_RUNNERS.filter((runner) => runner.testPath.test(testPath)))
    for (const directory of ancestors.filter((ancestor) => hasAny(ancestor, manifests))) {
      const command = createCommand({
        directory,
        path: posix.relative(directory, testPath),
        stem: posix.parse(testPath).name,
        readSibling: (name) => files.readText(joinRelativePath(directory, name)) ?? '',
        readTestSource: () => files.readText(testPath) ?? '',
        findPackageManager: (lockFiles) =>
          Object.entries(lockFiles).find(
            ([prefix, name]) =>
              ancestors.some((ancestor) => hasAny(ancestor, [name])) && files.isInstalled(prefix.split(' ')[0] ?? ''),
          )?.[0],
        findAncestor: (...names) => ancestors.find((ancestor) => hasAny(ancestor, names)),
      });
      if (command) return typeof command === 'string' ? { command, cwd: directory } : command;
    }
  return undefined;
}

const TEST_RUNNER_WORD =
  /(^|[\s/])(--)?(pytest|unittest|vitest|jest|mocha|ava|rspec|phpunit|pest|test|runtests\.py)(\s|$)/;
/** Several commands, a redirection, or an option that selects tests by name. */
const UNREUSABLE_SYNTAX = /[\n;|&<>`$]|\s(-[ktg]|--?(run|grep|filter|test-?name-?pattern|update\w*|u))\b/i;

/** Reuses a passed command that ran one test file of the same type, with `testPath` in its place. */
function adaptPassedCommand(testPath: string, { command, cwd }: TestCommand, files: ProjectFiles) {
  const relativePath = posix.relative(cwd, testPath);
  if (relativePath.startsWith('../') || containsMask(command)) return undefined;
  if (UNREUSABLE_SYNTAX.test(command) || !TEST_RUNNER_WORD.test(command)) return undefined;
  const words = command.trim().split(/ +/);
  const pathWords = words.filter((word) => {
    const path = joinRelativePath(cwd, word.replace(/::.*/, ''));
    return posix.extname(path) === posix.extname(testPath) && /test|spec/i.test(path) && files.hasFile(path);
  });
  if (pathWords.length !== 1 || pathWords[0]?.endsWith('runtests.py')) return undefined;
  return { command: words.map((word) => (word === pathWords[0] ? quoteArgument(relativePath) : word)).join(' '), cwd };
}

/** Returns the command that runs `testPath`, from `passedCommands` (newest first) or else the project's manifests. */
export function suggestTestCommand(
  testPath: string,
  files: ProjectFiles,
  passedCommands: readonly TestCommand[],
): SuggestedTestCommand | undefined {
  for (const passedCommand of passedCommands) {
    const adapted = adaptPassedCommand(testPath, passedCommand, files);
    if (adapted) return { ...adapted, source: 'receipt' };
  }
  const derived = deriveFromManifests(testPath, files);
  if (!derived) return undefined;
  const hasPassed = passedCommands.some(({ command, cwd }) => command === derived.command && cwd === derived.cwd);
  return { ...derived, source: hasPassed ? 'receipt' : 'manifest' };
}
