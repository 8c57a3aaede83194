import { type SyntaxNode, selectNodes, selectText } from '../node-selector.ts';
import { type ImportMatch, type LanguageQueries, parseQualifiedImport, replaceWithSpaces } from '../queries.ts';

const MAX_USE_DEPTH = 20;

function parseUseTree(node: SyntaxNode, prefix: readonly string[]): ImportMatch[] {
  if (node.type === 'use_list' || node.type === 'scoped_use_list') {
    if (prefix.length > MAX_USE_DEPTH) return [];
    const path = [...prefix, selectText(node, '.path') ?? ''];
    return selectNodes(node, '.list *, =use_list *').flatMap((part) => parseUseTree(part, path));
  }
  const segment = selectText(node, '=use_as_clause .path') ?? node.text;
  const path = [...prefix, segment === 'self' ? '' : segment].filter(Boolean).join('::');
  return parseQualifiedImport(path, '::', selectText(node, '.alias')).map((importEntry) => ({ ...importEntry, node }));
}

/** Matches a macro that wraps items, such as `cfg_if_unix! { … }`, up to the closing brace at the same indentation. */
const ITEM_MACRO = /^( {0,8})((?:\w+::)*\w+! \{)(\r?\n(?:(?:\1 .*)?\r?\n)+\1)\}/gm;
const STARTS_WITH_ITEM = /^\s*(#\[|\/\/\/|(pub|fn|impl|use|mod|struct|enum|trait|async|unsafe|const|type)\b|\w+! \{)/;
/**
 * Matches the `!` of standard expression macros and all of `vec!`. Blanking it makes them parse as calls and arrays.
 */
const EXPRESSION_MACRO =
  /!(?=\()(?<=\b(?:(?:debug_)?assert(?:_eq|_ne)?|e?print(?:ln)?|write(?:ln)?|format|panic|ready)!)|\bvec!(?=\[)/g;

function unwrapItemMacros(text: string): string {
  return text.replace(ITEM_MACRO, (match, indent: string, head: string, items: string) =>
    STARTS_WITH_ITEM.test(items) ? `${indent}${replaceWithSpaces(head)}${unwrapItemMacros(items)} ` : match,
  );
}

export const rustQueries: LanguageQueries = {
  declarations: {
    function_item: [{ kind: 'function' }],
    function_signature_item: [{ kind: 'function' }],
    struct_item: [{ kind: 'struct', body: '.body=field_declaration_list' }],
    union_item: [{ kind: 'struct' }],
    enum_item: [{ kind: 'enum' }],
    enum_variant: [{ kind: 'field', body: '.body=field_declaration_list' }],
    field_declaration: [{ kind: 'field', within: ['struct'] }],
    trait_item: [{ kind: 'interface' }],
    impl_item: [{ kind: 'impl', name: '.type' }],
    type_item: [{ kind: 'type' }],
    associated_type: [{ kind: 'type' }],
    mod_item: [{ kind: 'module' }],
    const_item: [{ kind: 'variable' }],
    static_item: [{ kind: 'variable' }],
    macro_definition: [{ kind: 'macro' }],
  },
  decorators: ['attribute_item'],
  comments: ['line_comment', 'block_comment'],
  imports: {
    use_declaration: (node) => selectNodes(node, '.argument').flatMap((tree) => parseUseTree(tree, [])),
    mod_item: (node) =>
      node.childForFieldName('body') ? [] : parseQualifiedImport(`self::${selectText(node, '.name')}`, '::'),
  },
  calls: { call_expression: '.function', macro_invocation: '.macro', struct_expression: '.name' },
  members: {
    field_expression: ['.value', '.field'],
    scoped_identifier: ['.path', '.name'],
    scoped_type_identifier: ['.path', '.name'],
  },
  nameWrappers: {
    generic_function: '.function',
    generic_type: '.type',
    generic_type_with_turbofish: '.type',
    reference_type: '.type',
    pointer_type: '.type',
    dynamic_type: '.trait',
    abstract_type: '.trait',
  },
  preprocess: (text) => unwrapItemMacros(text).replace(EXPRESSION_MACRO, replaceWithSpaces),
  testSignature: /#\[(\w+::)*(test|bench|rstest)[\](]/,
};
