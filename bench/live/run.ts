// One agent's run of one task: its checkout, its tools and its transcript.
import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Program } from '../support/program.ts';
import { createIsolatedEnvironment, createTempDirectory } from '../support/workspace.ts';
import { createCheckout, getRepositoryEnvironment, type Repository, runUpstreamTests, type Task } from './tasks.ts';
import type { Arm, Transcript } from './transcript.ts';

const COMMAND_TIMEOUT_MS = 300_000;
/** The size at which editors commonly truncate the output of a shell command. */
const MAX_OUTPUT_LENGTH = 30_000;

/** ctxos's general advice on working, without its tools. */
const ADVICE =
  'Each turn is expensive, so batch: search and read everything you may need in one turn, then make all the edits and run the tests in the next. Do not re-read what you were already shown.';

const TOOL_SYNTAX = `Besides the shell, you have the MCP tools below. In a step, a line that starts with @ and a tool name begins a call, and its
arguments follow as one JSON object. A line \`@shell\` returns to shell commands. A step may hold several calls, which run in order.`;

export class LiveRun {
  readonly transcript: Transcript;
  private readonly directory = createTempDirectory('repository');
  private readonly env: Record<string, string>;
  private client: Client | undefined;
  private toolNames: string[] = [];
  private readonly task: Task;
  private readonly repository: Repository;

  constructor(task: Task, repository: Repository, arm: Arm) {
    this.task = task;
    this.repository = repository;
    this.env = createIsolatedEnvironment(getRepositoryEnvironment(repository, this.directory));
    this.transcript = { taskId: task.id, arm, opening: '', steps: [] };
  }

  private runProcess([command, ...args]: Program, stdin = ''): Promise<string> {
    const options = { cwd: this.directory, env: this.env, timeout: COMMAND_TIMEOUT_MS, maxBuffer: 2 ** 28 };
    return new Promise((resolve) => {
      const child = execFile(command, args, options, (error, stdout) =>
        resolve(stdout.slice(0, MAX_OUTPUT_LENGTH) + (error ? `\n[exit ${error.code}]` : '')),
      );
      child.stdin?.on('error', () => {}).end(stdin);
    });
  }

  /** Calls a hook as Claude Code does, and returns the context that it adds. */
  private async runHook(ctxos: Program, event: string): Promise<string> {
    const input = { session_id: dirname(this.env.CTXOS_HOME ?? ''), cwd: this.directory, prompt: this.task.prompt };
    const output = await this.runProcess([...ctxos, 'hook', event, '--host', 'claude-code'], JSON.stringify(input));
    return JSON.parse(output || '{}').hookSpecificOutput?.additionalContext ?? '';
  }

  /** Starts the MCP server, and returns its instructions, its tool list and the hooks' text. */
  private async connectCtxos(ctxos: Program): Promise<string[]> {
    const [command, ...args] = ctxos;
    this.client = new Client({ name: 'claude-code', version: '1' });
    await this.client.connect(
      new StdioClientTransport({ command, args: [...args, 'mcp'], cwd: this.directory, env: this.env }),
    );
    const { tools } = await this.client.listTools();
    this.toolNames = tools.map(({ name }) => name);
    // A user's project has been indexed by earlier chats.
    await this.runProcess([...ctxos, 'index']);
    const hookTexts = [await this.runHook(ctxos, 'session-start'), await this.runHook(ctxos, 'prompt')];
    const toolLines = tools.map(({ name, description, inputSchema }) =>
      JSON.stringify({ name, description, inputSchema }),
    );
    return [TOOL_SYNTAX, this.client.getInstructions() ?? '', toolLines.join('\n'), ...hookTexts];
  }

  /** Creates the checkout and returns the opening text. */
  async start(ctxos: Program): Promise<string> {
    const { arm } = this.transcript;
    createCheckout(this.repository, this.task.commit, this.directory);
    const additions = arm === 'ctxos' ? await this.connectCtxos(ctxos) : arm === 'advice' ? [ADVICE] : [];
    const setting = `You are in a checkout of ${this.task.repository}. Its dependencies are installed.`;
    this.transcript.opening = [setting, ...additions, `The user says:\n${this.task.prompt}`]
      .filter(Boolean)
      .join('\n\n');
    return this.transcript.opening;
  }

  private async callTool(name: string, argumentsJson: string): Promise<string> {
    try {
      const parameters = { name, arguments: JSON.parse(argumentsJson.trim() || '{}') };
      const result = await this.client?.callTool(parameters, { timeout: COMMAND_TIMEOUT_MS });
      return result?.content.map((block) => (block.type === 'text' ? block.text : '')).join('') ?? '';
    } catch (error) {
      return `${name}: ${error}`;
    }
  }

  /** Runs one turn: shell commands and, in the ctxos arm, tool calls. */
  async runStep(input: string): Promise<string> {
    const sections = `@shell\n${input}`
      .split(new RegExp(`^@(${['shell', ...this.toolNames].join('|')})\\b`, 'm'))
      .slice(1);
    const [outputs, tools]: [string[], string[]] = [[], []];
    for (let index = 0; index < sections.length; index += 2) {
      const [name = '', body = ''] = sections.slice(index, index + 2);
      if (name === 'shell' && !body.trim()) continue;
      tools.push(name);
      outputs.push(
        await (name === 'shell'
          ? this.runProcess(['bash', '--norc', '-c', `exec 2>&1\n${body}`])
          : this.callTool(name, body)),
      );
    }
    const output = outputs.join('\n\n');
    this.transcript.steps.push({ input, output, tools });
    return output;
  }

  /** Records the agent's final message and grades the run. */
  async finish(answer: string): Promise<void> {
    const { task } = this;
    await this.client?.close();
    this.transcript.answer = answer;
    this.transcript.isSolved =
      task.kind === 'fix'
        ? await runUpstreamTests(this.repository, task, this.directory)
        : task.expected.every((pattern) => new RegExp(pattern, 'i').test(answer));
  }
}
