import { selectText } from '../../languages/node-selector.ts';
import {
  DECLARATION_BINDER,
  LAST_CHILD_FORM,
  type LanguageSemantics,
  mapNodeTypes,
  type SemanticNode,
} from './semantics.ts';

const SELF_NAME = /^(self|cls)$/;
const typedBinder = { type: '.type', value: '.right' };
const isProperty = (node: SemanticNode) =>
  /^@\S*property\b/.test(selectText(node, '^=decorated_definition decorator') ?? '');

/** After `global x` or `nonlocal x`, an assignment to `x` creates no local binding. */
function isLocalBinding(node: SemanticNode): boolean {
  const enclosingFunction = node.closest(({ type }) => type === 'function_definition');
  const isOuterScopeDeclaration = (usage: SemanticNode) =>
    /^(global|nonlocal)_/.test(usage.parent?.type ?? '') && enclosingFunction?.contains(usage);
  return !node.file.findNameNodes(selectText(node, '.left') ?? '').some(isOuterScopeDeclaration);
}

export const pythonSemantics: LanguageSemantics = {
  binders: {
    class_definition: DECLARATION_BINDER,
    function_definition: [
      { type: '.return_type', value: '.body return_statement 0', when: isProperty },
      DECLARATION_BINDER,
    ],
    assignment: [
      {
        names: '.left .attribute',
        ...typedBinder,
        scope: 'type',
        when: (node) => SELF_NAME.test(selectText(node, '.left .object') ?? ''),
      },
      { names: '.left', ...typedBinder, when: isLocalBinding },
    ],
    typed_parameter: { names: '0', type: '.type' },
    ...mapNodeTypes('default_parameter typed_default_parameter', { type: '.type' }),
    ...mapNodeTypes('for_statement for_in_clause', { names: '.left', iterable: '.right' }),
    as_pattern: { names: '.alias *', value: '0' },
    named_expression: { value: '.value' },
  },
  patterns: {
    ...mapNodeTypes('pattern_list tuple_pattern list_pattern', { parts: '*', extracts: 'item' as const }),
    ...mapNodeTypes('list_splat_pattern dictionary_splat_pattern', { parts: '0' }),
  },
  callables: mapNodeTypes('function_definition lambda', { parameters: '.parameters *', returns: '.return_type' }),
  containers: { class_definition: { supertypes: '.superclasses identifier|attribute|subscript|call' } },
  blocks: ['list_comprehension', 'set_comprehension', 'dictionary_comprehension', 'generator_expression'],
  expressionForms: {
    ...mapNodeTypes('parenthesized_expression await type assignment named_expression', LAST_CHILD_FORM),
    ...mapNodeTypes('boolean_operator union_type', { anyOf: '*' }),
    ...mapNodeTypes('integer float true false concatenated_string comparison_operator', 'external' as const),
    ...mapNodeTypes('list set', { listOf: '*' }),
    ...mapNodeTypes('tuple expression_list', { tupleOf: '*' }),
    binary_operator: (node) => ({ anyOf: node.closest(({ type }) => type === 'type') ? '*' : [] }),
    // A type annotation may be a string (a forward reference).
    string: (node) => (node.parent?.type === 'type' ? { anyOf: 'string_content' } : 'external'),
    dictionary: { listOf: 'pair .value' },
    ...mapNodeTypes('list_comprehension set_comprehension generator_expression', { listOf: '.body' }),
    conditional_expression: { anyOf: ['0', '2'] },
    call: { call: '.function' },
    generic_type: { generic: '0', arguments: 'type_parameter *' },
    subscript: (node) =>
      /^(type|argument_list)$/.test(node.parent?.type ?? '') && /(^|\.)[A-Z]\w*$/.test(selectText(node, '.value') ?? '')
        ? { generic: '.value', arguments: '.subscript+' }
        : { index: '.value', key: '.subscript' },
  },
  keyedEntries: { keyword_argument: ['.name', '.value'] },
  self: SELF_NAME,
  super: /^super\(.*\)$/,
  constructors: ['__init__'],
  implicitlyCalledNames: /^__\w+__$/,
};
