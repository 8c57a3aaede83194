import { formatTurnCitation } from '../memory/index.ts';
import { runGit } from '../platform/index.ts';
import { formatCount, formatList, splitLines } from '../text/index.ts';
import { type Base, fileMatchesErasure, hasStore, listAbsolutePaths, STORE_NAME } from '../workspace/index.ts';
import { type ErasurePlan, listRegisteredBases } from './plan.ts';

const MAX_GIT_PHRASES = 20;

async function findCopiesInGit({ mainRoot, gitTop }: Base, { memories, erasure }: ErasurePlan): Promise<string[]> {
  if (!gitTop) return [];
  const firstLines = erasure.phrases.map((phrase) => phrase.replace(/\n[\s\S]*|\.$/, '').slice(0, 200));
  const searchPhrases = [...new Set(firstLines)].slice(0, MAX_GIT_PHRASES);
  const searchTerms = [...memories.slice(0, 500).map(({ id }) => id), ...searchPhrases];
  // `git log -G` takes a POSIX pattern, which lacks the `\xNN` escapes that `RegExp.escape` emits.
  const pattern = searchTerms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  const logArguments = [
    'log',
    '--all',
    '--reflog',
    '--format=%h',
    '--no-patch',
    '--no-textconv',
    '--no-ext-diff',
    '-i',
  ];
  const grepArguments = ['grep', '-I', '-l', '-i', '-F', ...searchPhrases.flatMap((phrase) => ['-e', phrase])];
  const [commits, staged, files] = await Promise.all([
    pattern ? runGit(mainRoot, [...logArguments, `-G${pattern}`, '--', STORE_NAME]) : '',
    searchPhrases.length > 0 ? runGit(mainRoot, [...grepArguments, '--cached', '--', STORE_NAME]) : '',
    searchPhrases.length > 0 ? runGit(mainRoot, [...grepArguments, '--untracked', '--', '.', `:!${STORE_NAME}`]) : '',
  ]).then((outputs) => outputs.map((output) => splitLines(output ?? '')));
  return [
    ...(commits?.length ? [`git history and its clones: ${formatList(commits, 5)}`] : []),
    ...(staged?.length && !commits?.length
      ? [`git's index and objects: ${formatCount(staged.length, 'staged file')}`]
      : []),
    ...(files?.length ? [`the project's own files: ${formatList(files, 5)}`] : []),
  ];
}

/** Describes the known copies that are outside the stores of `plan.bases`. */
export async function findUnreachableCopies(base: Base, plan: ErasurePlan): Promise<string[]> {
  const { erasure, erasables, bases, turns } = plan;
  const roots = new Set(bases.map(({ mainRoot }) => mainRoot));
  const basesWithCopies = listRegisteredBases().filter(
    (other) =>
      other.root === other.mainRoot &&
      !roots.has(other.root) &&
      hasStore(other) &&
      listAbsolutePaths(other.storeDir).some((path) => fileMatchesErasure(path, erasure)),
  );
  const citations = [...erasure.ids, ...turns.map(formatTurnCitation)];
  return [
    ...(await findCopiesInGit(base, plan)),
    ...new Set(
      bases.flatMap((plannedBase) =>
        erasables.flatMap((erasable) => erasable.listUnreachableCopies?.(plannedBase, citations) ?? []),
      ),
    ),
    ...basesWithCopies.map(({ root }) => `the base ${root}, which has its own copy: run forget there`),
    ...(turns.length > 0 ? ['the transcripts or exports that the turns came from'] : []),
  ];
}
