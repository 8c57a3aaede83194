import { readIfExists, writeAtomic } from '../platform/index.ts';
import { transformTextBytes } from '../text/index.ts';
import { type Base, getStorePath, loadProvenance, writeStoreFile } from '../workspace/index.ts';
import { POLICY_DOCUMENT_FILE } from './layout.ts';
import { type Grant, getTypeRule, type MemoryPolicy } from './policy.ts';

const OWNERSHIP_DESCRIPTIONS = {
  personal: "An agent's memory is usable at once and marked unreviewed. Nothing is versioned.",
  team: "An agent's memory is usable on its own machine, and is shared through git once a person approves it.",
  enterprise: 'No memory is retrieved or shared until a person approves it, and every memory expires.',
};
const REVIEW_DESCRIPTIONS = { none: 'not reviewed', later: 'reviewed while in use', first: 'reviewed before use' };

function formatGrant(grant: Grant): string {
  if (typeof grant === 'boolean') return grant ? 'everything' : 'nothing';
  const limits = Object.entries(grant).flatMap(([name, values]) =>
    values ? `${name} ${values.join('/') || 'none'}` : [],
  );
  return limits.length > 0 ? `only ${limits.join(' and ')}` : 'everything';
}

/** Describes `policy` in English, one sentence per line. */
export function formatPolicyLines(policy: MemoryPolicy): string[] {
  const types = Object.keys(policy.types).map((type) => {
    const { retentionDays, review, weight } = getTypeRule(policy, type);
    return `- ${type}: kept ${retentionDays ? `${retentionDays} days` : 'for ever'}, ${REVIEW_DESCRIPTIONS[review]}, weight ${weight}`;
  });
  const access = policy.access.map(
    ({ client, read, write }) =>
      `- ${JSON.stringify(client)} reads ${formatGrant(read)}, and writes ${formatGrant(write)}`,
  );
  return [
    `Ownership: ${policy.ownership}. ${OWNERSHIP_DESCRIPTIONS[policy.ownership]}`,
    `The user's other bases ${policy.mesh ? 'may' : 'may not'} search this one.`,
    'Types:',
    ...types,
    ...(access.length > 0
      ? [
          'Access, by the first rule that names the client:',
          ...access,
          '- any other client reads and writes everything',
        ]
      : ['Access: every client reads and writes everything.']),
  ];
}

const START_MARKER = '<!-- ctxos policy: generated from context_manifest.yaml, so change the rules there -->';
const END_MARKER = '<!-- ctxos policy end -->';
const GENERATED_BLOCK_PATTERN = /<!-- ctxos policy:(?:(?!<!-- ctxos policy:)[\s\S])*?<!-- ctxos policy end -->/;

const FIXED_RULES_SECTION = `## Always

- Only a person approves, rejects, edits or forgets a memory, or changes this policy.
- Pending, personal and sensitive memory stays out of git, the digest and the hub.
- \`delete\` can be undone. \`forget\` erases every copy that ctxos holds.
- Writes, reads, exports and refusals go into the audit trail, as ids without content.
`;

/** Regenerates the marked block of governance_policy.md. A missing file or block is added only if `create` is true. */
export async function refreshPolicyDocument(base: Base, policy: MemoryPolicy, create = false): Promise<void> {
  const provenance = await loadProvenance(base);
  const originalBytes = readIfExists(getStorePath(base, POLICY_DOCUMENT_FILE));
  const lines = formatPolicyLines(policy).map((line) => (line.startsWith('- ') ? line : `\n${line}`));
  const block = [START_MARKER, ...lines, '', END_MARKER].join('\n');
  if (!originalBytes && create)
    writeStoreFile(base, POLICY_DOCUMENT_FILE, `# Memory policy\n\n${block}\n\n${FIXED_RULES_SECTION}`);
  if (!originalBytes) return;
  const updatedBytes = transformTextBytes(originalBytes, (text) => {
    const matchLineEndings = (added: string) => added.replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n');
    return GENERATED_BLOCK_PATTERN.test(text) || !create
      ? text.replace(GENERATED_BLOCK_PATTERN, () => matchLineEndings(block))
      : text + matchLineEndings(`\n${block}\n`);
  });
  if (updatedBytes.equals(originalBytes)) return;
  // A backup would mark the rest of a cloned file as the user's own text.
  if (provenance.isRepositoryText(POLICY_DOCUMENT_FILE, originalBytes))
    writeAtomic(getStorePath(base, POLICY_DOCUMENT_FILE), updatedBytes);
  else writeStoreFile(base, POLICY_DOCUMENT_FILE, updatedBytes);
}
