import { selectNodes } from '../../languages/node-selector.ts';
import {
  type Binder,
  DECLARATION_BINDER,
  LAST_CHILD_FORM,
  type LanguageSemantics,
  mapNodeTypes,
  type SemanticNode,
} from './semantics.ts';

const JAVA_TYPES =
  'class_declaration record_declaration interface_declaration enum_declaration annotation_type_declaration';
const JVM_SEMANTICS = {
  self: /^this$/,
  super: /^super$/,
  hasImplicitSelf: true,
  hasOverloads: true,
  requiresDeclarationBeforeUse: true,
  implicitlyCalledNames: /^(main|toString|equals|hashCode)$/,
};

export const javaSemantics: LanguageSemantics = {
  ...JVM_SEMANTICS,
  binders: {
    ...mapNodeTypes(`${JAVA_TYPES} method_declaration annotation_type_element_declaration`, DECLARATION_BINDER),
    variable_declarator: { type: '^ .type', value: '.value' },
    ...mapNodeTypes('formal_parameter resource', { type: '.type', value: '.value' }),
    catch_formal_parameter: { type: 'catch_type *' },
    instanceof_expression: { type: '.right' },
    enum_constant: { value: '^ ^' },
    enhanced_for_statement: { type: '.type', iterable: '.value', scope: 'own' },
    type_parameter: { names: 'type_identifier', denotes: 'placeholder', type: 'type_bound *' },
  },
  callables: mapNodeTypes('method_declaration constructor_declaration lambda_expression', {
    parameters: '.parameters=identifier, .parameters *',
    returns: '.type',
  }),
  containers: {
    ...mapNodeTypes(JAVA_TYPES, {
      supertypes: <Node extends SemanticNode>(node: Node) => [
        ...selectNodes(node, '.superclass *'),
        ...selectNodes(node, 'super_interfaces|extends_interfaces type_list *'),
      ],
    }),
    object_creation_expression: { supertypes: '.type' },
  },
  blocks: ['block', 'for_statement', 'enhanced_for_statement', 'catch_clause', 'try_with_resources_statement'],
  expressionForms: {
    ...mapNodeTypes('parenthesized_expression wildcard', LAST_CHILD_FORM),
    ...mapNodeTypes('cast_expression object_creation_expression array_creation_expression', { cast: '.type' }),
    ...mapNodeTypes('string_literal integral_type boolean_type floating_point_type', 'external' as const),
    ternary_expression: { anyOf: ['.consequence', '.alternative'] },
    method_invocation: { call: '.name' },
    generic_type: { generic: '0', arguments: 'type_arguments *' },
    array_type: { listOf: '.element' },
    array_access: { index: '.array', key: '.index' },
  },
  assignments: { assignment_expression: ['.left', '.right'] },
  typeParameters: '.type_parameters * type_identifier',
};

const KOTLIN_TYPE = 'user_type|nullable_type';
const kotlinParameter: Binder = { names: 'identifier', type: KOTLIN_TYPE };

export const kotlinSemantics: LanguageSemantics = {
  ...JVM_SEMANTICS,
  binders: {
    ...mapNodeTypes('class_declaration object_declaration function_declaration', DECLARATION_BINDER),
    type_alias: { ...DECLARATION_BINDER, names: '.type' },
    ...mapNodeTypes('parameter class_parameter', kotlinParameter),
    variable_declaration: {
      ...kotlinParameter,
      value: '^=property_declaration call_expression|navigation_expression|identifier|as_expression',
      iterable: '^=for_statement 1',
    },
    enum_entry: { names: 'identifier', value: '^ ^' },
    type_parameter: { names: 'identifier', denotes: 'placeholder', type: KOTLIN_TYPE },
  },
  callables: {
    ...mapNodeTypes('function_declaration secondary_constructor anonymous_function', {
      parameters: 'function_value_parameters parameter',
      returns: `-2=${KOTLIN_TYPE}, -1=${KOTLIN_TYPE}, function_body call_expression`,
    }),
    lambda_literal: { parameters: 'lambda_parameters *' },
  },
  containers: {
    ...mapNodeTypes('class_declaration object_declaration object_literal', { supertypes: 'delegation_specifiers * 0' }),
    type_alias: { supertypes: KOTLIN_TYPE, isAlias: true },
  },
  blocks: ['block', 'for_statement', 'catch_block'],
  expressionForms: {
    ...mapNodeTypes('nullable_type constructor_invocation parenthesized_expression unary_expression', { anyOf: '0' }),
    ...mapNodeTypes('type_projection value_argument', LAST_CHILD_FORM),
    ...mapNodeTypes('string_literal number_literal', 'external' as const),
    user_type: { generic: 'identifier', arguments: 'type_arguments *' },
    as_expression: { cast: '.right' },
    call_expression: { call: '0', arguments: 'value_arguments *' },
    index_expression: { index: '0', key: '1' },
  },
  keyedEntries: { value_argument: ['-2=identifier', '-1'] },
  typeParameters: 'type_parameters * identifier',
};
