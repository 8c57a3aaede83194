// Fills the room that a working set leaves below a hook's limit, where omitted code would cost a turn.
import { type CodeBlock, type CodeRole, createFindingBlock, toCodeBlock } from './blocks.ts';
import type { WorkingSetContents } from './contents.ts';
import type { WorkingSetEvidence } from './evidence.ts';
import { isFunction } from './segments.ts';
import type { SelectableCode } from './selection.ts';

const MIN_FINDING_PROBABILITY = 0.02;
const [MIN_CANDIDATE_PROBABILITY, MAX_CANDIDATES] = [0.01, 10];
const [MAX_BLOCK_TOKENS, MAX_REMAINDER_TOKENS] = [1000, 400];
const MAX_OPTIONAL_BLOCKS = 24;
const ROLE_ORDER: readonly CodeRole[] = [
  'changelog',
  'imports',
  'fixture',
  'candidate',
  'dependency',
  'test',
  'caller',
];

/** Lists the rest of the type that has the likeliest code, if little of it is omitted. */
function listTypeRemainder(contents: WorkingSetContents): CodeBlock[] {
  const { file, first } = contents.blocks[0] ?? {};
  const owner = file?.segments.find((segment) => segment.first === first)?.owner;
  if (!file || !owner || isFunction(owner)) return [];
  const blocks = file.segments
    .filter((segment) => segment.owner === owner && !contents.overlapsBlock(file.path, segment))
    .map((segment) => toCodeBlock({ file, segment }, 'candidate'));
  return blocks.reduce((sum, { tokens }) => sum + tokens, 0) <= MAX_REMAINDER_TOKENS ? blocks : [];
}

interface OmittedCandidate extends SelectableCode {
  toBlock(): CodeBlock;
}

function listCandidateBlocks(candidates: readonly OmittedCandidate[]): CodeBlock[] {
  const getValue = ({ probability, getTokens }: OmittedCandidate) => probability / Math.sqrt(getTokens());
  return candidates
    .filter(({ probability }) => probability >= MIN_CANDIDATE_PROBABILITY)
    .sort((a, b) => getValue(b) - getValue(a))
    .slice(0, MAX_CANDIDATES)
    .map(({ toBlock }) => toBlock());
}

/** Lists the omitted code that an edit is likeliest to need. It leaves out the header of a long type, which says little. */
export function listOptionalBlocks(
  { findings, sources }: WorkingSetEvidence,
  contents: WorkingSetContents,
  omittedCandidates: readonly OmittedCandidate[],
): CodeBlock[] {
  const findingBlocks = findings
    .filter(
      ({ declaration, probability }) =>
        declaration && isFunction(declaration) && probability >= MIN_FINDING_PROBABILITY,
    )
    .sort((a, b) => b.probability - a.probability)
    .flatMap((finding) => {
      const source = sources.find(({ file }) => file === finding.file);
      return source ? createFindingBlock(source.file, finding) : [];
    });
  const relatedBlocks = contents.omittedBlocks.filter(
    ({ role, isPartial }) => role !== 'candidate' && !(isPartial && role === 'dependency'),
  );
  return [...listTypeRemainder(contents), ...findingBlocks, ...listCandidateBlocks(omittedCandidates), ...relatedBlocks]
    .filter((block) => block.tokens <= MAX_BLOCK_TOKENS && !contents.overlapsBlock(block.file.path, block))
    .sort((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role))
    .slice(0, MAX_OPTIONAL_BLOCKS);
}
