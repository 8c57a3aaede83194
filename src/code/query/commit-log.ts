// Finds the commits that changed a symbol, a line range, a file or a directory.
import { runGit } from '../../platform/index.ts';
import { computeDiffHunks, redactSecrets, splitLines } from '../../text/index.ts';
import { type OperationContext, STORE_NAME } from '../../workspace/index.ts';
import { containsPrivateKey, isCredentialFile } from '../index/credentials.ts';
import type { LineSpan } from '../source-text.ts';
import { type CodeTarget, formatTargetLabel, readMaskedText } from '../targets/resolve-targets.ts';
import { getUncommittedRange, readRevisionText } from './revisions.ts';

export interface LoggedCommit {
  readonly id: string;
  readonly date: string;
  readonly author: string;
  readonly subject: string;
  readonly body: string;
  /** The lines of the target that it removed and added, each prefixed with `-` or `+`. */
  readonly patchLines: readonly string[];
}

export interface HistoryView {
  readonly kind: 'history';
  readonly targetName: string;
  /** Newest first. */
  readonly commits: readonly LoggedCommit[];
  readonly hasUncommittedChanges: boolean;
  /** Why the last of `commits` may not be the first that changed the target. */
  readonly truncation: 'limit' | 'shallow' | undefined;
}

const MAX_COMMITS = 200;
const LOG_FORMAT = '--format=%x00%h%x00%as%x00%an%x00%s%x00%b%x00';
const FIELD_COUNT = 6;
const TRAILER_LINE = /^([\w-]+-by|Change-Id): .*$/gim;

/** Maps `span` of `newText` to the lines of `oldText` that it replaces. `span` is undefined if all its lines are new. */
function mapToCommittedLines(oldText: string, newText: string, { first, last }: LineSpan) {
  let [oldFirst, oldLast, isChanged] = [first, last, false];
  for (const { oldStart, oldLines, newStart, newLines } of computeDiffHunks(oldText, newText)) {
    const [newEnd, oldEnd] = [newStart + newLines, oldStart + oldLines];
    if (newEnd <= first) oldFirst = first + oldEnd - newEnd;
    else if (newStart <= first) oldFirst = oldStart;
    if (newEnd <= last) oldLast = last + oldEnd - newEnd;
    else if (newStart <= last) oldLast = oldEnd - 1;
    isChanged ||= newStart <= last && newEnd > first;
  }
  return { span: oldFirst <= oldLast ? { first: oldFirst, last: oldLast } : undefined, isChanged };
}

async function readCommits(root: string, logArguments: readonly string[], showsPatches: boolean) {
  const options = ['--literal-pathspecs', 'log', '--no-color', '--no-ext-diff', '--no-textconv', LOG_FORMAT];
  const fields = (await runGit(root, [...options, `-${MAX_COMMITS}`, ...logArguments]))?.split('\0').slice(1) ?? [];
  return Array.from({ length: fields.length / FIELD_COUNT }, (_, position): LoggedCommit => {
    const [id = '', date = '', author = '', subject = '', body = '', patch = ''] = fields.slice(position * FIELD_COUNT);
    const hunks = showsPatches && !containsPrivateKey(Buffer.from(patch)) ? patch.slice(patch.indexOf('\n@@')) : '';
    const changedLines = splitLines(hunks).filter((line) => /^[-+].*\S/.test(line));
    // Old versions may hold secrets that were since removed, so even source code is redacted.
    const redactedLines = splitLines(redactSecrets(changedLines.map((line) => line.slice(1)).join('\n')).text);
    return {
      id,
      date,
      author,
      subject: redactSecrets(subject).text,
      body: redactSecrets(body.replace(TRAILER_LINE, '').trim()).text,
      patchLines: redactedLines.map((line, offset) => `${changedLines[offset]?.[0] ?? ' '}${line}`),
    };
  });
}

async function readTargetLog(context: OperationContext, target: CodeTarget, head: string) {
  const { root } = context.base;
  if (target.kind === 'group') {
    const paths = target.isDirectory ? [target.label] : target.paths.slice(0, MAX_COMMITS);
    return { commits: await readCommits(root, ['--no-merges', '--', ...paths], false), hasUncommittedChanges: false };
  }
  const { path } = target;
  const [text, committedText] = [readMaskedText(context, path), await readRevisionText(root, head, path)];
  if (typeof committedText !== 'string') return { commits: [], hasUncommittedChanges: true };
  const lineSpan =
    target.kind === 'symbol' ? { first: target.declaration.firstLine, last: target.declaration.lastLine } : target.span;
  if (!lineSpan) {
    const commits = await readCommits(root, ['--follow', '--', path], false);
    return { commits, hasUncommittedChanges: text !== committedText };
  }
  const last = Math.min(lineSpan.last, splitLines(text).length);
  const { span, isChanged } = mapToCommittedLines(committedText, text, { first: lineSpan.first, last });
  const showsPatches = !isCredentialFile(path) && !path.split('/').includes(STORE_NAME);
  const commits = span ? await readCommits(root, [`-L${span.first},${span.last}:${path}`], showsPatches) : [];
  return { commits, hasUncommittedChanges: isChanged };
}

export async function findHistory(context: OperationContext, target: CodeTarget): Promise<HistoryView> {
  const { root } = context.base;
  const log = await readTargetLog(context, target, (await getUncommittedRange(root)).from);
  const isShallow = (await runGit(root, ['rev-parse', '--is-shallow-repository']))?.trim() === 'true';
  const truncation = log.commits.length === MAX_COMMITS ? 'limit' : isShallow ? 'shallow' : undefined;
  return { kind: 'history', targetName: formatTargetLabel(target), ...log, truncation };
}
