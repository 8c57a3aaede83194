import type * as z from 'zod';
import type { LockName, OperationContext } from '../workspace/index.ts';

/** An operation's result, as the adapters send it. */
export interface OperationResult<Data = unknown> {
  /** Plain text, written for a model. */
  readonly text: string;
  /** What `--json` prints and the app receives. MCP clients never receive it. */
  readonly data?: Data;
  /** The call was valid, but the command or check failed: exit status 1 in the CLI, a normal result over MCP. */
  readonly failed?: boolean;
}

/**
 * How the executor treats an argument that names a path.
 * - `base`: relative to the base. It must stay inside the base and outside `.git`, and is passed on unchanged.
 * - `caller`: a person's path is resolved against `cwd`, an agent's as `base`. The operation receives an absolute path.
 */
type PathKind = 'base' | 'caller';

/** The public interface of an operation. Its MCP schema, CLI command, app route and reference entry derive from it. */
export interface OperationSchema<Name extends string = string, Input extends z.ZodObject = z.ZodObject> {
  /** `explore`, or `noun.verb` such as `memory.list`, which is `ctxos memory list` in the CLI. */
  readonly name: Name;
  /** One sentence, for lists and help. */
  readonly summary: string;
  /** Usage notes for a model. They replace `summary` in the MCP tool list, which costs tokens on every turn. */
  readonly guide?: string;
  /** The fields' descriptions appear in `--help`, `ops help` and the reference. */
  readonly input: Input;
  /** Fields that the CLI accepts in order, without a flag. The last one takes all remaining words. */
  readonly positional?: readonly string[];
  /** Shorthand fields that are accepted but omitted from the MCP tool list. */
  readonly unlisted?: readonly string[];
  /** Treats `""` and `[]` in optional fields as absent, as every `read` operation does. Otherwise they can clear a value. */
  readonly dropsEmptyValues?: boolean;
  /** Rewrites the arguments before validation, such as to accept aliases. */
  readonly normalizeArguments?: (rawArguments: Record<string, unknown>) => Record<string, unknown>;
  /** Command lines for `--help`, without the leading `ctxos`. */
  readonly examples?: readonly string[];
  /** Its strongest side effect. Only `read` is allowed on another base; `run` can start commands. */
  readonly effect: 'read' | 'write' | 'run';
  /** `people`: the CLI and the app. `terminal`: the CLI only. Default: every adapter. */
  readonly audience?: 'people' | 'terminal';
  /** It stores free text, so the values of the environment's and the base's credentials are masked in its input. */
  readonly storesText?: boolean;
  /** Locks that the executor holds for the whole of `run`. A service takes a lock that only one step needs. */
  readonly locks?: readonly LockName[];
  /** The string fields of `input` that name a path. */
  readonly pathArguments?: Readonly<Record<string, PathKind>>;
  /**
   * By default, an agent's call that is not a `read` is refused if its git work tree is unknown.
   * - `optional`: it is allowed, because all work trees share what it writes.
   * - `none`: no work tree is selected, because the operation only runs another.
   */
  readonly workTreeUse?: 'optional' | 'none';
  /** Allows the operation in a directory where the user ran `ctxos off`. */
  readonly runsWhenOff?: boolean;
  /** It starts a server, so the CLI process stays alive after printing the result. */
  readonly keepsRunning?: boolean;
}

/** One tool or action: a schema, a service call and a formatter. */
export interface Operation<
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Result = unknown,
  Data = unknown,
> extends OperationSchema<Name, Input> {
  run(input: z.output<Input>, context: OperationContext): Result | Promise<Result>;
  format(result: Result, input: z.output<Input>, context: OperationContext): string;
  /** Returns the `--json` output. If it is omitted or returns undefined, `--json` prints `{text}`. */
  toJson?(result: Result): Data;
  hasFailed?(result: Result): boolean;
}

/** Infers an operation's types. `run` must precede `format`, `toJson` and `hasFailed` in the object literal. */
export function defineOperation<const Name extends string, Input extends z.ZodObject, Result, Data = undefined>(
  operation: Operation<Name, Input, Result, Data>,
): Operation<Name, Input, Result, Data> {
  return operation;
}

/** A `toJson` for an operation whose result is its JSON output. */
export const toSameJson = <Result>(result: Result): Result => result;

/** Lazy loaders of operation modules, by noun: the part of an operation's name before the dot. */
export type OperationLoaders = Record<string, () => Promise<{ readonly operations: readonly Operation[] }>>;
