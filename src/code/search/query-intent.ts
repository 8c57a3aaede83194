import { type Features, type FeatureVector, getFeature } from './feature-vector.ts';
import type { FileRole } from './file-role.ts';
import type { SearchQuery } from './query.ts';

interface RolePattern {
  readonly role: FileRole;
  /** Matches an explicit request for files of `role`. */
  readonly explicitPattern: RegExp;
  /** Matches a query that may concern either such files or the code that handles them. */
  readonly implicitPattern?: RegExp;
}

const TEST_NOUN = '(tests?|specs?)( cases?| files?| suites?)?';
const REQUEST_WORDS =
  '((find|show|list|locate|fix|add|write|update|extend|where|is|are|there|me|the|an?|all|any|existing|new|unit|integration|e2e|regression) )*';
/**
 * Matches a query whose subject is a test: "tests for the parser", "which tests cover retries", "fix the flaky login
 * test", "parser tests". Other uses of the word describe behaviour, as in "a fixture leaks into the next test".
 */
const TEST_REQUEST_PATTERN = new RegExp(
  [
    String.raw`^${REQUEST_WORDS}([\w.-]+ )?(?<!\b(skip|run|collect|ignore|report|mark)\w* )${TEST_NOUN}( (for|of|about|cover\w*|(that|which) (cover|check|exercise|verif|test)\w*)\b|\W*$)`,
    String.raw`^${REQUEST_WORDS}(which|what|failing|flaky|broken) ([\w.-]+ ){0,2}${TEST_NOUN}\b`,
    String.raw`^(where|how|is|are)\b.*\btested\W*$|测试|テスト`,
  ].join('|'),
  'i',
);

const ROLE_PATTERNS: readonly RolePattern[] = [
  {
    role: 'test',
    explicitPattern: TEST_REQUEST_PATTERN,
  },
  {
    role: 'doc',
    explicitPattern:
      /\b(docs?|documentation|guide|tutorial|manual) (for|of|on|about)\b|\b(documented|readme|changelog|release notes)\b|^(docs|documentation)\b|\b(docs|documentation|guide)\W*$|文档|ドキュメント/i,
    implicitPattern: /\b(docs|documentation|guide|tutorial|licen[cs]e|contributing)\b/i,
  },
  {
    role: 'config',
    explicitPattern:
      /\b(config(uration)?|settings|ya?ml|toml) files?\W*$|\b(ci|github) (config\w*|workflows?|actions?|pipeline|jobs?)\b|\b(dockerfile|makefile|tsconfig)\b|配置文件|設定ファイル/i,
    implicitPattern:
      /\b(config(uration)?|settings|ci|workflows?|dependency|dependencies|manifest|ya?ml|toml|docker)\b|配置|設定/i,
  },
  {
    role: 'example',
    explicitPattern: /\b(examples?|samples?|demos?|benchmarks?) (for|of|that)\b|\b(examples?|demo|benchmarks?)\W*$/i,
    implicitPattern: /\b(examples?|demos?|benchmarks?)\b/i,
  },
];

/**
 * Returns the roles that a short query mentions. They are ranked like source files, and boosted if the value is true.
 * Long queries get only `source`, because bug reports mention tests and docs incidentally.
 */
export function detectRequestedRoles(query: SearchQuery): Map<FileRole, boolean> {
  const requestedRoles = new Map<FileRole, boolean>([['source', false]]);
  if (query.brevity < 0.5) return requestedRoles;
  for (const { role, explicitPattern, implicitPattern } of ROLE_PATTERNS) {
    if (explicitPattern.test(query.title)) requestedRoles.set(role, true);
    else if (implicitPattern?.test(query.title)) requestedRoles.set(role, false);
  }
  return requestedRoles;
}

/** In log-odds. These are not fitted, because the training set of bug reports contains no such requests. */
export const SCORE_BONUS = {
  requestedRole: 5,
  requestedPath: 12,
  requestedName: 8,
  requestedPhrase: 10,
  innermostFrame: 2.5,
  copy: -3,
  derived: -30,
};

export interface RequestEvidence {
  readonly requestedRoles: ReadonlyMap<FileRole, boolean>;
  readonly features: Features;
  /** By catalog row: from 0 to 1, for a file that holds a message or key which the query requests. */
  readonly requestedPhraseScores: FeatureVector;
}

/**
 * Returns the function that gives a file's score adjustment for an explicitly requested role, path or phrase, or for being
 * a derived file.
 */
export function createPathBonusScorer(
  { brevity }: SearchQuery,
  { requestedRoles, features, requestedPhraseScores }: RequestEvidence,
) {
  const requestsRole = [...requestedRoles.values()].includes(true);
  const [pathMention, frameProximity] = [getFeature(features, 'pathMention'), getFeature(features, 'frameProximity')];
  return (role: FileRole, row: number): number => {
    const isRequestedRole = requestsRole && requestedRoles.get(role);
    const mentionScore =
      requestsRole && !isRequestedRole ? 0 : Math.max(pathMention[row] ?? 0, frameProximity[row] ?? 0);
    if (role === 'derived' && mentionScore * brevity < 1) return SCORE_BONUS.derived;
    return (
      (isRequestedRole ? SCORE_BONUS.requestedRole : 0) +
      SCORE_BONUS.requestedPhrase * (requestedPhraseScores[row] ?? 0) +
      SCORE_BONUS.requestedPath * Math.sqrt(mentionScore) * brevity
    );
  };
}
