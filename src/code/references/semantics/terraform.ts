import { selectNode } from '../../languages/node-selector.ts';
import type { LanguageSemantics } from './semantics.ts';

/** A reference such as `var.a` is matched by name. The label of a block is a name too. */
export const terraformSemantics: LanguageSemantics = {
  binders: { template_literal: { names: '' }, attribute: { names: 'identifier', scope: 'own' } },
  callables: {},
  containers: {},
  expressionForms: {},
  isName: (node) =>
    node.type === 'identifier' || selectNode(node, '=template_literal ^=string_lit ^=block') !== undefined,
};
