import { formatScorecardMetric, type ScorecardMetric } from '../memory/index.ts';

export const formatScorecard = (metrics: readonly ScorecardMetric[]) => metrics.map(formatScorecardMetric).join('\n');
