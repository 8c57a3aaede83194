// The input and JSON output types of every operation, by name. The app imports them, so this file has no runtime code.
import type * as z from 'zod';
import type { OPERATION_LOADERS } from './registry.ts';
import type { screenActions } from './screen.ts';

type OperationModule = Awaited<ReturnType<(typeof OPERATION_LOADERS)[keyof typeof OPERATION_LOADERS]>>;
type DefinedOperation = OperationModule['operations'][number] | (typeof screenActions)[number];
type OperationsByName = { [Definition in DefinedOperation as Definition['name']]: Definition };

export type OperationName = keyof OperationsByName;

/** The arguments of operation `Name` before parsing, so a field with a default is optional. */
export type OperationInput<Name extends OperationName> = z.input<OperationsByName[Name]['input']>;

/** The return type of the `toJson` of operation `Name`, or undefined if it has none. */
export type OperationData<Name extends OperationName> = ReturnType<NonNullable<OperationsByName[Name]['toJson']>>;
