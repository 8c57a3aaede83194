// Finds the declarations that a short intent names as code. The ranker weighs names among other words, and can miss them.
import type { CodeIndex } from '../index/code-index.ts';
import type { Declaration } from '../languages/parse-result.ts';
import { getFileRole } from '../search/file-role.ts';
import { type DeclarationMatch, findDeclarations } from '../targets/declaration-lookup.ts';
import { type CodeBlock, createFindingBlock } from './blocks.ts';
import type { WorkingSetEvidence } from './evidence.ts';
import { isCompoundName } from './identifiers.ts';
import { createFileLoader, getDeclarationSpan, isFunction, type SegmentedFile } from './segments.ts';

/** A longer text is a report, whose names are mostly the API that its author called, not the code to change. */
const MAX_INTENT_LENGTH = 900;
const MAX_NAMES = 6;
/** A name in more source files is too common to identify code, and too slow to look up. */
const MAX_MENTIONING_FILES = 40;
/** A larger type is represented by its likeliest method. */
const MAX_WHOLE_TYPE_TOKENS = 500;
const NAME_PATTERN = /(?<![\w./-])(`~?)?([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(\()?/g;

/** Lists the names that `text` writes as code: in a code span, as a call, with a qualifier, or as several words. */
function listCodeNames(text: string): string[] {
  const names = [...text.matchAll(NAME_PATTERN)].flatMap(([, codeSpan, name = '', call]) =>
    codeSpan || call || /\w\w[.:#]/.test(name) || isCompoundName(name) ? name : [],
  );
  return [...new Set(names)];
}

/** Lists the source files that may declare `name`, or none if there are too many. */
function listCandidatePaths(index: CodeIndex, name: string): string[] {
  const [member = '', owner = ''] = name.split(/\W+/).reverse();
  const ownerPaths = /^[A-Z]/.test(owner) ? new Set(index.findFilesMentioning(owner)) : undefined;
  const paths = index
    .findFilesMentioning(member)
    .filter((path) => (ownerPaths?.has(path) ?? true) && getFileRole(path) === 'source');
  return paths.length > MAX_MENTIONING_FILES ? [] : paths;
}

/** Returns the declaration of `name` in a ranked file or else in another, unless the name is ambiguous there. */
async function findNamedDeclaration(
  index: CodeIndex,
  { sources, pathFilter }: WorkingSetEvidence,
  name: string,
): Promise<DeclarationMatch | undefined> {
  const findMatches = async (paths: readonly string[]) =>
    (await findDeclarations(index, name, (path) => paths.includes(path) && (pathFilter?.(path) ?? true))).filter(
      ({ declaration }) => !/^(field|test|section)$/.test(declaration.kind),
    );
  const rankedMatches = await findMatches(sources.map(({ file }) => file.path));
  const matches = rankedMatches.length > 0 ? rankedMatches : await findMatches(listCandidatePaths(index, name));
  const symbols = new Set(matches.map(({ file, declaration }) => `${file.path}#${declaration.qualifiedName}`));
  // The last of several overloads is the implementation.
  return symbols.size === 1 ? matches.at(-1) : undefined;
}

function findLikeliestMethod({ sources }: WorkingSetEvidence, file: SegmentedFile, type: Declaration) {
  const rankedSymbols = sources.find((source) => source.file === file)?.ranking.symbols;
  return rankedSymbols
    ?.map(({ declaration }) => declaration)
    .find((declaration) => isFunction(declaration) && declaration.qualifiedName.startsWith(`${type.qualifiedName}.`));
}

function createDeclarationBlock(file: SegmentedFile, match: Declaration): CodeBlock {
  // Slots compare declarations by identity, and `match` can be from another parse of the same text.
  const declaration = file.declarations.find(({ nameStart }) => nameStart === match.nameStart);
  return createFindingBlock(file, { declaration, ...getDeclarationSpan(match) });
}

/** Returns the blocks in the order of their names in the intent. They may overlap. */
export async function findNamedBlocks(index: CodeIndex, evidence: WorkingSetEvidence): Promise<CodeBlock[]> {
  const { text } = evidence.query;
  const loadFile = createFileLoader(index);
  const blocks: CodeBlock[] = [];
  for (const name of text.length > MAX_INTENT_LENGTH ? [] : listCodeNames(text).slice(0, MAX_NAMES)) {
    let match = await findNamedDeclaration(index, evidence, name);
    // A member that does not exist yet will be added to its owner.
    const ownerName = /\b([A-Z]\w*)\W+\w+$/.exec(name)?.[1];
    if (!match && ownerName) match = await findNamedDeclaration(index, evidence, ownerName);
    const file = match && (await loadFile(match.file.path));
    if (!match || !file) continue;
    const [block, isType] = [createDeclarationBlock(file, match.declaration), !isFunction(match.declaration)];
    if (!isType || block.tokens <= MAX_WHOLE_TYPE_TOKENS) blocks.push(block);
    const method = isType && findLikeliestMethod(evidence, file, match.declaration);
    if (method) blocks.push(createDeclarationBlock(file, method));
  }
  return blocks;
}
