import type { Declaration } from '../languages/parse-result.ts';
import { getIndent } from '../source-text.ts';
import type { ParsedFile } from '../targets/parsed-file.ts';
import type { Edit } from './edit.ts';
import type { Placement, PlannedSplice } from './edit-reports.ts';
import { getIndentAt, trimCode } from './indentation.ts';
import { createSiblingInsertion, type InsertPosition } from './insert.ts';
import { isContainer, planMemberInsertion } from './member-insertion.ts';
import { createSymbolReplacement } from './replace-symbol.ts';
import {
  findChainedAssignment,
  includeHeredocBodies,
  overlapsOtherDeclaration,
  throwSharedStatement,
} from './shared-statements.ts';
import type { Splice } from './splice.ts';

type TextParser = (text: string) => Promise<ParsedFile>;

const detectReindentation = (splice: Splice, text: string) =>
  splice.text.includes(trimCode(text).trimStart()) ? undefined : ('reindented' as const);

async function planInsertion(
  file: ParsedFile,
  declaration: Declaration,
  position: InsertPosition,
  text: string,
  parseText: TextParser,
): Promise<PlannedSplice> {
  const siblingSplice = await createSiblingInsertion(file, declaration, position, text);
  const canHaveMembers = isContainer(file, declaration);
  const member =
    canHaveMembers && (await planMemberInsertion(file, declaration, { position, text, siblingSplice }, parseText));
  if (member) {
    const { splice, container } = member;
    return { splice, placement: { scope: container, adjustment: detectReindentation(splice, text) } };
  }
  const adjustment = detectReindentation(siblingSplice, text);
  const textIndent = getIndent(trimCode(text));
  const outerIndent = getIndentAt(file.text, declaration.docStart);
  const mayMeanMember = (canHaveMembers && position === 'append') || textIndent.length > outerIndent.length;
  if (declaration.kind === 'section' || !(mayMeanMember || adjustment || textIndent !== outerIndent))
    return { splice: siblingSplice };
  const scope = file.declarations[declaration.parent];
  return {
    splice: siblingSplice,
    placement: { scope, outsideOf: mayMeanMember ? declaration : undefined, adjustment },
  };
}

async function planReplacement(
  file: ParsedFile,
  declaration: Declaration,
  replacement: string,
  parseText: TextParser,
): Promise<PlannedSplice> {
  const parseDeclarations = async (text: string) => (await parseText(text)).declarations;
  const { splice, keepsDocstring } = await createSymbolReplacement(file, declaration, replacement, parseDeclarations);
  if (replacement.trim() === '') return { splice };
  const decorators = file.text.slice(declaration.decoratorStart, declaration.start).trim();
  const keepsDecorators = splice.text.includes(decorators) && !replacement.includes(decorators.split('\n')[0] ?? '');
  let adjustment: Placement['adjustment'] = detectReindentation(splice, replacement);
  if (keepsDecorators) adjustment = keepsDocstring ? 'decoratedAndDocumented' : 'decorated';
  else if (keepsDocstring) adjustment = 'documented';
  return { splice, placement: adjustment && { scope: file.declarations[declaration.parent], adjustment } };
}

/** Plans an insertion at `selected`, or its replacement or removal. */
export async function planSymbolEdit(
  file: ParsedFile,
  selected: Declaration,
  edit: Edit,
  parseText: TextParser,
): Promise<PlannedSplice> {
  if (selected.sharesStatement) throwSharedStatement(selected);
  const declaration = await includeHeredocBodies(file, selected);
  const chain = await findChainedAssignment(file, declaration);
  const position = edit.append === undefined ? 'prepend' : 'append';
  const insertedText = edit[position];
  if (insertedText !== undefined) {
    if (chain && !chain.isFirstTarget && position === 'prepend') throwSharedStatement(declaration);
    return planInsertion(file, declaration, position, insertedText, parseText);
  }

  const replacement = edit.replace ?? '';
  const isRemoval = replacement.trim() === '';
  if (chain && isRemoval) {
    const splice = chain.removal ?? throwSharedStatement(declaration);
    return { splice, placement: { scope: undefined, adjustment: 'split' } };
  }
  const assignsTarget = (target: string) => new RegExp(`(?<![\\w$])${RegExp.escape(target)}\\s*=`).test(replacement);
  if (chain && !(chain.isFirstTarget && chain.otherTargets.every(assignsTarget))) throwSharedStatement(declaration);
  if (isRemoval && overlapsOtherDeclaration(file, declaration)) throwSharedStatement(declaration);
  return planReplacement(file, declaration, replacement, parseText);
}
