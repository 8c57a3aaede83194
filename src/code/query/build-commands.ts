// Derives the commands that build and test a project from its build files. They are only shown, never run.
import { ignoreErrors } from '../../platform/index.ts';
import { truncateText } from '../../text/index.ts';

type FileReader = (name: string) => string | undefined;

const TASK_NAME = /^(all|setup|install|build|compile|dev|start|serve|run|tests?|unit|check|typecheck|lint|fmt|format)$/;

function listScriptCommands(manifest: string, program: string): string[] {
  const scripts = Object.entries(Object(ignoreErrors(() => JSON.parse(manifest).scripts)));
  return scripts
    .filter(([name]) => TASK_NAME.test(name))
    .map(([name, script]) => `${program} ${name} (${truncateText(String(script), 70)})`);
}

const listTaskCommands = (program: string) => (text: string) => {
  const names = Array.from(text.matchAll(/^ {0,2}([a-z]+)( [^:=\n]*)?:(?!=)/gm), ([, name = '']) => name);
  return [...new Set(names)].filter((name) => TASK_NAME.test(name)).map((name) => `${program} ${name}`);
};

function listNodeCommands(manifest: string, readFile: FileReader): string[] {
  const lockFiles = { pnpm: 'pnpm-lock.yaml', yarn: 'yarn.lock', bun: 'bun.lock' };
  const manager = Object.entries(lockFiles).find(([, name]) => readFile(name) !== undefined)?.[0] ?? 'npm';
  return [`${manager} install`, ...listScriptCommands(manifest, `${manager} run`)];
}

function listPythonCommands(manifest: string, readFile: FileReader): string[] {
  const manager = ['uv', 'poetry'].find((name) => readFile(`${name}.lock`) !== undefined);
  const configuration = manifest + ['setup.cfg', 'tox.ini'].map(readFile).join();
  const usesPytest = configuration.includes('pytest') || readFile('pytest.ini') !== undefined;
  const hasTestScript = readFile('tests/runtests.py') !== undefined;
  const fallbackCommand = hasTestScript ? 'python tests/runtests.py' : 'python -m unittest';
  return [
    manager ? `${manager} ${manager === 'uv' ? 'sync' : 'install'}` : 'pip install -e .',
    (manager ? `${manager} run ` : '') + (usesPytest ? 'python -m pytest' : fallbackCommand),
  ];
}

const listWrappedCommands =
  (wrapper: string, program: string, tasks: readonly string[]) => (_: string, readFile: FileReader) =>
    tasks.map((task) => `${readFile(wrapper) === undefined ? program : `./${wrapper}`} ${task}`);
const listGradleCommands = listWrappedCommands('gradlew', 'gradle', ['build', 'test']);

const COMMANDS_BY_FILE: Readonly<Record<string, (text: string, readFile: FileReader) => string[]>> = {
  'package.json': listNodeCommands,
  'pyproject.toml': listPythonCommands,
  'setup.py': (text, readFile) => (readFile('pyproject.toml') === undefined ? listPythonCommands(text, readFile) : []),
  'go.mod': () => ['go build ./...', 'go test ./...'],
  'Cargo.toml': (text) =>
    ['build', 'test'].map((task) => `cargo ${task}${/^\[workspace\]/m.test(text) ? ' --workspace' : ''}`),
  'pom.xml': listWrappedCommands('mvnw', 'mvn', ['package', 'test']),
  'build.gradle': listGradleCommands,
  'build.gradle.kts': listGradleCommands,
  'build.sbt': () => ['sbt compile', 'sbt test'],
  'CMakeLists.txt': () => ['cmake -B build', 'cmake --build build', 'ctest --test-dir build'],
  'configure.ac': () => ['autoreconf -i', './configure', 'make', 'make check'],
  'meson.build': () => ['meson setup build', 'meson test -C build'],
  'Package.swift': () => ['swift build', 'swift test'],
  'composer.json': (text) => [
    'composer install',
    ...listScriptCommands(text, 'composer run'),
    ...(text.includes('"phpunit/phpunit"') ? ['vendor/bin/phpunit'] : []),
  ],
  Gemfile: (_, readFile) => [
    'bundle install',
    `bundle exec ${readFile('.rspec') === undefined ? 'rake test' : 'rspec'}`,
  ],
  'mix.exs': () => ['mix compile', 'mix test'],
  'pubspec.yaml': () => ['dart pub get', 'dart test'],
  Makefile: listTaskCommands('make'),
  justfile: listTaskCommands('just'),
  'Taskfile.yml': listTaskCommands('task'),
};

/** Maps each build file among `fileNames`, the entries of one directory, to its commands. */
export function listBuildCommands(fileNames: readonly string[], readFile: FileReader): [string, string[]][] {
  const listCommands = (name: string) => {
    if (/\.(slnx?|csproj)$/.test(name)) return [`dotnet build ${name}`, `dotnet test ${name}`];
    return Object.hasOwn(COMMANDS_BY_FILE, name)
      ? (COMMANDS_BY_FILE[name]?.(readFile(name) ?? '', readFile) ?? [])
      : [];
  };
  return fileNames
    .map((name): [string, string[]] => [name, listCommands(name)])
    .filter(([, commands]) => commands.length > 0);
}
