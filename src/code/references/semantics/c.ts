import { selectNode } from '../../languages/node-selector.ts';
import {
  DECLARATION_BINDER,
  LAST_CHILD_FORM,
  type LanguageSemantics,
  mapNodeTypes,
  type SemanticNode,
} from './semantics.ts';

const TYPES = 'class_specifier struct_specifier union_specifier enum_specifier';
const hasBody = (node: SemanticNode) => selectNode(node, '.body');

/** C and C++. A function's name evaluates to its return type, and a call leaves that type unchanged. */
export const cSemantics: LanguageSemantics = {
  binders: {
    ...mapNodeTypes(TYPES, { ...DECLARATION_BINDER, when: hasBody }),
    ...mapNodeTypes('namespace_definition alias_declaration preproc_def preproc_function_def', DECLARATION_BINDER),
    ...mapNodeTypes('declaration field_declaration function_definition', { names: '.declarator+', type: '.type' }),
    ...mapNodeTypes('parameter_declaration optional_parameter_declaration', { names: '.declarator', type: '.type' }),
    type_definition: { names: '.declarator+', denotes: 'placeholder', type: '.type' },
    init_declarator: { names: '.declarator', type: '^ .type', value: '.value' },
    for_range_loop: { names: '.declarator', type: '.type', iterable: '.right', scope: 'own' },
    enumerator: {},
    type_parameter_declaration: { names: '0', denotes: 'placeholder' },
  },
  patterns: {
    ...mapNodeTypes('pointer_declarator array_declarator function_declarator', { parts: '.declarator' }),
    ...mapNodeTypes('reference_declarator parenthesized_declarator', { parts: '-1' }),
  },
  callables: {
    function_definition: {
      parameters: '.declarator .parameters *',
      owner: '.declarator .declarator .scope, .declarator -1 .declarator .scope',
    },
    lambda_expression: { parameters: '.declarator .parameters *' },
  },
  containers: {
    ...mapNodeTypes('class_specifier struct_specifier union_specifier', {
      supertypes: 'base_class_clause type_identifier|template_type|qualified_identifier',
    }),
    alias_declaration: { supertypes: '.type', isAlias: true },
    namespace_definition: { isNamespace: true },
  },
  blocks: ['compound_statement', 'for_statement', 'for_range_loop'],
  expressionForms: {
    ...mapNodeTypes('parenthesized_expression pointer_expression', LAST_CHILD_FORM),
    ...mapNodeTypes(TYPES, (node: SemanticNode) => ({ anyOf: hasBody(node) ? '' : '.name' })),
    ...mapNodeTypes('cast_expression new_expression compound_literal_expression', { cast: '.type' }),
    ...mapNodeTypes('string_literal primitive_type', 'external' as const),
    type_descriptor: { anyOf: '.type' },
    subscript_expression: { anyOf: '.argument' },
    call_expression: { call: '.function' },
    ...mapNodeTypes('template_type template_function', { generic: '.name', arguments: '.arguments *' }),
  },
  keyedEntries: { initializer_pair: ['.designator 0', '.value'] },
  self: /^this$/,
  hasImplicitSelf: true,
  hasOpenTypes: true,
  implicitlyCalledNames: /^main$/,
};
