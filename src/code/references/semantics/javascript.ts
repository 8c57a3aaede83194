import { selectNode, selectNodes, selectText } from '../../languages/node-selector.ts';
import {
  type Binder,
  type CallableRule,
  DECLARATION_BINDER,
  LAST_CHILD_FORM,
  type LanguageSemantics,
  mapNodeTypes,
  type SemanticNode,
} from './semantics.ts';
import { getRefValueForm, getVueCallForm } from './vue-reactivity.ts';

const callable: CallableRule = { parameters: '.parameters *, .parameter', returns: '.return_type, .type' };
const typedBinder = { type: '.type', value: '.value' };
const parameter: Binder = { names: '.pattern', ...typedBinder };
const createAssignmentBinder = (objectPattern: RegExp) => ({
  names: '.left .property',
  value: '.right',
  when: (node: SemanticNode) => objectPattern.test(selectText(node, '.left=member_expression .object') ?? ''),
});
const isParameterProperty = (node: SemanticNode) => /^(public|private|protected|readonly)\s/.test(node.text);

function findExportedNodes<Node extends SemanticNode>(root: Node, name: string): Node[] {
  return selectNodes(root, 'export_statement').flatMap((statement) => {
    if (selectNode(statement, '.source')) return [];
    if (name === 'default' && /\bexport\s+default\b/.test(statement.text.slice(0, 200))) {
      return selectNodes(statement, '.declaration .name, .value');
    }
    const specifiers = selectNodes(statement, 'export_clause export_specifier');
    return specifiers
      .filter((specifier) => selectText(specifier, '.alias, .name') === name)
      .flatMap((specifier) => selectNodes(specifier, '.name'));
  });
}

function findModuleExportsValue<Node extends SemanticNode>(root: Node): Node | undefined {
  const assignments = selectNodes(root, 'expression_statement assignment_expression');
  const last = assignments.findLast((node) => selectText(node, '.left') === 'module.exports');
  return last && selectNode(last, '.right');
}

const getHeritageTypes = <Node extends SemanticNode>(node: Node) =>
  selectNodes(node, 'class_heritage *').flatMap((clause) => selectNodes(clause, '.value, =implements_clause *, '));

/** Returns `T` of `{ [K in keyof T]: V }`, which has the keys of `T` unless an `as` clause renames them. */
const listMappedTypeSources = <Node extends SemanticNode>(node: Node) =>
  selectNodes(node, 'index_signature mapped_type_clause').flatMap((clause) =>
    selectNode(clause, '.alias') ? [] : selectNodes(clause, '.type=index_type_query 0'),
  );

export const javascriptSemantics: LanguageSemantics = {
  binders: {
    ...mapNodeTypes('function_declaration generator_function_declaration function_signature', DECLARATION_BINDER),
    ...mapNodeTypes(
      'class_declaration abstract_class_declaration interface_declaration type_alias_declaration',
      DECLARATION_BINDER,
    ),
    ...mapNodeTypes('enum_declaration internal_module', DECLARATION_BINDER),
    ...mapNodeTypes<Binder[]>('method_definition method_signature abstract_method_signature', [
      {
        type: '.return_type',
        value: '.body return_statement 0',
        when: (node) => /^(\w+ )*get\s+[^(\s]/.test(node.text),
      },
      DECLARATION_BINDER,
    ]),
    ...mapNodeTypes<Binder>('function_expression generator_function class', { ...DECLARATION_BINDER, scope: 'own' }),
    ...mapNodeTypes('variable_declarator public_field_definition property_signature enum_assignment', typedBinder),
    ...mapNodeTypes<Binder[]>('required_parameter optional_parameter', [
      { ...parameter, scope: 'type', when: isParameterProperty },
      parameter,
    ]),
    field_definition: { names: '.property', value: '.value' },
    enum_body: { names: '.name+' },
    pair: { names: '.key', value: '.value' },
    shorthand_property_identifier: { names: '', value: '' },
    for_in_statement: { names: '.left', iterable: '.right', scope: 'own', when: (node) => selectNode(node, '.kind') },
    catch_clause: { names: '.parameter', scope: 'own' },
    type_parameter: { denotes: 'placeholder', type: '.constraint, .value' },
    mapped_type_clause: { denotes: 'placeholder' },
    infer_type: { names: '0', denotes: 'placeholder' },
    index_signature: { scope: 'own' },
    assignment_expression: [
      { ...createAssignmentBinder(/^this$/), scope: 'type' },
      { ...createAssignmentBinder(/^(module\.)?exports$/), scope: 'exports' },
    ],
  },
  patterns: {
    object_pattern: {
      parts: 'shorthand_property_identifier_pattern|object_assignment_pattern|pair_pattern|rest_pattern',
      extracts: 'member',
      key: '.key, .left, =shorthand_property_identifier_pattern',
    },
    array_pattern: { parts: '*', extracts: 'item' },
    pair_pattern: { parts: '.value' },
    ...mapNodeTypes('assignment_pattern object_assignment_pattern', { parts: '.left' }),
    rest_pattern: { parts: '0' },
  },
  callables: {
    ...mapNodeTypes(
      'arrow_function method_definition method_signature abstract_method_signature function_signature',
      callable,
    ),
    ...mapNodeTypes('function_type constructor_type call_signature construct_signature', callable),
    ...mapNodeTypes('function_declaration generator_function_declaration function_expression generator_function', {
      ...callable,
      rebindsSelf: true,
    }),
  },
  containers: {
    ...mapNodeTypes('class_declaration abstract_class_declaration class', { supertypes: getHeritageTypes }),
    interface_declaration: {
      supertypes: (node) => [
        ...selectNodes(node, 'extends_type_clause *'),
        ...selectNodes(node, '.body call_signature|construct_signature|index_signature'),
      ],
    },
    type_alias_declaration: { supertypes: '.value', isAlias: true },
    object_type: {
      supertypes: (node) => [
        ...listMappedTypeSources(node),
        ...selectNodes(node, 'call_signature|construct_signature|index_signature'),
      ],
    },
    object: { supertypes: 'spread_element 0', isLiteral: true },
    enum_declaration: {},
    internal_module: { isNamespace: true },
  },
  blocks: ['statement_block', 'for_statement', 'for_in_statement', 'catch_clause', 'switch_body', 'conditional_type'],
  expressionForms: {
    ...mapNodeTypes(
      'parenthesized_expression await_expression sequence_expression type_annotation parenthesized_type',
      LAST_CHILD_FORM,
    ),
    ...mapNodeTypes(
      'non_null_expression readonly_type optional_type rest_type type_query constraint default_type',
      LAST_CHILD_FORM,
    ),
    ...mapNodeTypes('jsx_expression assignment_expression augmented_assignment_expression', LAST_CHILD_FORM),
    ...mapNodeTypes('union_type intersection_type', { anyOf: '*' }),
    ...mapNodeTypes('ternary_expression conditional_type', { anyOf: ['.consequence', '.alternative'] }),
    ...mapNodeTypes(
      'string template_string number regex true false unary_expression literal_type',
      'external' as const,
    ),
    predefined_type: (node) => (/^(any|unknown|object|void|never)$/.test(node.text) ? { anyOf: [] } : 'external'),
    binary_expression: (node) =>
      /^(\|\||&&|\?\?)$/.test(selectText(node, '.operator') ?? '') ? { anyOf: '*' } : 'external',
    as_expression: (node) => (selectNode(node, '1') ? { cast: '1' } : { anyOf: '0' }),
    satisfies_expression: { cast: '1' },
    type_assertion: { cast: '0 0' },
    instantiation_expression: { anyOf: '0' },
    call_expression: (node) => getVueCallForm(node) ?? { call: '.function' },
    member_expression: getRefValueForm,
    new_expression: { call: '.constructor' },
    generic_type: { generic: '.name', arguments: '.type_arguments *' },
    array_type: { listOf: '0' },
    array: { listOf: '*' },
    index_signature: { listOf: '.type' },
    tuple_type: { tupleOf: '*' },
    ...mapNodeTypes('required_parameter optional_parameter', { anyOf: '.type' }),
    subscript_expression: { index: '.object', key: '.index' },
    lookup_type: { index: '0', key: '1 0, 1' },
  },
  keyedEntries: { pair: ['.key', '.value'], jsx_attribute: ['0', '1'] },
  shorthands: ['shorthand_property_identifier', 'shorthand_property_identifier_pattern'],
  assignments: mapNodeTypes('assignment_expression augmented_assignment_expression', ['.left', '.right'] as const),
  typeParameters: '.type_parameters * .name',
  self: /^this$/,
  super: /^super$/,
  findExports: findExportedNodes,
  findModuleValue: findModuleExportsValue,
  getModulePath: (node) =>
    /^(require|import)$/.test(selectText(node, '=call_expression .function') ?? '')
      ? selectText(node, '.arguments 0=string')
      : undefined,
  constructors: ['constructor'],
  implicitlyCalledNames: /^(constructor|toString|toJSON|valueOf|then)$/,
};
