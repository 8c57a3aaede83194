import { CtxosError, ignoreErrors } from '../../platform/index.ts';
import { formatCount, splitLines } from '../../text/index.ts';
import type { OperationContext } from '../../workspace/index.ts';
import { getParseStore } from '../index/parse-store.ts';
import type { Declaration } from '../languages/parse-result.ts';
import {
  type CodeTarget,
  createSlotStore,
  type FileTarget,
  type GroupTarget,
  getContextIndex,
  readMaskedText,
  type SymbolTarget,
} from '../targets/resolve-targets.ts';
import { type AnswerView, answerAboutTarget, type TargetQuestion } from './answers.ts';
import type { SearchView } from './pattern-search.ts';
import { findRelations, type Relation, type RelationView } from './relations.ts';

/** Undefined selects the code, with the outline as a fallback if the code exceeds the token budget. */
type ContentMode = 'code' | 'outline' | undefined;
export type ViewMode = ContentMode | Relation | TargetQuestion;

export interface FileView extends FileTarget {
  readonly mode: ContentMode;
  /** All lines of the file, regardless of `span`. */
  readonly lines: readonly string[];
  /** Parses on demand: only an outline needs declarations, and loading a parser is slow. Undefined if not parsed. */
  loadDeclarations(): Promise<readonly Declaration[] | undefined>;
}

export interface SymbolView extends SymbolTarget {
  readonly mode: ContentMode;
}

export interface DefinitionsView {
  readonly kind: 'definitions';
  readonly symbols: readonly SymbolTarget[];
  /** The view that was requested but not looked up for `symbols`, because there were too many. */
  readonly omittedView?: Relation | TargetQuestion;
}

/** The data of one section of a reply. A `GroupTarget` is shown as a list of its paths. */
export type CodeView = FileView | SymbolView | GroupTarget | RelationView | SearchView | DefinitionsView | AnswerView;

/** A directory or glob with more files than this is listed instead of read. */
const MAX_FILES_READ = 60;
const BYTES_PER_TOKEN = 3;

function readFileView(context: OperationContext, target: FileTarget, mode: ContentMode): FileView {
  const { path, span } = target;
  const text = readMaskedText(context, path);
  const lines = splitLines(text);
  if (span && lines.length > 0 && span.first > lines.length)
    throw new CtxosError('bad_range', `${path} has only ${formatCount(lines.length, 'line')}.`);
  const loadDeclarations = async () => (await getParseStore(context.base.cacheDir).parseText(path, text))?.declarations;
  return { ...target, mode, lines, loadDeclarations };
}

/** Returns a listing of the files of `group` that `views` omits, if there are any. */
function listUnreadFiles(group: GroupTarget, views: readonly FileView[]): GroupTarget[] {
  const paths = group.paths.filter((path) => !views.some((view) => view.path === path));
  return paths.length > 0
    ? [{ ...group, label: `${group.label}, not shown (binary, credentials or too large)`, paths }]
    : [];
}

function readIgnoredViews(context: OperationContext, group: GroupTarget, mode: ContentMode): CodeView[] {
  const views = group.paths.flatMap(
    (path) => ignoreErrors(() => readFileView(context, { kind: 'file', path }, mode)) ?? [],
  );
  return [...views, ...listUnreadFiles(group, views)];
}

async function readGroupViews(
  context: OperationContext,
  group: GroupTarget,
  mode: ContentMode,
  maxTokens: number,
): Promise<CodeView[]> {
  const { files } = await getContextIndex(context);
  if (group.isIgnored)
    return mode && group.paths.length <= MAX_FILES_READ ? readIgnoredViews(context, group, mode) : [group];
  const readablePaths = group.paths.filter((path) => files.get(path)?.searchable);
  const totalBytes = readablePaths.reduce((sum, path) => sum + (files.get(path)?.size ?? 0), 0);
  const shouldShowContent = mode !== undefined || (!group.isDirectory && totalBytes < maxTokens * BYTES_PER_TOKEN);
  if (!shouldShowContent || readablePaths.length === 0 || readablePaths.length > MAX_FILES_READ) return [group];
  const views = readablePaths.map((path) => readFileView(context, { kind: 'file', path }, mode));
  return [...views, ...listUnreadFiles(group, views)];
}

/** Reads what `mode` selects of `target`. Reading a slot's code records that the caller has seen its current version. */
export async function readTargetViews(
  context: OperationContext,
  target: CodeTarget,
  mode: ViewMode,
  maxTokens: number,
): Promise<CodeView[]> {
  if (mode === 'callers' || mode === 'callees' || mode === 'tests') return findRelations(target, mode, context);
  if (mode && mode !== 'code' && mode !== 'outline') return answerAboutTarget(context, mode, target);
  if (target.kind === 'group') return readGroupViews(context, target, mode, maxTokens);
  if (target.kind === 'file') return [readFileView(context, target, mode)];
  if (target.slot && mode !== 'outline')
    createSlotStore(context).recordVersion(target.slot, target.file, target.declaration);
  return [{ ...target, mode }];
}
