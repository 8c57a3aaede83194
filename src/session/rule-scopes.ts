// Caches the paths to which the map's rules apply, so that a hook can tell without parsing them that none matches.
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { createAnchorPathMatcher } from '../anchors/index.ts';
import { computeSha256, listFilesRecursive } from '../platform/index.ts';
import { type Base, readStateJson, writeStateJson } from '../workspace/index.ts';

interface RuleScope {
  readonly deliveryKey: string;
  /** Files, directories and globs. Undefined if the rule applies to every file. */
  readonly paths?: readonly string[] | undefined;
}

const DOCUMENTS_DIRECTORY = 'docs';

const getRuleScopesPath = (base: Base) => join(base.stateDir, 'hook-rules-1.json');

/** Hashes the metadata of the map and its documents. */
export function getRulesFingerprint(base: Base): string {
  const documentPaths = listFilesRecursive(join(base.storeDir, DOCUMENTS_DIRECTORY));
  const fingerprints = ['graph.json', ...documentPaths.map((path) => join(DOCUMENTS_DIRECTORY, path))].map((path) => {
    const stats = lstatSync(join(base.storeDir, path), { throwIfNoEntry: false });
    return `${path} ${stats?.size} ${stats?.ctimeMs}`;
  });
  return computeSha256(fingerprints.join('\n')).slice(0, 24);
}

export function writeRuleScopes(base: Base, fingerprint: string, rules: readonly RuleScope[]): void {
  const scopes = rules.map(({ deliveryKey, paths }) => ({ deliveryKey, paths }));
  writeStateJson(getRuleScopesPath(base), { fingerprint, scopes });
}

/** Returns the rules that apply to any of `paths`. */
export function matchRules<Rule extends RuleScope>(rules: readonly Rule[], paths: readonly string[]): Rule[] {
  const matchesPath = createAnchorPathMatcher(rules.flatMap((rule) => rule.paths ?? []));
  return rules.filter((rule) => rule.paths?.some((scope) => paths.some((path) => matchesPath(scope, path))) ?? true);
}

/** Returns false only if every rule that applies to `paths` is in `deliveredKeys`. */
export function mayHaveNewRules(base: Base, paths: readonly string[], deliveredKeys: ReadonlySet<string>): boolean {
  if (!existsSync(join(base.storeDir, DOCUMENTS_DIRECTORY))) return false;
  const cache = readStateJson<{ fingerprint: string; scopes: RuleScope[] }>(getRuleScopesPath(base));
  if (cache?.fingerprint !== getRulesFingerprint(base)) return true;
  return matchRules(cache.scopes, paths).some(({ deliveryKey }) => !deliveredKeys.has(deliveryKey));
}
