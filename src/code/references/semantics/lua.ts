import { selectNode, selectNodes, selectText } from '../../languages/node-selector.ts';
import { DECLARATION_BINDER, LAST_CHILD_FORM, type LanguageSemantics, mapNodeTypes } from './semantics.ts';

export const luaSemantics: LanguageSemantics = {
  binders: {
    function_declaration: { ...DECLARATION_BINDER, names: '.name=identifier, .name .field, .name .method' },
    assignment_statement: {
      names: 'variable_list identifier',
      value: 'expression_list 0',
      // Without `local`, only a top-level assignment introduces a name.
      when: (node) => selectNode(node, '^=variable_declaration|chunk'),
    },
    variable_declaration: { names: 'variable_list identifier' },
    for_generic_clause: { names: 'variable_list identifier' },
    for_numeric_clause: {},
    field: { value: '.value' },
  },
  callables: {
    function_declaration: { parameters: '.parameters *', owner: '.name .table' },
    function_definition: { parameters: '.parameters *' },
  },
  containers: { table_constructor: {} },
  blocks: ['block', 'for_statement'],
  expressionForms: {
    parenthesized_expression: LAST_CHILD_FORM,
    ...mapNodeTypes('string number', 'external' as const),
    function_call: (node) =>
      selectText(node, '.name') === 'setmetatable' ? { anyOf: '.arguments *' } : { call: '.name' },
  },
  self: /^self$/,
  // `function M.f()` adds `f` to the table that `M` is initialized with.
  findAddedMembers: (table, name) => {
    const variable = selectText(table, '^=expression_list ^ variable_list 0');
    return table.file
      .findNameNodes(name)
      .filter((node) => node.field !== 'table' && selectText(node, '^ .table') === variable && variable)
      .filter((node) => selectNode(node, '^ ^=function_declaration|variable_list'));
  },
  findModuleValue: (root) => selectNodes(root, 'return_statement expression_list 0').at(-1),
  implicitlyCalledNames: /^__\w+$/,
};
