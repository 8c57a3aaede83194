import { redactSecrets } from '../../text/index.ts';

export type MigrationOwner = 'personal' | 'team' | 'enterprise';

/** The attributes of a memory that the migration rules use. */
export interface MigrationCandidate {
  readonly type: string;
  readonly text: string;
  readonly owner: string;
  readonly isSensitive: boolean;
  readonly isAnchored: boolean;
  readonly fromRepository: boolean;
  /** The reason that it cannot be migrated, even with `--include`. */
  readonly blockReason: string | undefined;
  /** True if the user passed its id to `--include`, which overrides the withholding rules. */
  readonly isIncluded: boolean;
}

export interface MigrationDecision {
  readonly outcome: 'kept' | 're-scoped' | 'redacted' | 'withheld';
  readonly why: string;
  /** The text after redaction. */
  readonly text: string;
}

const OWNER_RANK: Record<string, number> = { personal: 0, team: 1, enterprise: 2 };
/** These usually describe the person, so they are offered when leaving an organisation. */
const PERSONAL_TYPES = ['identity', 'preference'];
const PRIVATE_TYPES = ['identity', 'relationship'];

/** The reason for withholding a memory that no rule binds to the organisation, but that the user has not chosen. */
export const UNCHOSEN_REASON = 'may be yours: read it, then choose it with --include ID';

/** An owner that is none of the three, such as a company's name, counts as an enterprise. */
export const isLeavingOrganisation = (owner: string, targetOwner: MigrationOwner) =>
  (OWNER_RANK[owner] ?? 2) > (OWNER_RANK[targetOwner] ?? 0);

function getWithholdReason(memory: MigrationCandidate, targetOwner: MigrationOwner): string | undefined {
  const type = memory.type.toLowerCase();
  if (isLeavingOrganisation(memory.owner, targetOwner)) {
    if (memory.isSensitive) return 'organisation-bound: sensitive';
    if (!PERSONAL_TYPES.includes(type)) return `organisation-bound: ${type} memory`;
    if (memory.isAnchored) return "organisation-bound: tied to the organisation's code";
    // A type says nothing about the content: a preference can name a customer's discount.
    return memory.fromRepository ? "organisation-bound: the repository's text, not yours" : UNCHOSEN_REASON;
  }
  if (memory.owner !== 'personal' || targetOwner === 'personal') return undefined;
  return memory.isSensitive
    ? 'private: sensitive'
    : PRIVATE_TYPES.includes(type)
      ? `private: ${type} memory`
      : undefined;
}

const ADDRESS_PATTERN =
  /\bhttps?:\/\/[^\s<>)]*[\w/]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<![\w.-])(?:[\w-]+\.)+(?:internal|corp|lan|intranet)\b|\b\d{1,3}(?:\.\d{1,3}){3}\b/g;

/** Redacts the organisation's `name`, URLs, email addresses, internal host names and IP addresses. */
function redactOrganisation(text: string, name: string | undefined): string {
  const redactedText = text.replace(ADDRESS_PATTERN, '[REDACTED]');
  if (!name || name.length < 3) return redactedText;
  return redactedText.replace(
    new RegExp(`(?<![\\p{L}\\p{N}])${RegExp.escape(name)}(?![\\p{L}\\p{N}])`, 'giu'),
    '[REDACTED]',
  );
}

export function decideMigration(
  memory: MigrationCandidate,
  targetOwner: MigrationOwner,
  organisation: string | undefined,
): MigrationDecision {
  const withholdReason = memory.blockReason ?? (memory.isIncluded ? undefined : getWithholdReason(memory, targetOwner));
  if (withholdReason) return { outcome: 'withheld', why: withholdReason, text: memory.text };
  const isLeaving = isLeavingOrganisation(memory.owner, targetOwner);
  const text = redactSecrets(isLeaving ? redactOrganisation(memory.text, organisation) : memory.text).text;
  if (text !== memory.text)
    return { outcome: 'redacted', why: "moves without the organisation's name, addresses or secrets", text };
  if (memory.owner === targetOwner) return { outcome: 'kept', why: `already ${targetOwner}`, text };
  const reason = memory.isIncluded ? 'you chose it' : 'it is about the work';
  return { outcome: 're-scoped', why: `${memory.owner} → ${targetOwner}: ${reason}`, text };
}
