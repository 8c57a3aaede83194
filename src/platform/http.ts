/** Applies if NO_PROXY is not set: a proxy cannot reach this machine's servers, and would see their tokens. */
const DEFAULT_NO_PROXY = 'localhost,127.0.0.1,[::1]';

let restoreProxySettings: (() => void) | undefined;
let appliedSettings: string | undefined;

/** Calls `fetch` through the proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY select. */
export async function fetchWithProxy(url: string, request?: RequestInit): Promise<Response> {
  const { env } = process;
  const settings = {
    http_proxy: env.http_proxy || env.HTTP_PROXY,
    https_proxy: env.https_proxy || env.HTTPS_PROXY,
    no_proxy: env.no_proxy ?? env.NO_PROXY ?? DEFAULT_NO_PROXY,
  };
  // Applying the settings again would discard the open connections.
  if (JSON.stringify(settings) !== appliedSettings) {
    restoreProxySettings?.();
    restoreProxySettings = process.getBuiltinModule('node:http').setGlobalProxyFromEnv(settings);
    appliedSettings = JSON.stringify(settings);
  }
  return fetch(url, request);
}
