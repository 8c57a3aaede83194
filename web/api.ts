import type { OperationResult } from '../src/operations/operation.ts';
import type { OperationData, OperationInput, OperationName } from '../src/operations/types.ts';
import { toAppErrorMessage } from './messages.ts';

export interface ApiResponse<Data> extends OperationResult<Data> {
  readonly data: Data;
}

/** The arguments of operation `Name`. `root` overrides the selected base. */
export type ActionArguments<Name extends OperationName> = OperationInput<Name> & { root?: string };

const DOWNLOAD_URL_LIFETIME_MS = 60_000;

let token = '';

/** An error reply of the server. `code` is one of the documented error codes. */
class ApiError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

async function sendRequest(route: string, body: BodyInit, bearerToken = token): Promise<Response> {
  const request = { method: 'POST', headers: { authorization: `Bearer ${bearerToken}` }, body };
  const response = await fetch(route, request).catch(() => {
    throw new Error('ctxos is not running. Close this window and open the app again.');
  });
  if (response.ok) return response;
  const { code, message } = (await response.json()).error;
  throw new ApiError(code, toAppErrorMessage(code, message));
}

const postJson = async <Data>(route: string, bearerToken: string, body: object): Promise<ApiResponse<Data>> =>
  (await sendRequest(route, JSON.stringify(body), bearerToken)).json();

/** Exchanges the `token` query parameter for the API token, and removes it from the URL and the browser history. */
export async function signIn(): Promise<void> {
  const urlToken = new URLSearchParams(location.search).get('token');
  if (urlToken) sessionStorage.setItem('token', (await postJson<string>('/token', urlToken, {})).data);
  history.replaceState(null, '', `/${location.hash}`);
  token = sessionStorage.getItem('token') ?? '';
}

export const getSelectedRoot = () => sessionStorage.getItem('root') ?? undefined;

/** Sends later requests to the base at `root`, or else to the server's own base. */
export function setSelectedRoot(root: string | undefined): void {
  if (root) sessionStorage.setItem('root', root);
  else sessionStorage.removeItem('root');
}

/** Operations that do not read the selected base, so they must work when its directory is missing. */
const BASE_INDEPENDENT_OPERATIONS = /^(bases(\.remove)?|on|off|editors|install|uninstall)$/;

export async function callAction<Name extends OperationName>(name: Name, args: ActionArguments<Name>) {
  const postAction = (root: string | undefined) =>
    postJson<OperationData<Name>>(`/api/${name}`, token, { root, ...args });
  return postAction(getSelectedRoot()).catch((error) => {
    if (error.code === 'bad_root' && BASE_INDEPENDENT_OPERATIONS.test(name)) return postAction(undefined);
    throw error;
  });
}

/** Runs `import` on `file` in the selected base. */
export async function importFile(
  file: File,
  options: Omit<OperationInput<'import'>, 'path'>,
): Promise<OperationResult> {
  const args = JSON.stringify({ root: getSelectedRoot(), ...options, path: file.name });
  return (await sendRequest(`/api/import/upload?arguments=${encodeURIComponent(args)}`, file)).json();
}

/** Runs `export` in the selected base, and saves the result as a download named `args.file`. */
export async function downloadExport(args: OperationInput<'export'> & { file: string }): Promise<OperationResult> {
  const response = await sendRequest('/api/export/download', JSON.stringify({ root: getSelectedRoot(), ...args }));
  const formData = await response.formData();
  const href = URL.createObjectURL(formData.get('file') as Blob);
  Object.assign(document.createElement('a'), { href, download: args.file }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_URL_LIFETIME_MS);
  return JSON.parse(String(formData.get('result')));
}

/** The `budget` argument, in tokens, for replies that the app shows in full. */
export const MAX_TOKEN_BUDGET = 20_000;
