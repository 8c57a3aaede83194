import { selectNodes, selectText } from '../../languages/node-selector.ts';
import {
  DECLARATION_BINDER,
  LAST_CHILD_FORM,
  type LanguageSemantics,
  mapNodeTypes,
  type SemanticNode,
} from './semantics.ts';

function getSupertypes<Node extends SemanticNode>(node: Node): Node[] {
  const mixins = selectNodes(node, '.body call').filter((call) =>
    /^(include|extend|prepend)$/.test(selectText(call, '.method') ?? ''),
  );
  return [...mixins.flatMap((call) => selectNodes(call, '.arguments *')), ...selectNodes(node, '.superclass 0')];
}

export const rubySemantics: LanguageSemantics = {
  binders: {
    ...mapNodeTypes('method singleton_method class module', DECLARATION_BINDER),
    ...mapNodeTypes('optional_parameter keyword_parameter splat_parameter block_parameter', {}),
    assignment: [
      { names: '.left=instance_variable', value: '.right', scope: 'type' },
      { names: '.left', value: '.right' },
    ],
  },
  patterns: { left_assignment_list: { parts: '*', extracts: 'item' } },
  callables: mapNodeTypes('method singleton_method block do_block lambda', { parameters: '.parameters *' }),
  containers: mapNodeTypes('class module', { supertypes: getSupertypes }),
  expressionForms: {
    parenthesized_statements: LAST_CHILD_FORM,
    ...mapNodeTypes('string integer hash array simple_symbol', 'external' as const),
    call: (node) => (selectText(node, '.method') === 'new' ? { cast: '.receiver' } : { call: '.method' }),
  },
  self: /^self$/,
  hasImplicitSelf: true,
  hasOpenTypes: true,
  constructors: ['initialize'],
  implicitlyCalledNames: /^(initialize|to_s|inspect|iterable|method_missing)$/,
};
