import { selectText } from '../node-selector.ts';
import { createModuleImport, type LanguageQueries } from '../queries.ts';

export const shellQueries: LanguageQueries = {
  declarations: {
    function_definition: [{ kind: 'function' }],
    variable_assignment: [
      {
        kind: 'variable',
        name: '.name=variable_name',
        // `A=1 command` sets `A` for that command only.
        when: ({ parent }) => parent?.type !== 'command',
        range: (node) =>
          node.parent?.type === 'declaration_command' && node.parent.namedChildren.length === 1 ? [node.parent] : [],
      },
    ],
  },
  comments: ['comment'],
  locals: ['for_statement', 'while_statement', 'if_statement', 'case_statement', 'subshell'],
  imports: {
    command: (node) =>
      /^(source|\.)$/.test(selectText(node, '.name') ?? '') ? createModuleImport(selectText(node, '.argument')) : [],
  },
  calls: { command: '.name word' },
  members: {},
};
