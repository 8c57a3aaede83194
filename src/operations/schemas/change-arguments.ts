import { isPlaceholder, isRecord } from '../arguments.ts';

type Fields = Record<string, unknown>;

/** The names that other edit tools use for each field, in lower case and without underscores. */
const ALIASES_BY_FIELD = {
  path: 'file filepath filename relativepath targetfile',
  find: 'old oldtext oldstring oldstr oldcode oldcontent search searchtext',
  replace: 'new newtext newstring newstr newcode replacement replacetext replacewith',
  all: 'replaceall global',
  regex: 'isregex useregex regexp isregexp',
  content: 'contents filetext',
  moveTo: 'moveto newpath destination',
  rename: 'newname renameto',
};
const FIELD_BY_ALIAS = new Map(
  Object.entries(ALIASES_BY_FIELD).flatMap(([field, aliases]) => aliases.split(' ').map((alias) => [alias, field])),
);
const ACTION_FIELDS = ['replace', 'append', 'prepend', 'content', 'delete', 'moveTo', 'rename', 'reapply'];

/** Renames aliases. One that contradicts its field keeps its name, so it is rejected as unknown. */
function resolveAliases(fields: Fields): Fields {
  const resolved = { ...fields };
  for (const [name, value] of Object.entries(fields)) {
    const field = FIELD_BY_ALIAS.get(name.toLowerCase().replaceAll('_', '')) ?? name;
    const isFieldSet = field in resolved && !isPlaceholder(resolved[field]);
    if (field === name || (isFieldSet && resolved[field] !== value && !isPlaceholder(value))) continue;
    delete resolved[name];
    if (!isFieldSet) resolved[field] = value;
  }
  return resolved;
}

/**
 * Removes the placeholders of an edit. `replace: ""` remains if it has a target to delete, and `content: ""` if
 * `canWriteEmptyFile` is true and the edit has no other meaning.
 */
function normalizeEdit(rawFields: Fields, canWriteEmptyFile: boolean): Fields {
  const fields = resolveAliases(rawFields);
  const edit = Object.fromEntries(Object.entries(fields).filter(([, value]) => !isPlaceholder(value)));
  if (typeof edit.at === 'string') edit.at = [edit.at];
  const actions = ACTION_FIELDS.filter((name) => name in edit);
  if ('find' in edit && actions.join() === 'delete') {
    delete edit.delete;
    return { ...edit, replace: '' };
  }
  if (actions.length > 0) return edit;
  const hasTarget = 'find' in edit || 'symbol' in edit || 'slot' in edit || /\.\w+#[^/]+$/.test(String(edit.path));
  if (hasTarget) return fields.replace === '' ? { ...edit, replace: '' } : edit;
  return fields.content === '' && 'path' in edit && canWriteEmptyFile ? { ...edit, content: '' } : edit;
}

/** Resolves the aliases and empty values in the arguments of `change`. */
export function normalizeChangeArguments({ edits: rawEdits = [], ...fields }: Fields): Fields {
  const defaultPath = resolveAliases(fields).path;
  const edits = [rawEdits]
    .flat()
    .map((edit) => {
      if (!isRecord(edit)) return edit;
      // An edit that has only `content: ""` creates the file that the default path names.
      const isEmptyDefaultFile = Object.keys(edit).join() === 'content' && defaultPath;
      return normalizeEdit(isEmptyDefaultFile ? { ...edit, path: defaultPath } : edit, true);
    })
    .filter((edit) => !isPlaceholder(edit));
  const request = normalizeEdit(fields, edits.length === 0);
  const onlyVerifies =
    'verify' in request && ![...ACTION_FIELDS, 'path', 'slot', 'symbol', 'find'].some((name) => name in request);
  return edits.length > 0 || onlyVerifies ? { ...request, edits } : request;
}
