import { selectText } from '../../languages/node-selector.ts';
import { DECLARATION_BINDER, type LanguageSemantics } from './semantics.ts';

export const shellSemantics: LanguageSemantics = {
  binders: {
    function_definition: DECLARATION_BINDER,
    variable_assignment: {
      when: (node) =>
        /^(local|declare|typeset)\b/.test(selectText(node, '^=declaration_command') ?? '') ||
        !node.closest(({ type }) => type === 'function_definition'),
    },
  },
  callables: { function_definition: { parameters: 'none' } },
  containers: {},
  expressionForms: {},
  isName: ({ type, field, parent }) =>
    type === 'variable_name' || (type === 'word' && (field === 'name' || parent?.type === 'command_name')),
};
