import { selectNodes } from '../../languages/node-selector.ts';
import {
  DECLARATION_BINDER,
  LAST_CHILD_FORM,
  type LanguageSemantics,
  mapNodeTypes,
  type SemanticNode,
} from './semantics.ts';

const TYPES = 'class_declaration trait_declaration interface_declaration enum_declaration';
const getSupertypes = <Node extends SemanticNode>(node: Node) => [
  ...selectNodes(node, '.body use_declaration *'),
  ...selectNodes(node, 'base_clause|class_interface_clause *'),
];

export const phpSemantics: LanguageSemantics = {
  binders: {
    ...mapNodeTypes(`${TYPES} function_definition method_declaration`, DECLARATION_BINDER),
    ...mapNodeTypes('simple_parameter variadic_parameter', { type: '.type' }),
    property_promotion_parameter: { type: '.type', scope: 'type' },
    property_element: { type: '^ .type' },
    const_element: { names: '0' },
    enum_case: { value: '^ ^' },
    assignment_expression: { names: '.left=variable_name', value: '.right' },
    foreach_statement: { names: '1=variable_name, 1=pair *' },
    catch_clause: { type: '.type *' },
  },
  patterns: { variable_name: { parts: '0' } },
  callables: mapNodeTypes('function_definition method_declaration anonymous_function arrow_function', {
    parameters: '.parameters *',
    returns: '.return_type',
  }),
  containers: mapNodeTypes(`${TYPES} anonymous_class`, { supertypes: getSupertypes }),
  expressionForms: {
    ...mapNodeTypes(
      'variable_name named_type optional_type parenthesized_expression qualified_name argument',
      LAST_CHILD_FORM,
    ),
    ...mapNodeTypes('string encapsed_string', 'external' as const),
    union_type: { anyOf: '*' },
    object_creation_expression: { cast: '0' },
    function_call_expression: { call: '.function' },
    ...mapNodeTypes('member_call_expression nullsafe_member_call_expression scoped_call_expression', { call: '.name' }),
  },
  keyedEntries: { argument: ['.name', '-1'] },
  self: /^(\$this|self|static)$/,
  super: /^parent$/,
  constructors: ['__construct'],
  implicitlyCalledNames: /^__/,
};
