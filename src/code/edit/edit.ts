import { CtxosError } from '../../platform/index.ts';
import { findClosestName } from '../../text/index.ts';

/** One requested edit. The fields that are present determine its kind. */
export interface Edit {
  path?: string;
  slot?: string;
  symbol?: string;
  find?: string;
  replace?: string;
  all?: boolean;
  regex?: boolean;
  append?: string;
  prepend?: string;
  content?: string;
  delete?: boolean;
  moveTo?: string;
  rename?: string;
  /** With `find` and `rename`, the locations at which the whole word `find` is renamed. */
  at?: readonly string[];
  reapply?: string;
}

const EDIT_KINDS = ['replace', 'append', 'prepend', 'content', 'delete', 'moveTo', 'rename', 'reapply'] as const;
const EDIT_FIELDS = ['path', 'slot', 'symbol', 'find', 'all', 'regex', 'at', ...EDIT_KINDS];
export type EditKind = (typeof EDIT_KINDS)[number];

function throwBadInput(message: string): never {
  throw new CtxosError('bad_input', message);
}

/** Returns the kind of `edit`. Throws on incompatible fields, because guessing could write unintended content. */
export function getEditKind(edit: Edit): EditKind {
  const unknownField = Object.keys(edit).find((name) => !EDIT_FIELDS.includes(name));
  if (unknownField !== undefined) {
    const suggestion = findClosestName(unknownField, EDIT_FIELDS);
    throwBadInput(
      `An edit has no field ${unknownField}. ${suggestion ? `Did you mean ${suggestion}?` : `Use ${EDIT_FIELDS.join(', ')}.`}`,
    );
  }
  if (edit.regex && edit.find === undefined) throwBadInput('regex requires find, which holds the pattern.');
  const [kind, secondKind] = EDIT_KINDS.filter((name) => edit[name] !== undefined && edit[name] !== false);
  const hasSymbol = edit.slot !== undefined || edit.symbol !== undefined;
  if (edit.at !== undefined || (edit.find !== undefined && kind === 'rename' && !secondKind)) {
    if (
      edit.find === undefined ||
      kind !== 'rename' ||
      secondKind ||
      hasSymbol ||
      edit.regex ||
      !(edit.at ?? edit.path)
    )
      throwBadInput('To rename a word at some locations, pass only find, rename and at, such as at: ["a.ts:10"].');
    if (!/^\S+$/.test(edit.rename ?? '') || !edit.rename?.isWellFormed()) throwBadInput('rename must be one word.');
    return kind;
  }
  if (edit.find !== undefined && kind !== 'replace')
    throwBadInput('find requires replace. Pass replace: "" to remove the text.');
  if (!kind) throwBadInput(`An edit requires one of ${EDIT_KINDS.slice(0, -1).join(', ')}.`);
  if (secondKind) throwBadInput(`${kind} and ${secondKind} cannot be combined. Use two edits.`);
  if (kind === 'reapply') return kind;

  if (!edit.path && !edit.slot) throwBadInput('An edit requires path or slot.');
  if (kind === 'replace' && edit.find === undefined && !hasSymbol)
    throwBadInput('replace requires find, symbol or slot. To write a whole file use content.');
  if ((kind === 'content' || kind === 'moveTo') && hasSymbol)
    throwBadInput(`${kind} applies to a whole file. For a symbol use replace.`);
  if (kind === 'rename' && !hasSymbol) throwBadInput('rename requires symbol or slot. For a file use moveTo.');
  if (!Object.values(edit).every((value) => typeof value !== 'string' || value.isWellFormed())) {
    throwBadInput('The edit contains a lone surrogate, which cannot be encoded as UTF-8.');
  }
  return kind;
}
