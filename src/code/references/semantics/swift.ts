import {
  DECLARATION_BINDER,
  LAST_CHILD_FORM,
  type LanguageSemantics,
  mapNodeTypes,
  type SemanticNode,
} from './semantics.ts';

const TYPE = 'user_type|optional_type|array_type|dictionary_type';
const isExtension = (node: SemanticNode) => node.childForFieldName('declaration_kind')?.text === 'extension';

export const swiftSemantics: LanguageSemantics = {
  binders: {
    ...mapNodeTypes(
      'protocol_declaration function_declaration protocol_function_declaration typealias_declaration',
      DECLARATION_BINDER,
    ),
    class_declaration: { ...DECLARATION_BINDER, when: (node) => !isExtension(node) },
    ...mapNodeTypes('property_declaration protocol_property_declaration', {
      names: 'pattern .bound_identifier',
      type: 'type_annotation 0',
      value: '.value',
    }),
    ...mapNodeTypes('parameter lambda_parameter', { names: '.name=simple_identifier', type: TYPE }),
    enum_entry: { names: '.name+=simple_identifier', value: '^ ^' },
    for_statement: { names: '.item .bound_identifier', iterable: '.collection', scope: 'own' },
    if_statement: { names: '.bound_identifier', value: '2', scope: 'own' },
    guard_statement: { names: '.bound_identifier', value: '2' },
  },
  callables: {
    ...mapNodeTypes('function_declaration protocol_function_declaration init_declaration', {
      parameters: 'parameter',
      returns: TYPE,
    }),
    lambda_literal: { parameters: '.type lambda_function_type_parameters *' },
  },
  containers: {
    ...mapNodeTypes('class_declaration protocol_declaration', {
      supertypes: 'inheritance_specifier 0',
      extends: '.name=user_type',
    }),
    typealias_declaration: { supertypes: TYPE, isAlias: true },
  },
  blocks: ['statements', 'for_statement', 'if_statement'],
  expressionForms: {
    ...mapNodeTypes('try_expression await_expression optional_type value_argument', LAST_CHILD_FORM),
    ...mapNodeTypes('line_string_literal integer_literal', 'external' as const),
    postfix_expression: { anyOf: '0' },
    as_expression: { cast: '-1' },
    user_type: { generic: 'type_identifier', arguments: 'type_arguments *' },
    ...mapNodeTypes('array_type dictionary_type', { listOf: '-1' }),
    call_expression: { call: '0', arguments: 'call_suffix value_arguments *' },
  },
  keyedEntries: { value_argument: ['.name 0', '.value'] },
  self: /^[sS]elf$/,
  super: /^super$/,
  hasImplicitSelf: true,
  hasOpenTypes: true,
  hasOverloads: true,
  requiresDeclarationBeforeUse: true,
  constructors: ['init'],
  implicitlyCalledNames: /^(init|deinit|subscript)$/,
};
