// Finds secrets whose own format identifies them.
import { defineKeywordPattern, type KeywordIndex } from './keyword-index.ts';
import type { Secret } from './secret.ts';

// Every repetition is bounded or cannot restart inside itself, which keeps the scan linear.
const TOKEN_FORMATS = [
  /gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}|gl(?:pat|rt|dt)-[\w-]{20,}/,
  /sk-(?=[\w-]{0,60}[A-Z0-9])[\w-]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{10,}|whsec_[A-Za-z0-9+/=]{20,}/,
  /A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}|AGE-SECRET-KEY-1[A-Z0-9]{50,}/,
  /x(?:ox[abeprs]|app)-[A-Za-z0-9-]{10,}|SG\.[\w-]{16,40}\.[\w-]{16,}|pypi-AgE[\w-]{30,}/,
  /(?:npm|hf|gsk|shpat|sbp|dop_v1|lin_api)_[A-Za-z0-9]{30,}|hvs\.[\w-]{24,}/,
  /eyJ(?<!-eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/,
];
const TOKEN = defineKeywordPattern(
  new RegExp(`\\b(?:${TOKEN_FORMATS.map(({ source }) => source).join('|')})`, 'y'),
  'ghp gho ghu ghs ghr git glp glr gld sk- sk_ rk_ whs AKI ASI AIz ya2 GOC AGE xox xap SG. pyp npm hf_ gsk shp sbp dop lin hvs eyJ'.split(
    ' ',
  ),
);

export function findTokens(_text: string, keywords: KeywordIndex): Secret[] {
  return keywords.findMatches(TOKEN).flatMap(({ 0: token, index }) => {
    // Lowercase words joined by hyphens, such as `sk-estimator-id-1`, are CSS classes and file names.
    if (/^sk(?:-(?:[a-z_]+|\d{1,3})){2,}$/.test(token)) return [];
    return { kind: 'token', start: index, end: index + token.length, contextStart: index };
  });
}
