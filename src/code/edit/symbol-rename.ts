// Stages a rename, and reports every whole-word match of the old name that the change leaves.
import type { RenamePlan } from '../references/rename.ts';
import { classifyByPath, findWordOffsets, type MatchKind } from '../references/rename-matches.ts';
import { decodeSourceText } from '../source-text.ts';
import type { SplicedFile } from './edit-reports.ts';
import { createMentions, type Mention, sortMentions } from './mentions.ts';
import { createOffsetMapper } from './offset-mapping.ts';
import type { StagedChanges } from './staged-changes.ts';
import type { StagedProject } from './staged-project.ts';

export interface StagedRename {
  readonly oldName: string;
  readonly newName: string;
  readonly plan: RenamePlan;
}

export interface RenameReport {
  readonly kind: 'rename';
  readonly oldName: string;
  readonly newName: string;
  /** The lines that still contain `oldName` as a whole word. */
  readonly mentions: readonly Mention[];
  /** The lines that were renamed although the type of their receiver is unknown. */
  readonly inferredMentions: readonly Mention[];
  readonly dynamicLookups: readonly Mention[];
  readonly uncheckedSupertypes: readonly string[];
  /** The files that are too large to search. */
  readonly skippedPaths: readonly string[];
}

/** Converts the plan, whose offsets refer to the files on disk, to splices of the files as earlier edits left them. */
export function createRenameSplices(staged: StagedChanges, { plan }: StagedRename): SplicedFile[] {
  return plan.files.flatMap(({ path: originalPath, text, replacements }) => {
    const path = staged.moves.get(originalPath) ?? originalPath;
    const entry = replacements.length > 0 ? staged.get(path) : undefined;
    if (entry?.kind !== 'file') return [];
    const stagedText = decodeSourceText(path, entry.bytes);
    const mapOffset = createOffsetMapper(text, stagedText);
    const splices = replacements.flatMap((replacement) => {
      const [start, oldText] = [mapOffset(replacement.start), text.slice(replacement.start, replacement.end)];
      // An occurrence that an earlier edit rewrote is reported as a remaining match.
      const isIntact = start !== undefined && stagedText.startsWith(oldText, start);
      return isIntact ? { start, end: start + oldText.length, text: replacement.text } : [];
    });
    return { path, entry, splices };
  });
}

/** Locates the matches that the plan classified, and those that it inferred, in the file's `finalText`. */
function locateMatches(file: RenamePlan['files'][number], oldName: string, finalText: string) {
  const { text, replacements, matchKinds, inferredOffsets } = file;
  const kinds = new Map<number, MatchKind>();
  const shifts: { end: number; shift: number }[] = [];
  let [renamedText, copiedOffset] = ['', 0];
  for (const replacement of replacements) {
    renamedText += text.slice(copiedOffset, replacement.start);
    // An expanded shorthand keeps the old name for its other role.
    for (const offset of findWordOffsets(replacement.text, oldName)) kinds.set(renamedText.length + offset, 'other');
    [renamedText, copiedOffset] = [renamedText + replacement.text, replacement.end];
    shifts.push({ end: copiedOffset, shift: renamedText.length - copiedOffset });
  }
  const toRenamedOffset = (offset: number) => offset + (shifts.findLast(({ end }) => end <= offset)?.shift ?? 0);
  for (const [offset, kind] of matchKinds) {
    if (!replacements.some(({ start, end }) => start <= offset && offset < end))
      kinds.set(toRenamedOffset(offset), kind);
  }
  // Comparing the text after this rename keeps a renamed match from being aligned with a remaining one.
  const mapOffset = createOffsetMapper(renamedText + text.slice(copiedOffset), finalText);
  return {
    kinds: new Map([...kinds].map(([offset, kind]) => [mapOffset(offset), kind])),
    inferredOffsets: inferredOffsets.flatMap((offset) => mapOffset(toRenamedOffset(offset)) ?? []),
  };
}

export function createRenameReport(project: StagedProject, { oldName, newName, plan }: StagedRename): RenameReport {
  const plannedFiles = new Map(plan.files.map((file) => [project.staged.moves.get(file.path) ?? file.path, file]));
  const [mentions, inferredMentions]: [Mention[][], Mention[][]] = [[], []];
  for (const path of project.findFilesMentioning(oldName)) {
    const [text = '', planned] = [project.readText(path), plannedFiles.get(path)];
    const offsets = findWordOffsets(text, oldName);
    if (offsets.length === 0 && !planned?.inferredOffsets.length) continue;
    const { kinds, inferredOffsets = [] } = planned ? locateMatches(planned, oldName, text) : {};
    const defaultKind = planned ? 'use' : classifyByPath(path);
    mentions.push(
      createMentions(
        path,
        text,
        offsets.map((offset) => ({ offset, kind: kinds?.get(offset) ?? defaultKind })),
      ),
    );
    inferredMentions.push(
      createMentions(
        path,
        text,
        inferredOffsets.map((offset) => ({ offset, kind: 'use' })),
      ),
    );
  }
  return {
    kind: 'rename',
    oldName,
    newName,
    mentions: sortMentions(mentions.flat()),
    inferredMentions: sortMentions(inferredMentions.flat()),
    dynamicLookups: plan.dynamicLookups.map((lookup) => ({ ...lookup, kind: 'use' })),
    uncheckedSupertypes: plan.uncheckedSupertypes,
    skippedPaths: project.listOversizedPaths(),
  };
}
