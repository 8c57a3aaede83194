// Finds the checks in a shell command, and determines from its syntax whether each one's failure reaches the exit status.
import { posix } from 'node:path';
import { type Command, type PipelineNode, parse, type Statement, type Word } from 'unbash';
import { getProgramName, isCheckCommand, isRewritingCommand, unwrapCommand } from './programs.ts';

/**
 * What happens to the exit status of a check. `propagated`: a failure fails the whole command. `traced`: the shell may
 * discard it or skip the check, as in `a; b` or `a || b`, but a status trace shows it. `discarded`: nothing shows it. `background`: nothing
 * waits for the check.
 */
type StatusFlow = 'propagated' | 'traced' | 'discarded' | 'background';

export interface CheckCommand {
  /** The program and its arguments, without variable assignments, wrappers and redirections. */
  readonly words: readonly string[];
  /** The directory that the preceding `cd` commands selected: absolute, or relative to the command's own. */
  readonly directory: string;
  readonly statusFlow: StatusFlow;
  /** The program that precedes this check's exit status in a status trace: the last of its pipeline. Empty if any may. */
  readonly tracedProgram: string;
}

export interface CommandAnalysis {
  /** Empty if the command only reads, prints or arranges files. */
  readonly checks: readonly CheckCommand[];
  /** True if the command runs a formatter or another program that is meant to rewrite source files. */
  readonly rewritesSource: boolean;
}

/** The state of one shell process. A subshell gets a copy. */
interface ShellState {
  directory: string;
  hasPipefail: boolean;
  hasErrexit: boolean;
  /** The best status flow of later commands: `exit 0` can skip them, and a trap can replace their status. */
  laterFlow: StatusFlow;
  /** False in a nested shell, which does not inherit the status trace. */
  readonly isTraced: boolean;
}

interface Position {
  readonly shell: ShellState;
  readonly statusFlow: StatusFlow;
  readonly tracedProgram?: string | undefined;
}

const STATUS_FLOW_ORDER: readonly StatusFlow[] = ['propagated', 'traced', 'discarded', 'background'];
const SHELL_PROGRAM_PATTERN = /^(?:ba|da|z|k)?sh$/;
const MAX_NESTING_DEPTH = 16;

/** Returns `position` with the weaker of its own status flow and `statusFlow`. */
function withStatusFlow(position: Position, statusFlow: StatusFlow): Position {
  const effectiveFlow = statusFlow === 'traced' && !position.shell.isTraced ? 'discarded' : statusFlow;
  const isWeaker = STATUS_FLOW_ORDER.indexOf(effectiveFlow) > STATUS_FLOW_ORDER.indexOf(position.statusFlow);
  return isWeaker ? { ...position, statusFlow: effectiveFlow } : position;
}

const withSubshell = (position: Position): Position => ({ ...position, shell: { ...position.shell } });

const listWords = ({ name, args }: Command): string[] =>
  name ? [name.value, ...args.map((argument) => (argument.type === 'Word' ? argument.value : argument.text))] : [];

function applyShellOptions(shell: ShellState, options: readonly string[]): void {
  for (const [index, option] of options.entries()) {
    const isEnabled = options[index - 1]?.startsWith('-') ?? false;
    if (option === 'pipefail') shell.hasPipefail = isEnabled;
    else if (option === 'errexit') shell.hasErrexit = isEnabled;
    else if (/^[-+][a-zA-Z]*e/.test(option)) shell.hasErrexit = option.startsWith('-');
  }
}

function changeDirectory(shell: ShellState, target = '~'): void {
  // The value of an expansion is unknown here, so the directory is assumed to stay in the same tree.
  if (/[$`]|^-$/.test(target)) return;
  shell.directory = /^[/~]/.test(target) ? target : posix.join(shell.directory, target);
}

/** Returns whether `node` is `exit` or `false` in a form that keeps a preceding failure, as in `check || exit 1`. */
function isFailingCommand(node: PipelineNode | undefined): boolean {
  return node?.type === 'Command' && /^(?:false|exit(?: (?:[1-9]\d?|\$\?))?)$/.test(listWords(node).join(' '));
}

class CommandAnalyzer implements CommandAnalysis {
  readonly checks: CheckCommand[] = [];
  rewritesSource = false;
  private depth = 0;

  visitSource(source: string, position: Position): void {
    if (this.depth === MAX_NESTING_DEPTH) {
      this.addCheck([source], withStatusFlow(position, 'discarded'));
      return;
    }
    this.depth++;
    this.visitStatements(parse(source).commands, position);
    this.depth--;
  }

  private addCheck(words: readonly string[], position: Position): void {
    const { shell, statusFlow, tracedProgram = '' } = withStatusFlow(position, position.shell.laterFlow);
    this.checks.push({ words, directory: shell.directory, statusFlow, tracedProgram });
  }

  private visitStatements(statements: readonly Statement[], position: Position): void {
    for (const [index, { command, background }] of statements.entries()) {
      const isLast = index === statements.length - 1;
      let statementPosition = position;
      if (background) {
        const nextCommand = statements[index + 1]?.command;
        // Only `wait` with a process id returns the status of a background job.
        const isAwaited = nextCommand?.type === 'Command' && listWords(nextCommand).join(' ') === 'wait $!';
        const awaitedFlow = index === statements.length - 2 ? 'propagated' : 'discarded';
        statementPosition = withSubshell(withStatusFlow(position, isAwaited ? awaitedFlow : 'background'));
      } else if (!isLast) {
        // `set -e` ignores the failure of any command but the last of an `&&` list.
        const exitsOnFailure = !position.shell.isTraced && position.shell.hasErrexit && command.type !== 'AndOr';
        statementPosition = exitsOnFailure ? position : withStatusFlow(position, 'traced');
      }
      if (command.type !== 'AndOr') this.visitNode(command, statementPosition);
      else {
        const fallbackIndex = command.operators.lastIndexOf('||') + 1;
        const isMasked = fallbackIndex > 0 && !isFailingCommand(command.commands[fallbackIndex]);
        for (const operand of command.commands)
          this.visitNode(operand, isMasked ? withStatusFlow(statementPosition, 'traced') : statementPosition);
      }
    }
  }

  private visitNode(node: PipelineNode, position: Position): void {
    const discarded = withStatusFlow(position, 'discarded');
    const traced = withStatusFlow(position, 'traced');
    switch (node.type) {
      case 'Command':
        this.visitCommand(node, position);
        break;
      case 'Pipeline': {
        const lastCommand = node.commands.at(-1);
        const isNegated = node.prefixes.some(({ type }) => type === 'Negation');
        // The members of a pipeline run concurrently, so the trace of a compound member has no reliable order.
        const isSimple = lastCommand?.type === 'Command' && node.commands.every(({ type }) => type === 'Command');
        const tracedProgram = position.tracedProgram ?? (isSimple ? lastCommand.name?.value : '');
        for (const command of node.commands) {
          const isLost = isNegated || (command !== lastCommand && !position.shell.hasPipefail);
          const memberPosition = { ...(isLost ? discarded : position), tracedProgram };
          this.visitNode(command, node.commands.length > 1 ? withSubshell(memberPosition) : memberPosition);
        }
        break;
      }
      case 'Redirected':
        this.visitNode(node.command, position);
        break;
      case 'Subshell':
        this.visitStatements(node.body.commands, withSubshell(position));
        break;
      case 'BraceGroup':
        this.visitStatements(node.body.commands, position);
        break;
      case 'If':
        for (const branch of [node, ...node.elif]) {
          // Without `else`, no command runs while the status of a failed condition is still in `$?`.
          this.visitStatements(branch.clause.commands, node.else ? traced : discarded);
          this.visitStatements(branch.then.commands, traced);
        }
        this.visitStatements(node.else?.commands ?? [], traced);
        break;
      case 'While':
      case 'For':
      case 'ArithmeticFor':
      case 'Select':
        if (node.type === 'While') this.visitStatements(node.clause.commands, discarded);
        this.visitStatements(node.body.commands, traced);
        break;
      case 'Case':
        for (const { body } of node.items) this.visitStatements(body.commands, traced);
        break;
      case 'Function':
      case 'Coproc':
        if (node.body.type === 'CompoundList') this.visitStatements(node.body.commands, withSubshell(discarded));
        else this.visitNode(node.body, withSubshell(discarded));
        break;
    }
  }

  /** Visits the command substitutions in `word`. */
  private visitSubstitutions({ parts = [] }: Word, position: Position): void {
    for (const part of parts.flatMap((outer) => (outer.type === 'DoubleQuoted' ? [...outer.parts] : [outer]))) {
      if (part.type === 'CommandExpansion' || part.type === 'ProcessSubstitution')
        this.visitStatements(part.script?.commands ?? [], withSubshell(position));
    }
  }

  private visitCommand(command: Command, outerPosition: Position): void {
    let position = { ...outerPosition, tracedProgram: outerPosition.tracedProgram ?? command.name?.value };
    let words = listWords(command);
    for (let inner = unwrapCommand(words); inner; inner = unwrapCommand(words)) {
      const wrapper = getProgramName(words[0]);
      const statusFlow = wrapper === 'setsid' ? 'background' : wrapper === 'find' ? 'discarded' : 'propagated';
      position = { ...position, ...withStatusFlow(position, statusFlow) };
      words = inner;
    }
    const [program = '', ...args] = words;
    const isCheck = isCheckCommand(words);
    // A substitution in a check's arguments only computes them. An assignment has the status of its substitution.
    if (!isCheck && !/^(?:cd|export|eval|source|\.)$/.test(program)) {
      const substitutionPosition = command.name ? withStatusFlow(position, 'discarded') : position;
      for (const element of [...command.prefix, ...command.args]) {
        const word = element.type === 'Assignment' ? element.value : element;
        if (word.type === 'Word') this.visitSubstitutions(word, substitutionPosition);
      }
    }
    const scriptIndex = args.findIndex((word) => /^-[a-z]*c$/.test(word)) + 1;
    if (program === 'cd' || program === 'pushd') changeDirectory(position.shell, args.at(-1));
    else if (program === 'set') applyShellOptions(position.shell, args);
    else if (program === 'exit' && !isFailingCommand(command)) position.shell.laterFlow = 'traced';
    else if (program === 'trap' && /\bexit 0/.test(args[0] ?? '')) position.shell.laterFlow = 'discarded';
    else if (program === 'eval') {
      if (!/^(?:\$\(|`)/.test(args[0] ?? '')) this.visitSource(args.join(' '), { ...position, tracedProgram: '' });
    } else if (scriptIndex > 0 && SHELL_PROGRAM_PATTERN.test(getProgramName(program))) {
      const shell = { ...position.shell, hasPipefail: false, hasErrexit: false, isTraced: false };
      applyShellOptions(shell, args.slice(0, scriptIndex));
      this.visitSource(args[scriptIndex] ?? '', { ...position, shell });
    } else {
      this.rewritesSource ||= isRewritingCommand(words);
      if (isCheck) this.addCheck(words, position);
    }
  }
}

/** Analyses `command` as bash runs it with `pipefail`. */
export function analyzeCommand(command: string): CommandAnalysis {
  const analyzer = new CommandAnalyzer();
  const shell: ShellState = {
    directory: '.',
    hasPipefail: true,
    hasErrexit: false,
    laterFlow: 'propagated',
    isTraced: true,
  };
  analyzer.visitSource(command, { shell, statusFlow: 'propagated' });
  return { checks: analyzer.checks, rewritesSource: analyzer.rewritesSource };
}

/** Returns the name of the program that the simple command `source` starts, as it is written. */
export function parseProgramWord(source: string): string | undefined {
  const command = parse(source).commands[0]?.command;
  return command?.type === 'Command' ? (command.name?.value ?? '') : undefined;
}
