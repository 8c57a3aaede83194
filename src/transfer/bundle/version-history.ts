// The versions that a base has exported or imported. A bundle lists their hashes, so that its importer can find the
// version from which both sides continued.
import { join } from 'node:path';
import { GRAPH_FILE } from '../../map/index.ts';
import { computeSha256 } from '../../platform/index.ts';
import { CORE_FILES } from '../../session/index.ts';
import { type Base, readStateJson, writeStateJson } from '../../workspace/index.ts';

const MAX_VERSIONS = 20;
/** Only this many versions of a file keep their text. */
const MAX_VERSION_TEXTS = 3;

interface ExchangedVersion {
  readonly hash: string;
  readonly text?: string | undefined;
}

export const getVersionHistoryPath = (base: Base) => join(base.sharedDir, 'bundle-versions.json');

export const isMergeablePath = (path: string) =>
  path === GRAPH_FILE || CORE_FILES.some((name) => name === path) || /^(docs|journal|state)\/.+\.md$/.test(path);

export const hashVersion = (text: string) => computeSha256(text).slice(0, 16);

/** A document's file name can be forgotten, so only its hash is stored. */
const toStoredName = (name: string) => (name.startsWith('docs/') ? `docs/${hashVersion(name)}` : name);

/** Each name is a store path or a memory's id. Its versions are ordered newest first. */
export class VersionHistory {
  private readonly base: Base;
  private readonly versions: Map<string, ExchangedVersion[]>;

  constructor(base: Base) {
    this.base = base;
    const stored = readStateJson<{ versions: Record<string, ExchangedVersion[]> }>(getVersionHistoryPath(base));
    this.versions = new Map(Object.entries(stored?.versions ?? {}));
  }

  listHashes(name: string): string[] {
    return this.versions.get(toStoredName(name))?.map(({ hash }) => hash) ?? [];
  }

  /** Returns the text of the first of `hashes` that is stored for `path`. */
  findAncestor(path: string, hashes: readonly string[]): string | undefined {
    const versions = this.versions.get(toStoredName(path)) ?? [];
    return hashes.map((hash) => versions.find((version) => version.hash === hash)?.text).find(Boolean);
  }

  add(name: string, text: string): void {
    const hash = hashVersion(text);
    const versions = [
      { hash, text },
      ...(this.versions.get(toStoredName(name)) ?? []).filter((version) => version.hash !== hash),
    ];
    const textCount = isMergeablePath(name) ? MAX_VERSION_TEXTS : 0;
    this.versions.set(
      toStoredName(name),
      versions.slice(0, MAX_VERSIONS).map((version, index) => (index < textCount ? version : { hash: version.hash })),
    );
  }

  save(): void {
    writeStateJson(getVersionHistoryPath(this.base), { versions: Object.fromEntries(this.versions) });
  }
}
