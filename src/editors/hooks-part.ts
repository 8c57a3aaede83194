import type { ConfigPart, SystemInfo } from './editor.ts';
import { type JsonPath, readJsoncValue, removeJsoncValue, setJsoncValue } from './formats/json.ts';
import { toRecord } from './formats/record.ts';
import { quoteLauncherPath, type WindowsShell } from './launcher.ts';

/** A ctxos event, the editor's name for it and, for a tool event, the pattern of the tools that it applies to. */
type HookBinding = readonly [event: string, editorEvent: string, matcher?: string];

interface HookConfigFormat {
  readonly host: string;
  readonly bindings: readonly HookBinding[];
  /** The fields of a new handler other than `command`. */
  readonly handler: object;
  /** Fields that select the shell for which `command` is quoted. They are also set in existing handlers. */
  readonly shellFields?: object | undefined;
  readonly windowsShell: WindowsShell;
  /**
   * Which handlers are directly in an event's array, instead of in groups with their own `hooks` array. Default: none.
   */
  readonly flatHandlers?: 'all' | 'without-matcher';
  /** The top-level key of the event map. Default: `hooks`. */
  readonly key?: string;
  /** The top-level `version` that the file requires, if any. */
  readonly version?: number;
}

/** The events that Claude Code, Codex and Copilot name alike. */
export const COMMON_HOOK_BINDINGS: readonly HookBinding[] = [
  ['session-start', 'SessionStart'],
  ['subagent-start', 'SubagentStart'],
  ['pre-compact', 'PreCompact'],
  ['stop', 'Stop'],
];
export const DEFAULT_HOOK_HANDLER = { type: 'command', timeout: 30 };

// Matches only a lone ctxos invocation. A compound command belongs to the user and is not modified.
const CTXOS_HOOK_COMMAND =
  /^(?:& |call )?(?:'(?:[^']|'\\''|'')*[\\/]ctxos(?:\.cmd)?'|"[^"]*[\\/]ctxos(?:\.cmd)?"|(?:[^\s;&|]*[\\/])?ctxos(?:\.cmd)?) hook (?<event>[\w-]+)(?: --host[ =][\w-]+)?$/;

/** Finds the ctxos handlers in `list`: those of `event` or, if it is undefined, all. */
function findCtxosHandlerPaths(list: unknown, path: JsonPath, event?: string): JsonPath[] {
  return (Array.isArray(list) ? list : []).flatMap((item, index) => {
    const handledEvent = CTXOS_HOOK_COMMAND.exec(String(toRecord(item)?.command))?.groups?.event;
    if (!handledEvent) return findCtxosHandlerPaths(toRecord(item)?.hooks, [...path, index, 'hooks'], event);
    return event === undefined || event === handledEvent ? [[...path, index]] : [];
  });
}

function withoutHandler(text: string, path: JsonPath): string {
  const siblings = readJsoncValue(text, path.slice(0, -1)) as unknown[];
  // Removing a group's last handler also removes the group.
  return removeJsoncValue(text, path.length > 3 && siblings.length === 1 ? path.slice(0, -2) : path);
}

export function createJsonHooksPart(system: SystemInfo, path: string, format: HookConfigFormat): ConfigPart {
  const { host, bindings, handler, shellFields, windowsShell, flatHandlers, key = 'hooks', version } = format;
  const addBinding = (text: string, [event, name, matcher]: HookBinding) => {
    const fields = {
      command: `${quoteLauncherPath(system, windowsShell)} hook ${event} --host ${host}`,
      ...shellFields,
    };
    const list = readJsoncValue(text, [key, name]);
    const handlerPaths = findCtxosHandlerPaths(list, [key, name], event);
    if (handlerPaths.length > 0)
      return handlerPaths
        .flatMap((handlerPath) =>
          Object.entries(fields).map(([field, value]) => ({ path: [...handlerPath, field], value })),
        )
        .reduce((edited, field) => setJsoncValue(edited, field.path, field.value), text);
    const newHandler = { ...fields, ...handler };
    const isFlat = flatHandlers === 'all' || (flatHandlers === 'without-matcher' && !matcher);
    // Appended last, because Codex records hook approvals by index.
    return setJsoncValue(text, [key, name, Array.isArray(list) ? list.length : 0], {
      ...(matcher && { matcher }),
      ...(isFlat ? newHandler : { hooks: [newHandler] }),
    });
  };
  return {
    kind: 'hooks',
    path,
    hooks: { host, events: bindings.map(([event]) => event) },
    add(text) {
      const needsVersion = version !== undefined && readJsoncValue(text, ['version']) === undefined;
      return bindings.reduce(addBinding, needsVersion ? setJsoncValue(text, ['version'], version) : text);
    },
    listMissingHooks: (text) =>
      bindings.flatMap(([event, name]) => {
        if (findCtxosHandlerPaths(readJsoncValue(text, [key, name]), [], event).length > 0) return [];
        return bindings.filter(([otherEvent]) => otherEvent === event).length > 1 ? `${event} (${name})` : event;
      }),
    remove(text) {
      const lists = Object.entries(toRecord(readJsoncValue(text, [key])) ?? {});
      const remainingText = lists
        .flatMap(([name, list]) => findCtxosHandlerPaths(list, [key, name]))
        .reduceRight(withoutHandler, text);
      const hasOnlyVersion =
        remainingText !== text && Object.keys(readJsoncValue(remainingText) ?? {}).join() === 'version';
      return version !== undefined && hasOnlyVersion ? removeJsoncValue(remainingText, ['version']) : remainingText;
    },
  };
}
