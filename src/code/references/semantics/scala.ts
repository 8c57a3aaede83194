import { DECLARATION_BINDER, LAST_CHILD_FORM, type LanguageSemantics, mapNodeTypes } from './semantics.ts';

const TYPES = 'class_definition object_definition trait_definition enum_definition';

export const scalaSemantics: LanguageSemantics = {
  binders: {
    ...mapNodeTypes(`${TYPES} function_definition function_declaration type_definition`, DECLARATION_BINDER),
    ...mapNodeTypes('val_definition var_definition', { names: '.pattern', type: '.type', value: '.value' }),
    ...mapNodeTypes('val_declaration var_declaration parameter class_parameter binding', { type: '.type' }),
    ...mapNodeTypes('simple_enum_case full_enum_case', {}),
    given_definition: { type: '.return_type' },
    enumerator: { names: '0', iterable: '1' },
  },
  patterns: { tuple_pattern: { parts: '*', extracts: 'item' } },
  callables: {
    ...mapNodeTypes('function_definition function_declaration', {
      parameters: '.parameters+ *',
      returns: '.return_type',
    }),
    lambda_expression: { parameters: '.parameters=identifier, .parameters *' },
  },
  containers: mapNodeTypes(TYPES, { supertypes: '.extend .type+' }),
  blocks: ['block', 'indented_block', 'case_clause', 'for_expression'],
  expressionForms: {
    parenthesized_expression: LAST_CHILD_FORM,
    ...mapNodeTypes('string interpolated_string_expression integer_literal boolean_literal', 'external' as const),
    instance_expression: { cast: '0' },
    generic_function: { anyOf: '.function' },
    generic_type: { generic: '.type', arguments: '.type_arguments *' },
    call_expression: { call: '.function' },
  },
  self: /^this$/,
  super: /^super$/,
  hasImplicitSelf: true,
  hasOverloads: true,
  implicitlyCalledNames: /^(main|apply|unapply|update|toString|equals|hashCode)$/,
};
