interface LauncherPaths {
  readonly node: string;
  /** The path of ctxos.js in the installed package. `fallbackScript` is its path in the fallback copy. */
  readonly script: string;
  readonly fallbackScript: string;
  readonly home: string;
}

export const quoteForPosixShell = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** Version managers name each Node directory after its version, so a glob over that name finds other versions. */
function getSiblingVersionGlobs(node: string): string[] {
  const [, prefix, suffix] = node.match(/^(.*\/[^/\d]*)\d[^/]*(\/(?:installation\/)?bin\/node)$/) ?? [];
  return prefix && suffix ? [`${quoteForPosixShell(prefix)}*${quoteForPosixShell(suffix)}`] : [];
}

const DEFAULT_NODE_PATHS = ['/opt/homebrew/bin/node', '/usr/local/bin/node', '/usr/bin/node'];

export function renderPosixLauncher({ node, script, fallbackScript, home }: LauncherPaths): string {
  const candidates = ['"$(command -v node)"', ...getSiblingVersionGlobs(node), ...DEFAULT_NODE_PATHS];
  return `#!/bin/sh
# Written by ctxos install, format 1. Editors start this, so their settings outlive upgrades of Node and ctxos.
node=${quoteForPosixShell(node)}
if [ ! -x "$node" ]; then
  for node in ${candidates.join(' ')} ''; do
    case $node in /*) "$node" -e 'process.exit(+(parseInt(process.versions.node) < 26))' </dev/null >/dev/null 2>&1 && break ;; esac
  done
fi
if [ -z "$node" ]; then
  echo 'ctxos: Node.js 26 or later was not found. Install it, then run: ctxos install' >&2
  exit 1
fi
for script in ${quoteForPosixShell(script)} "\${node%/bin/node}/lib/node_modules/ctxos/dist/js/ctxos.js" ${quoteForPosixShell(fallbackScript)}; do
  [ -f "$script" ] && break
done
[ -n "$CTXOS_HOME" ] || CTXOS_HOME=${quoteForPosixShell(home)}
PATH=\${PATH:+$PATH:}\${node%/*}
export CTXOS_HOME PATH
exec "$node" "$script" "$@"
`;
}

export function renderWindowsLauncher({ node, script, fallbackScript, home }: LauncherPaths): string {
  const formatSetCommand = (name: string, value: string) => `set "${name}=${value.replaceAll('%', '%%')}"`;
  const isAscii = /^[ -~]*$/.test(node + script + fallbackScript + home);
  return [
    '@echo off',
    'rem Written by ctxos install, format 1. Editors start this, so their settings outlive upgrades of Node and ctxos.',
    'setlocal DisableDelayedExpansion',
    // Without <nul, chcp would consume stdin.
    ...(isAscii ? [] : ['chcp 65001 >nul <nul']),
    formatSetCommand('CTXOS_NODE', node),
    'if not exist "%CTXOS_NODE%" for %%n in (node.exe) do set "CTXOS_NODE=%%~$PATH:n"',
    'if not exist "%CTXOS_NODE%" set "CTXOS_NODE=%ProgramFiles%\\nodejs\\node.exe"',
    formatSetCommand('CTXOS_SCRIPT', script),
    `if not exist "%CTXOS_SCRIPT%" ${formatSetCommand('CTXOS_SCRIPT', fallbackScript)}`,
    `if not defined CTXOS_HOME ${formatSetCommand('CTXOS_HOME', home)}`,
    '"%CTXOS_NODE%" "%CTXOS_SCRIPT%" %*',
    '',
  ].join('\r\n');
}
