import { expect, test } from 'vitest';
import { analyzeCommand } from './command-analysis.ts';

const describeChecks = (command) =>
  analyzeCommand(command).checks.map(({ words, statusFlow }) => `${words.join(' ')}: ${statusFlow}`);

test.each([
  'git status',
  'git -C api log -10 --oneline | head -3',
  'cd api && LC_ALL=C grep -rn "npm test; pytest" . 2>&1 | sort',
  '(ls; cat a) > out || true',
  'timeout 5 env A=1 /bin/ls',
  'bash -lc "git diff | wc -l"',
  'for f in $(git ls-files); do wc -l "$f"; done',
  'find . -name "*.py" -exec grep -l x {} +',
  'git ls-files | xargs -n 1 cat',
  'cat <<EOF\nnpm test\nEOF',
  'echo ok # npm test',
  '[[ -e a ]] && exit 0',
  'command -v pytest',
  'node --version',
  'python3 -m pytest --collect-only',
  'npm ci && python3.15 -m pip install -e .',
  'gofmt -w .',
])('%j has no check', (command) => expect(describeChecks(command)).toEqual([]));

test.each([
  ['./test', './test: propagated'],
  ['pytest -k version', 'pytest -k version: propagated'],
  ['. .venv/bin/activate; CI=1 time timeout -k 1 60 uv run --with x pytest 2>&1 | tail', 'pytest: propagated'],
  ['pytest $(git diff --name-only) && echo ok', 'pytest $(git diff --name-only): propagated'],
  ['pytest || exit 1', 'pytest: propagated'],
  ['pytest & wait $!', 'pytest: propagated'],
  ["sh -ec 'pytest; echo done'", 'pytest: propagated'],
  ['bash -o pipefail -c "pytest | tail"', 'pytest: propagated'],
  ['pytest || true', 'pytest: traced'],
  ['(pytest)\necho $?', 'pytest: traced'],
  ['git status || pytest', 'pytest: traced'],
  ['output=$(pytest); echo "$output"', 'pytest: traced'],
  ['echo "$(pytest)"', 'pytest: discarded'],
  ['bash -c "pytest | tail"', 'pytest: discarded'],
  ["sh -c 'pytest; true'", 'pytest: discarded'],
  ['set +o pipefail; pytest | tail', 'pytest: discarded'],
  ['! pytest', 'pytest: discarded'],
  ['if pytest; then echo ok; fi', 'pytest: discarded'],
  ["trap 'exit 0' EXIT; pytest", 'pytest: discarded'],
  ['nohup pytest > log & wait', 'pytest: background'],
  ['(cd api && pytest &) ; sleep 1', 'pytest: background'],
])('%j has the check %j', (command, expected) => expect(describeChecks(command)).toEqual([expected]));

test('cd applies to later commands, except after its subshell', () => {
  const { checks } = analyzeCommand('(cd api && a) && b && cd web && cd src && c');
  expect(checks.map(({ directory }) => directory)).toEqual(['api', '.', 'web/src']);
});

test.each([
  ['gofmt -w . && false', true],
  ['npm run lint:fix && npm test', true],
  ['npx eslint --fix .', true],
  ["sed -i 's/a/b/' x", true],
  ['black --check . && pytest', false],
  ['grep -i fix log', false],
])('%j rewrites source: %s', (command, expected) => expect(analyzeCommand(command).rewritesSource).toBe(expected));
