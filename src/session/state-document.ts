// In a base that a team shares, each person's focus, next steps and markers are in a file of their own. No two people
// write the same file, so neither a hub nor git has to merge them.
import { join } from 'node:path';
import { listDirectory } from '../platform/index.ts';
import { MarkdownDocument } from '../text/index.ts';
import type { Base } from '../workspace/index.ts';

const PERSONAL_STATE_DIRECTORY = 'state';

export const isPersonalStatePath = (path: string) => /^state\/[^/]+\.md$/.test(path);

/** The path is the same on a case-insensitive file system, and valid on Windows. */
export function getPersonalStatePath(personName: string): string {
  const stem = personName.normalize('NFC').toLowerCase().replaceAll(' ', '-');
  const isReserved = /^((con|prn|aux|nul|com\d|lpt\d)?(\.|$))/.test(stem);
  return `${PERSONAL_STATE_DIRECTORY}/${isReserved ? '_' : ''}${stem.replace(/\.local\b/g, '-local')}.md`;
}

export const listPersonalStatePaths = (base: Base): string[] =>
  listDirectory(join(base.storeDir, PERSONAL_STATE_DIRECTORY))
    .map(({ name }) => `${PERSONAL_STATE_DIRECTORY}/${name}`)
    .filter(isPersonalStatePath);

export interface PersonalStateFiles {
  readonly ownPath: string;
  /** Undefined if the caller has no file yet. */
  readonly own: MarkdownDocument | undefined;
  /** Reads the other people's files, by path. An unreadable file is omitted. */
  readTeammates(): Map<string, MarkdownDocument>;
}

/** STATE.md of a store that has personal state files. `parseState` and `readStateMarker` read through to them. */
export class StateDocument extends MarkdownDocument {
  readonly personalFiles: PersonalStateFiles;

  constructor(raw: string, personalFiles: PersonalStateFiles) {
    super(raw);
    this.personalFiles = personalFiles;
  }
}
