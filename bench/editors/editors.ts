// Starts the real editors headless, in a fresh home, against the mock model.
import { spawn } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { type ProcessOptions, type Program, runCommand } from '../support/program.ts';
import { createTempDirectory } from '../support/workspace.ts';

const EDITOR_PACKAGES = {
  'claude-code': '@anthropic-ai/claude-code',
  codex: '@openai/codex',
  copilot: '@github/copilot',
  gemini: '@google/gemini-cli',
  'opencode-1': 'opencode-ai',
  'opencode-2': '@opencode/cli',
};
export type BenchEditor = keyof typeof EDITOR_PACKAGES;
export const BENCH_EDITORS = Object.keys(EDITOR_PACKAGES) as BenchEditor[];
export const APPROVE_CODEX_TOOLS = ['-c', 'mcp_servers.ctxos.default_tools_approval_mode="approve"'];

export const listEditorVersions = (installDirectory: string) =>
  Object.values(EDITOR_PACKAGES).map(
    (name) =>
      `${name} ${JSON.parse(readFileSync(join(installDirectory, 'node_modules', name, 'package.json'), 'utf8')).version}`,
  );

export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** The editors' initial config files, which only point them at the mock model's `url`. */
const buildEditorSettings = (url: string) => ({
  '.claude/settings.json': '{}\n',
  '.copilot/config.json': '{}\n',
  '.codex/config.toml': `model_provider = "mock"\n\n# On loopback\n[model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n`,
  '.gemini/settings.json':
    '{\n  // A made-up key\n  "security": { "auth": { "selectedType": "gemini-api-key" } },\n  "privacy": { "usageStatisticsEnabled": false }\n}\n',
  '.config/opencode/opencode.json': JSON.stringify(
    {
      model: 'mock/m',
      provider: {
        mock: {
          npm: '@ai-sdk/openai-compatible',
          models: { m: {} },
          options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
        },
      },
    },
    null,
    2,
  ),
});

const buildEnvironment = (home: string, url: string) => ({
  PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
  HOME: home,
  CTXOS_HOME: join(home, 'ctxos'),
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: 'dummy',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
  COPILOT_MODEL: 'mock',
  COPILOT_OFFLINE: 'true',
  MOCK_KEY: 'dummy',
  GEMINI_API_KEY: 'dummy',
  GOOGLE_GEMINI_BASE_URL: url,
  GEMINI_CLI_TRUST_WORKSPACE: 'true',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  // OpenCode tries to fetch its plugin types before it loads a plugin.
  npm_config_offline: 'true',
  // This checks what reaches the model, which must not depend on the system load.
  CTXOS_PROMPT_TIMEOUT_MS: '20000',
});

export function createEditorDrivers(installDirectory: string, ctxos: Program, project: string, url: string) {
  const home = join(createTempDirectory('home'), 'A User');
  writeFiles(home, buildEditorSettings(url));
  const processOptions: ProcessOptions = { cwd: project, env: buildEnvironment(home, url) };
  // OpenCode's two generations share a config, but not a database.
  const opencode2Options = { cwd: project, env: { ...processOptions.env, XDG_DATA_HOME: join(home, 'data-2') } };
  const getModulePath = (path: string) => join(installDirectory, 'node_modules', path);
  const target = `${process.platform}-${process.arch}`;
  const codex = getModulePath('.bin/codex');
  const [opencode1, opencode2] = [`opencode-${target}/bin/opencode`, `@opencode/cli-${target}/bin/opencode`];
  // The approval flags replace the user's confirmation of each tool call. Each command ends where the prompt goes.
  const commands: Record<BenchEditor, Program> = {
    'claude-code': [
      getModulePath(`@anthropic-ai/claude-code-${target}/claude`),
      '--allowedTools',
      'mcp__ctxos,Read,Write,Bash,Agent,EnterWorktree',
      '-p',
    ],
    // Without `required`, Codex does not wait for a server that starts slowly under load.
    codex: [codex, 'exec', '-c', 'mcp_servers.ctxos.required=true'],
    copilot: [getModulePath(`@github/copilot-${target}/copilot`), '--allow-all-tools', '-p'],
    gemini: [getModulePath('.bin/gemini'), '-m', 'gemini-2.5-pro', '--approval-mode', 'yolo', '-p'],
    'opencode-1': [getModulePath(opencode1), 'run'],
    'opencode-2': [getModulePath(opencode2), 'run', '--standalone'],
  };
  return {
    home,
    ctxosHome: join(home, 'ctxos'),
    importInto: (ctxosHome: string, path: string) =>
      runCommand(ctxos, ['import', path], {
        cwd: project,
        env: { ...processOptions.env, CTXOS_HOME: ctxosHome },
        mayFail: true,
      }),
    runCtxos: async (...args: string[]) => (await runCommand(ctxos, args, processOptions)).stdout,

    /** Runs one turn. `args` follow the prompt. */
    async sendPrompt(editor: BenchEditor, prompt: string, ...args: string[]) {
      // OpenCode would add quotation marks to an argument that contains a space.
      const promptArgs = editor.startsWith('opencode') ? prompt.split(' ') : [prompt];
      await runCommand(
        commands[editor],
        [...promptArgs, ...args],
        editor === 'opencode-2' ? opencode2Options : processOptions,
      );
    },

    /** Queues a compaction, which OpenCode 2 runs before the session's next turn. */
    compactOpencode2Session: (id: string) =>
      runCommand(
        [getModulePath(opencode2)],
        ['api', '--standalone', 'POST', `/api/session/${id}/compact`, '-d', '{}'],
        opencode2Options,
      ),

    /** Approves all hooks, as the /hooks command does in Codex. */
    async approveCodexHooks() {
      const server = spawn(codex, ['app-server'], {
        ...processOptions,
        stdio: ['pipe', 'pipe', 'ignore'],
      });
      const sendMessage = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
      sendMessage({ id: 1, method: 'initialize', params: { clientInfo: { name: 'bench', version: '1' } } });
      for await (const line of createInterface(server.stdout)) {
        const { id, result } = JSON.parse(line);
        if (id === 1) {
          sendMessage({ method: 'initialized' });
          sendMessage({ id: 2, method: 'hooks/list', params: { cwds: [project] } });
        }
        if (id !== 2) continue;
        for (const { key, currentHash } of result.data[0].hooks) {
          appendFileSync(
            join(home, '.codex/config.toml'),
            `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
          );
        }
        server.stdin.end();
      }
    },

    /** `opencode run` exits when the turn ends, so post-turn events need the server that the TUI also uses. */
    async withOpencodeServer(
      callback: (post: (path: string, body: object) => Promise<{ id: string }>) => Promise<void>,
    ) {
      const server = spawn(getModulePath(opencode1), ['serve', '--hostname', '127.0.0.1', '--port', '0'], {
        ...processOptions,
        stdio: ['ignore', 'pipe', 'ignore'],
      });
      try {
        for await (const line of createInterface(server.stdout)) {
          const address = line.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0];
          if (!address) continue;
          const headers = { 'content-type': 'application/json' };
          return await callback(
            async (path, body) =>
              (await fetch(address + path, { method: 'POST', headers, body: JSON.stringify(body) })).json() as Promise<{
                id: string;
              }>,
          );
        }
      } finally {
        server.kill();
      }
    },
  };
}
