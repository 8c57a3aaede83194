// Every test gets its own HOME and CTXOS_HOME, so that none can touch the user's editors or memory.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeEach } from 'vitest';

// Toolchains that tests run keep their own installs under the real home.
process.env.RUSTUP_HOME ??= join(homedir(), '.rustup');
process.env.npm_config_cache ??= join(homedir(), '.npm');
for (const name of Object.keys(process.env)) {
  if (/^(XDG_|CTXOS_(?!DEBUG)|CLAUDE_|CODEX_|GEMINI_|OPENCODE_|GIT_|WORKSPACE_FOLDER)/.test(name))
    delete process.env[name];
}

// Otherwise each test's new home would compile the bundle again, which triples the time of a command.
process.env.NODE_COMPILE_CACHE = join(import.meta.dirname, '../../node_modules/.cache/bytecode');

const tempRoot = realpathSync(mkdtempSync(join(tmpdir(), 'ctxos-test-')));
process.env.TEST_SCRATCH = tempRoot;

function createIsolatedHome() {
  const home = join(mkdtempSync(join(tempRoot, 'user-')), 'home');
  mkdirSync(home);
  Object.assign(process.env, { HOME: home, USERPROFILE: home, CTXOS_HOME: join(home, 'ctxos') });
}

createIsolatedHome();
beforeEach(createIsolatedHome);
// A shared server exits when its directory is deleted.
afterEach(() =>
  rmSync(join(process.env.CTXOS_HOME ?? tempRoot, 'servers'), { recursive: true, force: true, maxRetries: 5 }),
);
afterAll(() => rmSync(tempRoot, { recursive: true, force: true, maxRetries: 5 }));
