import * as z from 'zod';
import { defineOperation, listFields, type OperationSchema } from '../../operations/index.ts';
import { toFlagName } from './parse.ts';

const COMMON_FLAGS = ['--root', '--input', '--json', '--help'];

/** Returns `[prefix, completions]` pairs for each command prefix, such as '', `memory ` and `memory list `. */
function listCompletions(commands: readonly OperationSchema[]): [string, string][] {
  const words = new Map<string, Set<string>>();
  const addCompletions = (prefix: string, next: readonly string[]) =>
    words.set(prefix, new Set([...(words.get(prefix) ?? []), ...next]));
  for (const command of commands) {
    const parts = command.name.split('.');
    for (const [index, part] of parts.entries()) addCompletions(parts.slice(0, index).join(' '), [part]);
    addCompletions(parts.join(' '), [
      ...listFields(command).map(({ name }) => `--${toFlagName(name)}`),
      ...COMMON_FLAGS,
    ]);
  }
  // Longest first, since a shell takes the first case that matches.
  return [...words]
    .sort(([a], [b]) => b.length - a.length)
    .map(([prefix, next]) => [prefix && `${prefix} `, [...next].join(' ')]);
}

const formatBashScript = (cases: [string, string][]) => `_ctxos() {
  local typed='' words='' at
  for ((at = 1; at < COMP_CWORD; at++)); do typed+="\${COMP_WORDS[at]} "; done
  case "$typed" in
${cases.map(([prefix, words]) => `    '${prefix}'${prefix && '*'}) words='${words}' ;;`).join('\n')}
  esac
  COMPREPLY=($(compgen -W "$words" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _ctxos ctxos`;

const formatFishScript = (cases: [string, string][]) => `function __ctxos_words
  switch (string join '' (commandline -opc)[2..]' ' '')
${cases.map(([prefix, words]) => `    case '${prefix}${prefix && '*'}'; string split -- ' ' '${words}'`).join('\n')}
  end
end
complete -c ctxos -a '(__ctxos_words)'`;

/** Creates the `completion` command. It takes `loadCommands` as a parameter because it is itself one of the commands. */
export const createCompletionOperation = (loadCommands: () => Promise<OperationSchema[]>) =>
  defineOperation({
    name: 'completion',
    summary: "Print a script that completes commands and options, to source from a shell's start-up file.",
    input: z.object({ shell: z.enum(['bash', 'zsh', 'fish']).describe('The shell to write it for') }),
    positional: ['shell'],
    examples: ['completion bash'],
    effect: 'read',
    audience: 'terminal',
    run: async () => listCompletions(await loadCommands()),
    format(cases, { shell }) {
      const prelude = shell === 'zsh' ? 'autoload -Uz compinit bashcompinit && compinit -i && bashcompinit\n' : '';
      return shell === 'fish' ? formatFishScript(cases) : prelude + formatBashScript(cases);
    },
  });
