// Runs the ranker on each case, and collects the working set's inputs.
import type { CodeIndex } from '../../src/code/index/code-index.ts';
import { MAX_RANKED_FILES } from '../../src/code/query/findings.ts';
import { EMPTY_HISTORY } from '../../src/code/search/history.ts';
import type { RankingModels } from '../../src/code/search/model.ts';
import type { SearchCorpus } from '../../src/code/search/path-catalog.ts';
import { SHIPPED_MODELS, searchCorpus } from '../../src/code/search/rank.ts';
import { collectEvidence, type WorkingSetEvidence } from '../../src/code/working-set/evidence.ts';
import { tokenizeText } from '../../src/text/tokenize.ts';
import { getIssueTitle, loadCasesByRepo, type RetrievalCase } from './cases.ts';
import { openCases } from './training-cases.ts';

/** `title`: the issue's title alone. `unrelated`: the text of an issue of another repository. */
export type QueryKind = 'report' | 'title' | 'unrelated';

export interface WorkingSetCase {
  readonly benchCase: RetrievalCase;
  readonly kind: QueryKind;
  readonly intent: string;
  readonly index: CodeIndex;
  readonly evidence: WorkingSetEvidence;
}

/** One in this many training cases also has a `title` query, an `unrelated` query, or no git history. */
const [TITLE_INTERVAL, UNRELATED_INTERVAL, NO_HISTORY_INTERVAL] = [4, 7, 11];

/** Adds the members of `CodeIndex` that a working set needs beyond the corpus. */
function toCodeIndex(corpus: SearchCorpus): CodeIndex {
  const { searchable } = corpus;
  const members: Pick<CodeIndex, 'files' | 'findFilesMentioning'> = {
    files: new Map(searchable.map((file) => [file.path, file])),
    findFilesMentioning(identifier) {
      const rows = corpus.findPostings(tokenizeText(identifier).slice(-1))[0]?.files ?? searchable.keys();
      return [...rows].flatMap((row) => searchable[row]?.path ?? []);
    },
  };
  return { ...corpus, ...members } as CodeIndex;
}

/**
 * Yields the latest `casesPerRepo` cases of each repository that `filter` selects by its name or its data set.
 * `getModels` returns the ranker for a repository.
 */
export async function* iterateWorkingSetCases(
  dataDirectory: string,
  filter: readonly string[],
  casesPerRepo: number,
  getModels: (repo: string) => RankingModels = () => SHIPPED_MODELS,
): AsyncGenerator<WorkingSetCase> {
  const isSelected = ({ set, repo, patch }: RetrievalCase) => patch && (filter.includes(set) || filter.includes(repo));
  let unrelatedTexts: readonly string[] = [];
  for (const [repo, cases] of loadCasesByRepo(dataDirectory)) {
    if (!cases.some(isSelected)) continue;
    const selectedCases = (await openCases(dataDirectory, repo, cases))
      .filter(({ benchCase }) => isSelected(benchCase))
      .slice(-casesPerRepo);
    for (const [caseIndex, { benchCase, loadSnapshot }] of selectedCases.entries()) {
      const isSampled = (interval: number) =>
        benchCase.set === 'rebench' && Number.parseInt(benchCase.commit.slice(0, 6), 16) % interval === 0;
      const snapshot = loadSnapshot();
      const [index, history] = [
        toCodeIndex(snapshot.corpus),
        isSampled(NO_HISTORY_INTERVAL) ? EMPTY_HISTORY : snapshot.history,
      ];
      const unrelatedText = unrelatedTexts[caseIndex] ?? '';
      const intents: Record<QueryKind, string | false> = {
        report: benchCase.text,
        title: isSampled(TITLE_INTERVAL) && getIssueTitle(benchCase.text),
        unrelated: isSampled(UNRELATED_INTERVAL) && (isSampled(2) ? getIssueTitle(unrelatedText) : unrelatedText),
      };
      for (const [kind, intent] of Object.entries(intents) as [QueryKind, string | false][]) {
        if (!intent) continue;
        const ranked = await searchCorpus(intent, {
          corpus: index,
          history,
          models: getModels(repo),
          limit: MAX_RANKED_FILES,
        });
        yield { benchCase, kind, intent, index, evidence: await collectEvidence(index, history, intent, ranked) };
      }
    }
    unrelatedTexts = selectedCases.map(({ benchCase }) => benchCase.text);
  }
}
