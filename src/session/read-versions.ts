import { join } from 'node:path';
import { computeSha256 } from '../platform/index.ts';
import { type Base, type Caller, pruneOldestFiles, readStateJson, writeStateJson } from '../workspace/index.ts';
import type { StateKey } from './state.ts';

export type SectionKey = StateKey | 'persona';

/** The hash of a section when an agent last read it. `whole` is false if it was shown truncated. */
interface ReadVersion {
  hash: string;
  whole: boolean;
}
type ReadVersions = Partial<Record<SectionKey, ReadVersion>>;

const getReadVersionsDirectory = (base: Base) => join(base.stateDir, 'seen');
const getReadVersionsPath = (base: Base, readerId: string) =>
  join(getReadVersionsDirectory(base), `${computeSha256(readerId).slice(0, 16)}.json`);

// A hook and an MCP server share no session id, so a hook also records its reads under the editor's name.
function getEditorReaderId({ client }: Caller): string {
  // VS Code and Copilot CLI run the same hooks.
  const name = client.toLowerCase().replace(/visual studio code|vscode/, 'copilot');
  return `editor ${name.match(/[a-z]+/)?.[0]}`;
}

export function recordReadVersions(
  base: Base,
  caller: Caller,
  sections: { key: SectionKey; text: string; whole: boolean }[],
): void {
  const readVersions = Object.fromEntries(
    sections.map(({ key, text, whole }) => [key, { hash: computeSha256(text), whole }]),
  );
  for (const readerId of caller.via === 'hook' ? [caller.agent, getEditorReaderId(caller)] : [caller.agent]) {
    const storedVersions = readStateJson<ReadVersions>(getReadVersionsPath(base, readerId));
    // An MCP agent copies its editor's versions once, so that the editor's later sessions do not affect it.
    const inheritedVersions =
      storedVersions || caller.via !== 'mcp'
        ? undefined
        : readStateJson<ReadVersions>(getReadVersionsPath(base, getEditorReaderId(caller)));
    writeStateJson(getReadVersionsPath(base, readerId), { ...inheritedVersions, ...storedVersions, ...readVersions });
    if (!storedVersions) pruneOldestFiles(getReadVersionsDirectory(base), 200);
  }
}

type ReadStatus = 'current' | 'partial' | 'outdated' | 'unread';

/** Compares `text`, the current content of section `key`, with the version that `caller` last read. */
export function getReadStatus(base: Base, caller: Caller, key: SectionKey, text: string): ReadStatus {
  const readVersions =
    readStateJson<ReadVersions>(getReadVersionsPath(base, caller.agent)) ??
    readStateJson<ReadVersions>(getReadVersionsPath(base, getEditorReaderId(caller)));
  const readVersion = readVersions?.[key];
  if (!readVersion) return 'unread';
  if (readVersion.hash !== computeSha256(text)) return 'outdated';
  return readVersion.whole ? 'current' : 'partial';
}

/** Snapshots an MCP agent's read versions at its first call, so that a later session's hook cannot update them. */
export function pinReadVersions(base: Base, caller: Caller): void {
  if (caller.via === 'mcp' && !readStateJson(getReadVersionsPath(base, caller.agent)))
    recordReadVersions(base, caller, []);
}
