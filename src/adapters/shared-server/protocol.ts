// The messages between a caller and the shared server, one JSON line each.
//
// The caller writes a secret to a new file in the server's directory, and sends a `Greeting` with the file's name. The
// server replies with the secret. That shows that both have access to the private home, and the caller write access.

import type { Socket } from 'node:net';
import type { ChangedSignature, SignatureChange } from '../../code/index.ts';
import type { OperationResult } from '../../operations/index.ts';
import type { ErrorCode, ToolchainEnvironment } from '../../platform/index.ts';
import type { Caller } from '../../workspace/index.ts';
import type { CommandOutput } from '../cli/command-output.ts';
import type { ContextRequest } from '../hooks/context-protocol.ts';

export const TICKET_NAME = /^ticket-[\da-f-]{36}$/;
/** While a call runs, the server sends a `running` message at this interval. */
export const HEARTBEAT_INTERVAL_MS = 250;

export interface Greeting {
  readonly ticketName: string;
}

export interface OperationRequest {
  readonly name: string;
  readonly rawArguments: Record<string, unknown>;
  readonly root: unknown;
  readonly cwd: string;
  readonly caller: Caller;
  readonly hasExplicitRoot: boolean | undefined;
}

/** The difference between a manifest and the one that the caller has, or the whole manifest if `isComplete`. */
export interface ManifestUpdate {
  readonly hash: string;
  readonly isComplete: boolean;
  readonly changed: readonly (readonly [path: string, entry: string])[];
  readonly removed: readonly string[];
}

/** The input and result of each method. None runs a caller's command or edits a source file. */
export interface Methods {
  operation: { input: OperationRequest; result: OperationResult };
  /** A command line that the launcher forwards without loading the program. */
  command: { input: { readonly args: string[]; readonly cwd: string }; result: CommandOutput };
  hook: { input: ContextRequest; result: unknown };
  /** Builds the index for the next prompt. It replies at once. */
  prepare: { input: null; result: null };
  brokenCallers: { input: readonly ChangedSignature[]; result: SignatureChange[] };
  manifest: { input: { readonly knownHash: string | undefined }; result: ManifestUpdate };
}

export type MethodName = keyof Methods;

export interface CallMessage<Name extends MethodName = MethodName> {
  readonly kind: 'call';
  readonly id: number;
  readonly method: Name;
  readonly input: Methods[Name]['input'];
  readonly environment: ToolchainEnvironment;
}

/** `received` confirms a result that `needsReceipt`. */
export type ClientMessage = CallMessage | { readonly kind: 'cancel' | 'received'; readonly id: number };

export type ServerMessage = { readonly id: number } & (
  | { readonly kind: 'running'; readonly isOnlyCall: boolean }
  | { readonly kind: 'progress'; readonly message: string }
  | { readonly kind: 'result'; readonly result: unknown; readonly needsReceipt?: boolean }
  | { readonly kind: 'error'; readonly code: ErrorCode; readonly message: string }
  /** The caller must run the call in its own process. */
  | { readonly kind: 'declined' }
);

export function sendMessage(socket: Socket, message: unknown, onFlushed?: () => void): void {
  socket.write(`${JSON.stringify(message)}\n`, onFlushed);
}

/** Calls `onMessage` for each line. A line that is not JSON, or on which `onMessage` throws, closes `socket`. */
export function readMessages<Message>(socket: Socket, onMessage: (message: Message) => void): void {
  let partialLine = '';
  socket.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? '';
    try {
      for (const line of lines) onMessage(JSON.parse(line));
    } catch {
      socket.destroy();
    }
  });
}
