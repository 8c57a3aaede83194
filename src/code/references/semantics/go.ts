import { selectNode, selectNodes, selectText } from '../../languages/node-selector.ts';
import {
  type CallableRule,
  DECLARATION_BINDER,
  LAST_CHILD_FORM,
  type LanguageSemantics,
  mapNodeTypes,
  type SemanticNode,
} from './semantics.ts';

const callable: CallableRule = { parameters: '.parameters *', returns: '.result' };
const isShortDeclaration = (node: SemanticNode) =>
  /^\s*:=/.test(node.file.text.slice(selectNode(node, '.left')?.endIndex, node.endIndex));
const getEmbeddedTypes = <Node extends SemanticNode>(node: Node) =>
  selectNodes(node, 'field_declaration_list field_declaration').flatMap((field) =>
    selectNode(field, '.name') ? [] : selectNodes(field, '.type'),
  );

export const goSemantics: LanguageSemantics = {
  binders: {
    ...mapNodeTypes('function_declaration method_declaration method_elem type_spec type_alias', DECLARATION_BINDER),
    ...mapNodeTypes('var_spec const_spec parameter_declaration field_declaration', {
      names: '.name+',
      type: '.type',
      value: '.value',
    }),
    variadic_parameter_declaration: { type: '.type', isVariadic: true },
    type_parameter_declaration: { names: '.name+', denotes: 'placeholder', type: '.type' },
    short_var_declaration: { names: '.left', value: '.right' },
    receive_statement: { names: '.left', value: '.right', when: isShortDeclaration },
    range_clause: { names: '.left', iterable: '.right', when: isShortDeclaration },
    type_switch_statement: { names: '.alias', scope: 'own' },
  },
  patterns: { expression_list: { parts: '*', extracts: 'result' } },
  callables: {
    ...mapNodeTypes('function_declaration func_literal function_type method_elem', callable),
    method_declaration: { ...callable, owner: '.receiver 0 .type' },
  },
  containers: {
    ...mapNodeTypes('type_spec type_alias', { supertypes: '.type', isAlias: true }),
    struct_type: { supertypes: getEmbeddedTypes },
    interface_type: { supertypes: 'type_elem *' },
  },
  blocks: [
    'block',
    'if_statement',
    'for_statement',
    'expression_switch_statement',
    'type_switch_statement',
    'expression_case',
    'type_case',
    'default_case',
    'communication_case',
  ],
  expressionForms: {
    ...mapNodeTypes(
      'pointer_type parenthesized_type parenthesized_expression type_elem type_constraint literal_element',
      LAST_CHILD_FORM,
    ),
    ...mapNodeTypes('type_assertion_expression type_conversion_expression composite_literal', { cast: '.type' }),
    ...mapNodeTypes('slice_type array_type implicit_length_array_type', { listOf: '.element' }),
    ...mapNodeTypes('interpreted_string_literal raw_string_literal int_literal binary_expression', 'external' as const),
    ...mapNodeTypes('expression_list parameter_list', (node: SemanticNode) =>
      selectNode(node, '1') ? { tupleOf: '*' } : LAST_CHILD_FORM,
    ),
    parameter_declaration: { anyOf: '.type' },
    slice_expression: { anyOf: '.operand' },
    unary_expression: (node) =>
      selectText(node, '.operator') === '<-' ? { index: '.operand', key: '.operator' } : LAST_CHILD_FORM,
    map_type: { listOf: '.value', key: '.key' },
    channel_type: { listOf: '.value' },
    generic_type: { generic: '.type', arguments: '.type_arguments *' },
    index_expression: { index: '.operand', key: '.index' },
    call_expression: (node) =>
      /^(new|make|append)$/.test(selectText(node, '.function') ?? '')
        ? { anyOf: '.arguments 0' }
        : { call: '.function' },
  },
  keyedEntries: { keyed_element: ['.key 0', '.value'] },
  typeParameters: '.type_parameters * .name+',
  hasOpenTypes: true,
  requiresDeclarationBeforeUse: true,
  hasStructuralInterfaces: true,
  loopsWithKeys: true,
  implicitlyCalledNames:
    /^(main|init|Error|String|GoString|Format|Unwrap|Is|As|Read|Write|Close|Seek|Flush|WriteString|WriteTo|ReadFrom|Len|Less|Swap|Scan|ServeHTTP|RoundTrip|Header|WriteHeader|Hijack|CloseNotify|Open|Stat|Readdir|Deadline|Done|Err|Value|(Unm|M)arshal(JSON|Text|Binary|XML|YAML))$/,
};
