import { type Context, createContext, Script } from 'node:vm';
import { CtxosError, getErrorMessage } from './errors.ts';

// Only a `vm.Script` timeout can interrupt a running regular expression. It is created on first use.
let sandbox: { script: Script; context: Context } | undefined;

/** Compiles `pattern`, the value of the argument `argumentName`. A leading `(?i)` ignores case. */
export function compileRegexArgument(argumentName: string, pattern: string, flags = ''): RegExp {
  const [prefix = '', inlineFlags = ''] = pattern.match(/^\(\?([ims]+)\)/) ?? [];
  const source = pattern.slice(prefix.length);
  try {
    return new RegExp(source, [...new Set(flags + inlineFlags + (/\\[pPu]\{/.test(source) ? 'u' : ''))].join(''));
  } catch (error) {
    throw new CtxosError(
      'bad_input',
      `${getErrorMessage(error)}. ${argumentName} is a JavaScript regular expression; escape ( [ { with \\.`,
    );
  }
}

/** Runs `match`, which applies a caller's pattern. After `timeoutMs` it throws `slow_pattern`, naming `getSubject()`. */
export function matchWithTimeout<Result>(getSubject: () => string, timeoutMs: number, match: () => Result): Result {
  sandbox ??= { script: new Script('match()'), context: createContext() };
  const { script, context } = sandbox;
  context.match = match;
  try {
    return script.runInContext(context, { timeout: timeoutMs });
  } catch (error) {
    // The timeout error belongs to the sandbox's realm, so it is not an instance of `Error`.
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new CtxosError(
      'slow_pattern',
      `The pattern timed out on ${getSubject()}. Avoid nested or leading quantifiers such as (a+)+ and .*.`,
    );
  } finally {
    context.match = undefined;
  }
}
