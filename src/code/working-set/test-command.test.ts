import { expect, test } from 'vitest';
import { suggestTestCommand } from './test-command.ts';

function suggest(testPath, files, passedCommands = []) {
  const projectFiles = {
    hasFile: (path) => path === testPath || path in files,
    readText: (path) => files[path],
    isInstalled: (program) => program !== 'poetry',
  };
  return suggestTestCommand(testPath, projectFiles, passedCommands);
}
const createManifest = (script, devDependencies) => JSON.stringify({ scripts: { test: script }, devDependencies });

test.each([
  ['a.test.js', { 'package.json': createManifest('TZ=UTC jest --ci') }, 'npm test -- a.test.js'],
  ['a.test.js', { 'package.json': createManifest('jest'), 'pnpm-lock.yaml': '' }, 'pnpm test a.test.js'],
  ['a.test.ts', { 'package.json': createManifest('tsc && vitest') }, 'npx vitest run a.test.ts'],
  ['a.test.js', { 'package.json': createManifest('npm run unit', { mocha: '11' }) }, 'npx mocha a.test.js'],
  ['a.test.js', { 'package.json': createManifest('grunt test') }, 'npm test'],
  ["(a)/it's.test.js", { 'package.json': createManifest('node --test test/*') }, "node --test '(a)/it'\\''s.test.js'"],
  ['pkg/a.test.js', { 'pkg/package.json': '{', 'package.json': createManifest('jest') }, 'npm test -- pkg/a.test.js'],
  ['tests/test_a.py', { 'pyproject.toml': '', 'uv.lock': '' }, 'uv run python -m pytest tests/test_a.py'],
  ['tests/test_a.py', { 'pyproject.toml': '', 'poetry.lock': '' }, 'python -m pytest tests/test_a.py'],
  [
    'a.test.js',
    { 'package.json': createManifest('npm run unit'), 'a.test.js': "require('node:test')" },
    'node --test a.test.js',
  ],
  ['tests/a/tests.py', { 'setup.py': '', 'tests/runtests.py': '' }, 'python runtests.py a.tests', 'tests'],
  ['shop/tests.py', { 'manage.py': '' }, 'python manage.py test shop.tests'],
  ['shop/tests.py', { 'manage.py': '', 'pytest.ini': '' }, 'python -m pytest shop/tests.py'],
  ['tools/a/a_test.go', { 'go.mod': '', 'tools/go.mod': '' }, 'go test ./a', 'tools'],
  ['core/tests/io.rs', { 'core/Cargo.toml': '' }, 'cargo test --test io', 'core'],
  ['src/walk.rs', { 'Cargo.toml': '' }, 'cargo test walk'],
  ['src/test/java/ATest.java', { 'pom.xml': '', mvnw: '' }, './mvnw test -Dtest=ATest'],
  ['app/src/test/ATest.kt', { 'app/build.gradle.kts': '', gradlew: '' }, './gradlew -p app test --tests ATest'],
  ['spec/a_spec.rb', { Gemfile: '' }, 'bundle exec rspec spec/a_spec.rb'],
  ['tests/ATest.php', { 'composer.json': '{}' }, 'vendor/bin/phpunit tests/ATest.php'],
  ['tests/a.c', { Makefile: 'all:\ncheck: all\n' }, 'make check'],
])('%s with %j', (testPath, files, command, cwd = '') => {
  expect(suggest(testPath, files)).toEqual({ command, cwd, source: 'manifest' });
});

test.each([
  ['a.test.js', {}],
  ['a.test.js', { 'package.json': createManifest('echo "Error: no test specified" && exit 1') }],
  ['tests/a.c', { Makefile: 'all:\n' }],
])('%s with %j has no command', (testPath, files) => {
  expect(suggest(testPath, files)).toBeUndefined();
});

const PYTHON_FILES = { 'setup.py': '', 'tests/test_old.py': '', 'lib/tests/test_lib.py': '' };

test('a passed command keeps its environment and flags, and loses its test selector', () => {
  const passedCommand = { command: 'PYTHONPATH=src .venv/bin/pytest -q tests/test_old.py::test_one', cwd: '' };
  expect(suggest('tests/test_new.py', PYTHON_FILES, [passedCommand])).toEqual({
    command: 'PYTHONPATH=src .venv/bin/pytest -q tests/test_new.py',
    cwd: '',
    source: 'receipt',
  });
});

test.each([
  ['rm tests/test_old.py', ''],
  ['ruff check tests/test_old.py', ''],
  ['git clean -f && pytest tests/test_old.py', ''],
  ['pytest tests/test_old.py -k one', ''],
  ['TOKEN=[REDACTED] pytest tests/test_old.py', ''],
  ['pytest tests/test_lib.py', 'lib'],
])('the passed command "%s" is not reused', (command, cwd) => {
  expect(suggest('tests/test_new.py', PYTHON_FILES, [{ command, cwd }])).toMatchObject({ source: 'manifest' });
});
