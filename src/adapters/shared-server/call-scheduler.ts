// The shared server's side of its connections.
import { readFileSync, unlinkSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { CtxosError, logDebugError, withToolchainEnvironment } from '../../platform/index.ts';
import type { Base } from '../../workspace/index.ts';
import type { ServerCall } from './methods.ts';
import {
  type CallMessage,
  type ClientMessage,
  type Greeting,
  HEARTBEAT_INTERVAL_MS,
  readMessages,
  type ServerMessage,
  sendMessage,
  TICKET_NAME,
} from './protocol.ts';

interface RunningCall {
  readonly controller: AbortController;
  /** Resolves to true when the caller confirms the result, and to false when it cancels or disconnects. */
  readonly receipt: PromiseWithResolvers<boolean>;
  sendHeartbeat(): void;
}

/** Authenticates callers, and runs their calls concurrently. */
export class CallScheduler {
  connectionCount = 0;
  private readonly runningCalls = new Set<RunningCall>();
  private heartbeatTimer: NodeJS.Timeout | undefined;
  private readonly base: Base;
  private readonly directory: string;
  private readonly onActivity: (message: CallMessage) => void;

  /** `onActivity` runs at the start and at the end of each call. */
  constructor(base: Base, directory: string, onActivity: (message: CallMessage) => void) {
    this.base = base;
    this.directory = directory;
    this.onActivity = onActivity;
  }

  get isBusy(): boolean {
    return this.runningCalls.size > 0;
  }

  acceptConnection(socket: Socket): void {
    const calls = new Map<number, RunningCall>();
    let isAuthenticated = false;
    const cancelCall = (call: RunningCall | undefined) => {
      call?.controller.abort();
      call?.receipt.resolve(false);
    };
    socket.on('error', logDebugError).on('close', () => {
      if (isAuthenticated) this.connectionCount--;
      calls.forEach(cancelCall);
    });
    readMessages<ClientMessage>(socket, (message) => {
      if (!isAuthenticated) {
        sendMessage(socket, this.redeemTicket(message as unknown as Greeting));
        isAuthenticated = true;
        this.connectionCount++;
      } else if (message.kind === 'call') void this.runCall(socket, message, calls);
      else if (message.kind === 'received') calls.get(message.id)?.receipt.resolve(true);
      else cancelCall(calls.get(message.id));
    });
  }

  /** Deletes the caller's ticket and returns its secret. Throws if there is none. */
  private redeemTicket({ ticketName }: Greeting): string {
    if (!TICKET_NAME.test(ticketName)) throw new Error('The greeting has no valid ticketName.');
    const path = join(this.directory, ticketName);
    const secret = readFileSync(path, 'utf8');
    unlinkSync(path);
    return secret;
  }

  private sendHeartbeats(): void {
    for (const call of this.runningCalls) call.sendHeartbeat();
    clearTimeout(this.heartbeatTimer);
    if (this.isBusy) this.heartbeatTimer = setTimeout(() => this.sendHeartbeats(), HEARTBEAT_INTERVAL_MS);
  }

  private async runCall(socket: Socket, message: CallMessage, calls: Map<number, RunningCall>): Promise<void> {
    const { id, method, input, environment } = message;
    let isAnswered = false;
    const send = (reply: ServerMessage) => {
      if (!isAnswered && socket.writable) sendMessage(socket, reply);
      isAnswered ||= reply.kind !== 'running' && reply.kind !== 'progress';
    };
    const runningCall: RunningCall = {
      controller: new AbortController(),
      receipt: Promise.withResolvers(),
      sendHeartbeat: () => send({ kind: 'running', id, isOnlyCall: this.runningCalls.size === 1 }),
    };
    const call: ServerCall = {
      base: this.base,
      signal: runningCall.controller.signal,
      progress: (text) => send({ kind: 'progress', id, message: text }),
      deliverResult(result) {
        send({ kind: 'result', id, result, needsReceipt: true });
        return runningCall.receipt.promise;
      },
    };
    calls.set(id, runningCall);
    this.runningCalls.add(runningCall);
    try {
      this.onActivity(message);
      this.sendHeartbeats();
      const { METHODS } = await import('./methods.ts');
      // A caller that timed out while the server was blocked has sent its cancellation with the call.
      call.signal.throwIfAborted();
      const result = await withToolchainEnvironment(environment, () => METHODS[method](input as never, call));
      send({ kind: 'result', id, result });
    } catch (error) {
      logDebugError(error);
      // A system error may be due to this process's sandbox or state, so the caller tries for itself.
      if (error instanceof CtxosError) send({ kind: 'error', id, code: error.code, message: error.message });
      else send({ kind: 'declined', id });
    } finally {
      calls.delete(id);
      this.runningCalls.delete(runningCall);
      this.sendHeartbeats();
      this.onActivity(message);
    }
  }
}
