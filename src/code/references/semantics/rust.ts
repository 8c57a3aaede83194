import { selectNode, selectText } from '../../languages/node-selector.ts';
import {
  DECLARATION_BINDER,
  LAST_CHILD_FORM,
  type LanguageSemantics,
  mapNodeTypes,
  type SemanticNode,
} from './semantics.ts';

/** Inside `mod tests { … }`, `super` is the file itself. */
function getModulePath(node: SemanticNode, pathText: string): string | undefined {
  const isPath = node.field === 'path' || node.type === 'use_declaration' || node.type === 'mod_item';
  if (!isPath || !/^(use_declaration|mod_item|identifier|crate|super|self)$/.test(node.type)) return undefined;
  return node.closest(({ type }) => type === 'mod_item') ? pathText.replace(/^super\b/, 'self') : pathText;
}

export const rustSemantics: LanguageSemantics = {
  binders: {
    ...mapNodeTypes(
      'function_item function_signature_item struct_item union_item enum_item trait_item type_item',
      DECLARATION_BINDER,
    ),
    ...mapNodeTypes('associated_type macro_definition', DECLARATION_BINDER),
    mod_item: { ...DECLARATION_BINDER, when: (node) => selectNode(node, '.body') },
    enum_variant: { value: '^ ^' },
    ...mapNodeTypes('const_item static_item field_declaration', { type: '.type' }),
    ...mapNodeTypes('let_declaration let_condition parameter', { names: '.pattern', type: '.type', value: '.value' }),
    for_expression: { names: '.pattern', iterable: '.value', scope: 'own' },
    match_arm: { names: '.pattern 0', value: '^ ^ .value', scope: 'own' },
    type_parameter: { denotes: 'placeholder', type: '.bounds' },
  },
  patterns: {
    ...mapNodeTypes('tuple_pattern slice_pattern', { parts: '*', extracts: 'item' as const }),
    ...mapNodeTypes('mut_pattern ref_pattern reference_pattern', { parts: '-1' }),
    tuple_struct_pattern: {
      parts: 'identifier|tuple_pattern|mut_pattern|ref_pattern|struct_pattern|tuple_struct_pattern',
    },
    struct_pattern: { parts: 'field_pattern', extracts: 'member', key: '.name' },
    field_pattern: { parts: '.pattern, .name' },
  },
  callables: mapNodeTypes('function_item function_signature_item closure_expression', {
    parameters: '.parameters parameter|identifier|tuple_pattern|reference_pattern',
    returns: '.return_type',
  }),
  containers: {
    ...mapNodeTypes('struct_item union_item enum_item', {}),
    trait_item: { supertypes: '.bounds *' },
    impl_item: { extends: '.type', supertypes: '.trait' },
    type_item: { supertypes: '.type', isAlias: true },
    mod_item: { isNamespace: true },
  },
  blocks: ['block', 'if_expression', 'while_expression', 'for_expression', 'match_arm', 'enum_variant'],
  expressionForms: {
    ...mapNodeTypes(
      'reference_type pointer_type dynamic_type abstract_type reference_expression unary_expression',
      LAST_CHILD_FORM,
    ),
    ...mapNodeTypes('try_expression await_expression parenthesized_expression block unsafe_block', LAST_CHILD_FORM),
    ...mapNodeTypes('trait_bounds bounded_type', { anyOf: '*' }),
    ...mapNodeTypes('string_literal integer_literal primitive_type boolean_literal', 'external' as const),
    ...mapNodeTypes('tuple_type tuple_expression', { tupleOf: '*' }),
    ...mapNodeTypes('generic_type generic_type_with_turbofish', { generic: '.type', arguments: '.type_arguments *' }),
    generic_function: { anyOf: '.function' },
    array_type: { listOf: '.element' },
    array_expression: { listOf: '0' },
    index_expression: { index: '0', key: '1' },
    struct_expression: { cast: '.name' },
    type_cast_expression: { cast: '.type' },
    call_expression: (node) =>
      /^(Some|Ok|(\w+::)*(Box|Arc|Rc|Pin|ManuallyDrop|Mutex|RwLock|RefCell)::(new|pin|clone|from_raw))$/.test(
        selectText(node, '.function=identifier|scoped_identifier') ?? '',
      )
        ? { anyOf: '.arguments 0' }
        : { call: '.function' },
  },
  keyedEntries: { field_initializer: ['.field', '.value'] },
  shorthands: ['shorthand_field_initializer', 'shorthand_field_identifier'],
  typeParameters: '.type_parameters type_parameter .name',
  self: /^[sS]elf$/,
  hasOpenTypes: true,
  requiresDeclarationBeforeUse: true,
  getModulePath,
  implicitlyCalledNames: /^main$/,
};
