import { type SyntaxNode, selectText } from '../node-selector.ts';
import { createModuleImport, type LanguageQueries } from '../queries.ts';

const ASSIGNED_NAMES = 'variable_list identifier|dot_index_expression';
const getRequiredModule = (call: SyntaxNode) =>
  selectText(call, '.name') === 'require' ? selectText(call, '.arguments 0=string .content') : undefined;

export const luaQueries: LanguageQueries = {
  declarations: {
    function_declaration: [{ kind: 'function' }],
    assignment_statement: [
      {
        kind: 'function',
        name: ASSIGNED_NAMES,
        when: 'expression_list 0=function_definition',
        body: 'expression_list 0 .body',
      },
      {
        kind: 'variable',
        name: ASSIGNED_NAMES,
        when: (node) => selectText(node, 'expression_list 0=function_call .name') !== 'require',
      },
    ],
    field: [{ kind: 'method', name: '.name=identifier', when: '.value=function_definition', body: '.value .body' }],
  },
  wrappers: ['variable_declaration'],
  comments: ['comment'],
  locals: ['function_definition', 'for_statement', 'while_statement', 'if_statement', 'do_statement'],
  imports: {
    function_call: (call) =>
      createModuleImport(getRequiredModule(call), selectText(call, '^=expression_list ^ variable_list identifier')),
  },
  calls: { function_call: '.name' },
  members: { dot_index_expression: ['.table', '.field'], method_index_expression: ['.table', '.method'] },
  testCalls: {
    callee: /^(describe|it|test)\(/,
    title: '.arguments 0=string',
    body: '.arguments function_definition .body',
  },
};
