import { isOnPath, VERSION } from '../platform/index.ts';
import { getLastHookRunTime } from '../workspace/index.ts';
import { getSystemInfo, type ServerEntry } from './editor.ts';
import type { EditorName } from './editor-names.ts';
import { EDITORS } from './editor-registry.ts';
import { type ConfigPartStatus, type EditorStatus, listEditorStatuses, readServerEntries } from './editor-status.ts';
import { type ProbeResult, probeServer } from './probe.ts';

export interface EditorDiagnosis {
  readonly name: EditorName;
  readonly title: string;
  readonly installed: boolean;
  readonly server: { version: string; tools: number } | null;
  /** `problems` prevent the tools from working; `warnings` disable only some features. */
  readonly problems: string[];
  readonly warnings: string[];
  /** When each installed hook last ran, as an ISO timestamp, or null if it never has. */
  readonly hooks: { event: string; lastFiredAt: string | null }[];
}

export interface DoctorReport {
  /** False if an editor has a problem, or if an explicitly requested editor is not set up. */
  readonly ok: boolean;
  readonly editors: EditorDiagnosis[];
  /** Warnings that apply to every editor. */
  readonly warnings: string[];
}

const PART_LABELS = { server: 'MCP entry', hooks: 'hooks', skill: 'skill' };

function formatPartProblem({ kind, path, state, missingHooks = [] }: ConfigPartStatus): string {
  if (missingHooks.length > 0) return `${path} lacks these hooks: ${missingHooks.join(', ')}.`;
  return state === 'missing'
    ? `${path} lacks the ${PART_LABELS[kind]}.`
    : `In ${path}, the ${PART_LABELS[kind]} ${kind === 'hooks' ? 'differ' : 'differs'} from what install writes.`;
}

function listHookRuns({ name, parts }: EditorStatus): EditorDiagnosis['hooks'] {
  const timesByEvent = new Map<string, number>();
  for (const [index, { hooks }] of EDITORS[name].listConfigParts(getSystemInfo()).entries()) {
    const { state, missingHooks = [] } = parts[index] ?? {};
    if (!hooks || (state !== 'current' && state !== 'differs')) continue;
    for (const event of hooks.events.filter((candidate) => !missingHooks.includes(candidate)))
      timesByEvent.set(event, Math.max(getLastHookRunTime(hooks.host, event), getLastHookRunTime(name, event)));
  }
  return Array.from(timesByEvent, ([event, time]) => ({
    event,
    lastFiredAt: time ? new Date(time).toISOString() : null,
  }));
}

type Prober = (entry: ServerEntry, isDesktop: boolean) => Promise<ProbeResult>;

async function diagnoseEditor(status: EditorStatus, probe: Prober): Promise<EditorDiagnosis> {
  const { name, title, installed, parts } = status;
  const [editor, system] = [EDITORS[name], getSystemInfo()];
  const repairHint = `Run \`ctxos install --host ${name}\`.`;
  const problems = [...new Set(parts.flatMap(({ problem }) => (problem ? `${problem} Fix the file.` : [])))];
  const warnings = installed && problems.length === 0 ? (editor.findBlockingSettings?.(system) ?? []) : [];
  for (const part of installed ? parts : []) {
    if (part.state !== 'missing' && part.state !== 'differs') continue;
    (part.kind === 'server' && part.state === 'missing' ? problems : warnings).push(
      `${formatPartProblem(part)} ${repairHint}`,
    );
  }
  let server: EditorDiagnosis['server'] = null;
  for (const entry of readServerEntries(name, system)) {
    const probeResult = entry.disabled ? undefined : await probe(entry, editor.isDesktop === true);
    if (!probeResult) problems.push("The server is disabled in the editor's settings.");
    else if ('problem' in probeResult) problems.push(`${probeResult.problem} ${repairHint}`);
    else server = probeResult;
  }
  if (server && server.version !== VERSION)
    warnings.push(`The editor starts ctxos ${server.version}, but this version is ${VERSION}. ${repairHint}`);
  return { name, title, installed, server, problems, warnings, hooks: installed ? listHookRuns(status) : [] };
}

/** Checks the config and starts the server of each editor in `hosts`, or of each detected editor if it is empty. */
export async function diagnoseEditors(hosts: readonly EditorName[] = []): Promise<DoctorReport> {
  const selectedStatuses = listEditorStatuses().filter(({ name, detected }) =>
    hosts.length > 0 ? hosts.includes(name) : detected,
  );
  // Most editors start the same command, which is probed only once.
  const probeCache = new Map<string, Promise<ProbeResult>>();
  const probeWithCache: Prober = (entry, isDesktop) =>
    probeCache.getOrInsertComputed(JSON.stringify([entry, isDesktop]), () => probeServer(entry, isDesktop));
  const editors = await Promise.all(selectedStatuses.map((status) => diagnoseEditor(status, probeWithCache)));
  const warnings = isOnPath('git', getSystemInfo())
    ? []
    : ['git is not on the PATH, so history and ignore rules are not used.'];
  const failed = editors.some(({ problems, installed }) => problems.length > 0 || (hosts.length > 0 && !installed));
  return { ok: !failed, editors, warnings };
}
