import { spawnSync } from 'node:child_process';
import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loadAllCommands } from '../src/adapters/cli/commands.ts';
import { formatCommandHelp, formatCommandName } from '../src/adapters/cli/help.ts';
import { CLI_PATH, createProject, createTempDirectory } from './support/project.ts';

const PAGES = globSync(['*.md', 'docs/**/*.md']).map((path) => [path, readFileSync(path, 'utf8')]);
const extractShellScript = (text) => [...text.matchAll(/^```sh\n(.*?)^```/gms)].map(([, script]) => script).join('');

const SHOP_FILES = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
  'src/cart.js': 'export function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n',
  'src/cart.test.js': `import assert from 'node:assert';\nimport test from 'node:test';\nimport { total } from './cart.js';
test('counts quantities', () => assert.equal(total([{ price: 5, quantity: 2 }]), 10));\n`,
};

test.each(PAGES.filter(([path, text]) => dirname(path) === 'docs' && extractShellScript(text)))(
  'the examples of %s run',
  (_, text) => {
    const [bin, { root }] = [
      createTempDirectory(),
      createProject(SHOP_FILES, { root: join(createTempDirectory(), 'shop') }),
    ];
    writeFileSync(join(bin, 'ctxos'), `#!/bin/sh\nexec "${process.execPath}" "${CLI_PATH}" "$@"\n`, { mode: 0o755 });
    const env = { ...process.env, PATH: bin + delimiter + process.env.PATH };
    const { status, stdout, stderr } = spawnSync('bash', ['-exc', extractShellScript(text)], {
      cwd: root,
      env,
      encoding: 'utf8',
    });
    expect(status, stdout + stderr).toBe(0);
  },
);

test('every command and option that a page names exists', async () => {
  const commands = await loadAllCommands();
  const unknown = PAGES.flatMap(([, text]) => [...text.matchAll(/(?:^|`)ctxos ([a-z][^`#&\n]*)/gm)])
    .filter(
      ({ 0: matchText, index, input }) => matchText[0] === '`' || input.slice(0, index).split('```').length % 2 === 0,
    )
    .map(([, line]) => line.trim().replace(/ -- .*/, ''))
    .filter((line) => {
      const matchingCommands = commands.filter(
        (candidate) =>
          `${line} `.startsWith(`${formatCommandName(candidate)} `) || candidate.name.startsWith(`${line}.`),
      );
      const help = matchingCommands.map((command) => formatCommandHelp(command, [])).join();
      return !help || line.match(/(?<= )--[a-z-]+/g)?.some((flag) => !help.includes(flag));
    });
  expect(unknown).toEqual([]);
});

test('every link between pages resolves', () => {
  const links = PAGES.flatMap(([path, text]) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]+)#?([^)]*)\)/g)].map(([, target, anchor]) => [
      join(dirname(path), target),
      anchor,
    ]),
  );
  const hasHeading = (path, anchor) => new RegExp(`^#+ ${anchor.replaceAll('-', ' ')}$`, 'im').test(readFileSync(path));
  expect(links.length).toBeGreaterThan(20);
  expect(links.filter(([path, anchor]) => !existsSync(path) || (anchor && !hasHeading(path, anchor)))).toEqual([]);
});
