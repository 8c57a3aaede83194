import './scorecard.css';
import { QueryResult } from '../components/query-result.tsx';
import { useQuery } from '../state.ts';

/** What each metric of the `scorecard` operation measures, by name. */
const EXPLANATIONS: Record<string, string> = {
  'cold-start reduction':
    'How often an agent that asked for its brief got a task, state or memories to resume from. Higher is better.',
  'retrieval precision':
    'Of the search hits that someone judged in the feedback log, the share that was useful. Higher is better.',
  'noise rate':
    'The share of current memories flagged as noise, stale, duplicate, contradictory or too general. Editing or confirming one on a later day clears its flag. Lower is better.',
  'portability success':
    'The share of items that imports, exports and migrations moved without leaving them behind. Higher is better.',
  'edit acceptance':
    'The share of reviewed memories that a person approved as written, instead of editing or rejecting them. Higher is better.',
  'forget integrity':
    'The share of erasures after which a scan of every store found no copy. Any shortfall needs attention.',
  'governance exceptions':
    'Requests that the policy denied, and governance problems in the feedback log. The audit trail lists each denial as “refuse”.',
  'recalls answered': 'The share of searches that had a hit and were not later logged as a miss. Higher is better.',
  'regression queries':
    'Queries from the feedback log, run again now: the share whose results agree with the feedback. Higher is better.',
  'code changes kept': 'The share of changes made through ctxos that were not undone. Higher is better.',
};

export const ScorecardPage = () => (
  <QueryResult query={useQuery('scorecard', {})}>
    {(metrics) => (
      <>
        <p class="muted">Each figure is counted from recorded use of this base. Browsing in this app is not counted.</p>
        <div class="scorecard">
          {metrics.map(({ name, unit, value, basis }) => (
            <article class="card" key={name} aria-label={name}>
              <h2>{name}</h2>
              <strong class={value === null ? 'muted' : undefined}>
                {value === null ? 'No data' : unit === 'share' ? `${Math.round(value * 100)}%` : value}
              </strong>
              <div class="basis">{basis.replace(/; see feedback add$/, '')}</div>
              <p class="muted">{EXPLANATIONS[name]}</p>
            </article>
          ))}
        </div>
      </>
    )}
  </QueryResult>
);
