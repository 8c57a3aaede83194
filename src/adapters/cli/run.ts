import { resolve } from 'node:path';
import { executeOperation } from '../../operations/index.ts';
import { CtxosError, VERSION } from '../../platform/index.ts';
import { createContext } from '../../services.ts';
import { findClosestName } from '../../text/index.ts';
import { dispatchOperation } from '../shared-server/dispatch.ts';
import { useSharedIndex } from '../shared-server/remote-index.ts';
import { type CommandOutput, formatCommandError, formatCommandResult } from './command-output.ts';
import { loadAllCommands, loadCommands } from './commands.ts';
import { formatCommandHelp, formatCommandList, formatOverview } from './help.ts';
import { parseCommandLine } from './parse.ts';
import { createTerminalOptions, printText } from './terminal.ts';

const isHelpFlag = (word: string | undefined) => word === '--help' || word === '-h';

async function runCommand([first, ...rest]: string[]): Promise<CommandOutput & { keepsRunning?: boolean }> {
  if (first === '--version' || first === '-v') return { stdout: VERSION, status: 0 };
  if (first === 'help' && rest.length > 0) return runCommand([...rest, '--help']);
  if (first === undefined || first === 'help' || isHelpFlag(first))
    return { stdout: formatOverview(await loadAllCommands()), status: 0 };

  const [noun = '', ...words] = [...first.split('.'), ...rest];
  const commands = await loadCommands(noun);
  const withVerb = commands.find(({ name }) => name === `${noun}.${words[0]}`);
  const command = withVerb ?? commands.find(({ name }) => name === noun);
  if (!command) {
    if (isHelpFlag(words[0])) return { stdout: formatCommandList(commands), status: 0 };
    const suggestion =
      words[0] &&
      findClosestName(
        `${noun}.${words[0]}`,
        commands.map(({ name }) => name),
      );
    const hint = suggestion
      ? `Did you mean ${suggestion.replace('.', ' ')}?`
      : `Use one of:\n${formatCommandList(commands)}`;
    throw new CtxosError('unknown_action', `There is no command ${[noun, ...words.slice(0, 1)].join(' ')}. ${hint}`);
  }

  const { rawArguments, root, json, help } = parseCommandLine(command, withVerb ? words.slice(1) : words);
  if (help)
    return {
      stdout: formatCommandHelp(command, withVerb ? [] : commands.filter((other) => other !== command)),
      status: 0,
    };
  const context = createContext(createTerminalOptions(process.cwd()), root);
  // A server command with --root uses that directory as its working directory.
  const cwd = command.audience === 'terminal' ? resolve(root ?? '.') : context.cwd;
  useSharedIndex(command.name === 'mcp' || command.keepsRunning === true);
  const result = await dispatchOperation({ name: command.name, rawArguments, root }, context, () =>
    executeOperation(command, rawArguments, { ...context, cwd }),
  );
  return { ...formatCommandResult(result, json), keepsRunning: command.keepsRunning };
}

/** Runs the command in `args`. Returns the exit status: 0 success, 1 error or failed check, 2 usage error. */
export async function runCommandLine(args: string[]): Promise<number> {
  const output = await runCommand(args).catch((error) => ({ ...formatCommandError(error, args), keepsRunning: false }));
  await printText(process.stdout, output.stdout);
  if (output.stderr) await printText(process.stderr, output.stderr);
  if (output.keepsRunning) await new Promise(() => {});
  return output.status;
}
