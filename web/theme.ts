// The theme is stored in a cookie because `localStorage` is scoped by port, and each launch uses a new port.
export const getSavedTheme = () => document.cookie.match(/\bctxos-theme=(\w+)/)?.[1] ?? 'system';

export function applyTheme(theme: string): void {
  // biome-ignore lint/suspicious/noDocumentCookie: some browsers lack the Cookie Store API over plain HTTP.
  document.cookie = `ctxos-theme=${theme}; max-age=31536000; samesite=strict`;
  document.documentElement.dataset.theme = theme;
}
