// Sends a hook's request to the shared server, which can be abandoned at the deadline and goes on to build the index.

import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { getDistPath, logDebugError } from '../../platform/index.ts';
import type { SearchControls } from '../../session/index.ts';
import { findBase } from '../../workspace/index.ts';
import { callServer, type Preparation, startServer } from '../shared-server/client.ts';
import type { ContextRequest } from './context-protocol.ts';

/** The exports of the program's bundle, which contains the search. */
interface Program {
  answerHookInProcess(request: ContextRequest, signal: AbortSignal): Promise<unknown>;
}

/** A server that takes longer to reply is already at work. */
const PREPARE_TIMEOUT_MS = 200;

const loadProgram = (): Program => createRequire(import.meta.url)(getDistPath('js/program.js'));

/** Returns the reply to `request`, or undefined on an error or after `timeoutMs`. */
async function sendRequest(
  request: ContextRequest,
  preparation: Preparation,
  timeoutMs: number,
  controls?: SearchControls,
): Promise<unknown> {
  const controller = new AbortController();
  const { signal } = controller;
  controls?.signal.addEventListener('abort', () => controller.abort());
  const timer = setTimeout(() => controller.abort(), Math.max(0, timeoutMs));
  try {
    const options = { signal, preparation, waitsWhenBlocked: true, onSent: controls?.onRequested };
    const reply = await Promise.race([
      callServer(findBase(request.directory), 'hook', request, options),
      new Promise((resolve) => signal.addEventListener('abort', () => resolve(undefined))),
    ]);
    if (reply !== undefined || signal.aborted) return reply;
    controls?.onRequested();
    return signal.aborted ? undefined : await loadProgram().answerHookInProcess(request, signal);
  } catch (error) {
    return logDebugError(error);
  } finally {
    clearTimeout(timer);
  }
}

/** Returns the text for `request.query`, or '' at its deadline or on an error. Without a query, it only starts indexing. */
export async function requestContext(request: ContextRequest, controls?: SearchControls): Promise<string> {
  if (request.query)
    return String((await sendRequest(request, 'build', request.query.deadline - Date.now(), controls)) ?? '');
  const base = findBase(request.directory);
  const requestPreparation = async () => {
    if ((await callServer(base, 'prepare', null)) === undefined) startServer(base, 'build');
  };
  await Promise.race([requestPreparation(), sleep(PREPARE_TIMEOUT_MS)]);
  return '';
}

/** Returns the result of `request.job`, or undefined on an error or after `timeoutMs`. The job continues after a timeout. */
export async function requestJobResult<Result>(
  request: ContextRequest,
  timeoutMs: number,
): Promise<Result | undefined> {
  return (await sendRequest(request, 'none', timeoutMs)) as Result | undefined;
}
