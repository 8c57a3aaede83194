// Moves the user's focus, next steps and markers from STATE.md to their personal state file, once a team shares the base.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { MarkdownDocument, readText } from '../text/index.ts';
import {
  type Base,
  getConnectionPath,
  getFileOrigin,
  getStorePath,
  hasStore,
  IGNORE_ALL,
  readLocalPersonName,
  readPersonRecord,
  removeStoreFile,
  savePersonRecord,
} from '../workspace/index.ts';
import { PERSONAL_STATE_TEMPLATE } from './core-file-templates.ts';
import { type SaveStoreMarkdown, withCoreFilesLock } from './core-files.ts';
import { parseOffsetTimestamp } from './freshness.ts';
import { readStoreMarkdown } from './read-store-markdown.ts';
import { backUpReplacedText } from './replaced-text-backup.ts';
import {
  PERSONAL_STATE_KEYS,
  parseStateFile,
  readFileMarker,
  removeStateMarkers,
  writeStateMarker,
  writeStateSection,
} from './state.ts';
import { getPersonalStatePath, listPersonalStatePaths } from './state-document.ts';

/** Returns whether the base has a hub, a store that ctxos has opened to git, or personal state files. */
export function hasPersonalState(base: Base): boolean {
  if (!hasStore(base)) return false;
  if (existsSync(getConnectionPath(basename(base.sharedDir))) || listPersonalStatePaths(base).length > 0) return true;
  const ignoreRules = readText(getStorePath(base, '.gitignore'))?.replaceAll('\r\n', '\n');
  return base.gitTop !== undefined && ignoreRules !== undefined && ignoreRules !== IGNORE_ALL;
}

/** Reads the personal state file `path`, or returns its template. */
export function openPersonalState(base: Base, path: string): MarkdownDocument {
  const document = readStoreMarkdown(base, path);
  return document?.lines.length ? document : MarkdownDocument.fromText(PERSONAL_STATE_TEMPLATE);
}

const readMarkerTime = (document: MarkdownDocument, name: 'updated' | 'offload') =>
  parseOffsetTimestamp(readFileMarker(document, name) ?? '');

function moveSections(base: Base, save: SaveStoreMarkdown, ownPath: string): void {
  let [shared, own] = [readStoreMarkdown(base, 'STATE.md'), openPersonalState(base, ownPath)];
  if (!shared) return;
  const [{ sections }, ownSections] = [parseStateFile(shared), parseStateFile(own).sections];
  const keys = PERSONAL_STATE_KEYS.filter((key) => sections[key]);
  // A checkout can bring back STATE.md from before the move.
  const isOutdated = (readMarkerTime(shared, 'updated') ?? Infinity) < (readMarkerTime(own, 'updated') ?? 0);
  if (isOutdated || (keys.length === 0 && readFileMarker(shared, 'updated') === undefined)) return;
  for (const name of ['updated', 'offload'] as const) {
    const time = readMarkerTime(shared, name);
    if (time !== undefined) own = writeStateMarker(own, name, time);
  }
  for (const key of keys) {
    if (ownSections[key]) backUpReplacedText(base, key, ownSections[key]);
    [own, shared] = [writeStateSection(own, key, sections[key]), writeStateSection(shared, key, '')];
  }
  save(ownPath, own, 'STATE.md');
  save('STATE.md', removeStateMarkers(shared, false));
}

/**
 * Records the user's name, and moves their state to the file of that name. `hubUser` replaces a name from git.
 * STATE.md is left unchanged unless the user wrote its current version.
 */
export async function migratePersonalState(base: Base, hubUser?: string): Promise<void> {
  if (!hasPersonalState(base)) return;
  const previous = readPersonRecord(base);
  const name = hubUser ?? (previous?.isFromHub ? previous.name : readLocalPersonName(base));
  const ownPath = getPersonalStatePath(name);
  const previousPath = previous && !previous.isFromHub ? getPersonalStatePath(previous.name) : ownPath;
  const stateFile = readStoreMarkdown(base, 'STATE.md');
  const { focus, next } = stateFile ? parseStateFile(stateFile).sections : { focus: '', next: '' };
  const hasContent = stateFile && (focus || next || readFileMarker(stateFile, 'updated'));
  const shouldMove = hasContent && (await getFileOrigin(base, 'STATE.md')) === 'own';
  const shouldRename = previousPath !== ownPath && (await getFileOrigin(base, previousPath)) === 'own';
  if (shouldMove || shouldRename)
    await withCoreFilesLock(base, (save) => {
      const renamed = shouldRename && !readStoreMarkdown(base, ownPath) && readStoreMarkdown(base, previousPath);
      if (renamed) {
        save(ownPath, renamed, previousPath);
        removeStoreFile(base, previousPath);
      }
      if (shouldMove) moveSections(base, save, ownPath);
    });
  savePersonRecord(base, { name, isFromHub: hubUser !== undefined || previous?.isFromHub === true });
}
