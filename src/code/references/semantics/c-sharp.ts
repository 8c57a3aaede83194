import { DECLARATION_BINDER, LAST_CHILD_FORM, type LanguageSemantics, mapNodeTypes } from './semantics.ts';

const TYPES = 'class_declaration record_declaration struct_declaration interface_declaration enum_declaration';

export const cSharpSemantics: LanguageSemantics = {
  binders: {
    ...mapNodeTypes(`${TYPES} method_declaration local_function_statement delegate_declaration`, DECLARATION_BINDER),
    ...mapNodeTypes('parameter property_declaration event_declaration catch_declaration', { type: '.type' }),
    ...mapNodeTypes('declaration_expression declaration_pattern', { type: '.type' }),
    variable_declarator: { type: '^ .type', value: '1' },
    enum_member_declaration: { value: '^ ^' },
    foreach_statement: { names: '.left', type: '.type', iterable: '.right', scope: 'own' },
    type_parameter: { denotes: 'placeholder' },
  },
  callables: mapNodeTypes('method_declaration local_function_statement constructor_declaration lambda_expression', {
    parameters: '.parameters=implicit_parameter, .parameters *',
    returns: '.returns, .type',
  }),
  containers: mapNodeTypes(TYPES, { supertypes: 'base_list *' }),
  blocks: ['block', 'for_statement', 'foreach_statement', 'catch_clause', 'using_statement'],
  expressionForms: {
    ...mapNodeTypes(
      'parenthesized_expression await_expression nullable_type argument postfix_unary_expression',
      LAST_CHILD_FORM,
    ),
    ...mapNodeTypes('cast_expression object_creation_expression', { cast: '.type' }),
    ...mapNodeTypes('string_literal predefined_type', 'external' as const),
    as_expression: { cast: '.right' },
    conditional_expression: { anyOf: ['.consequence', '.alternative'] },
    invocation_expression: { call: '.function' },
    generic_name: { generic: '0', arguments: 'type_argument_list *' },
    array_type: { listOf: '.type' },
    element_access_expression: { index: '.expression', key: '.subscript' },
  },
  keyedEntries: {
    argument: ['.name', '-1'],
    assignment_expression: ['^=initializer_expression assignment_expression .left', '.right'],
  },
  typeParameters: 'type_parameter_list * .name',
  self: /^this$/,
  super: /^base$/,
  hasImplicitSelf: true,
  hasOpenTypes: true,
  hasOverloads: true,
  implicitlyCalledNames: /^(Main|ToString|Equals|GetHashCode|Dispose|GetEnumerator)$/,
};
