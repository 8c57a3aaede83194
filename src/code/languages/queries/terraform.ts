import { type SyntaxNode, selectNodes, selectText } from '../node-selector.ts';
import { createModuleImport, type LanguageQueries } from '../queries.ts';

const isTopLevel = (block: SyntaxNode) => block.parent?.parent?.type === 'config_file';
const isBlockOf = (pattern: RegExp) => (block: SyntaxNode) =>
  isTopLevel(block) && pattern.test(selectText(block, 'identifier') ?? '');
const body = 'block_start';
const name = <N extends SyntaxNode>(block: N) =>
  selectNodes(block, 'string_lit template_literal, identifier').slice(-1);

export const terraformQueries: LanguageQueries = {
  declarations: {
    block: [
      {
        kind: 'struct',
        name,
        owner: 'string_lit template_literal',
        when: isBlockOf(/^(resource|data|ephemeral)$/),
        body,
      },
      { kind: 'variable', name, when: isBlockOf(/^(variable|output)$/), body },
      { kind: 'module', name, when: isTopLevel, body },
    ],
    attribute: [
      { kind: 'variable', name: 'identifier', when: (node) => selectText(node, '^ ^=block identifier') === 'locals' },
    ],
  },
  comments: ['comment'],
  imports: {
    attribute: (node) =>
      selectText(node, 'identifier') === 'source' && selectText(node, '^ ^=block identifier') === 'module'
        ? createModuleImport(selectText(node, 'expression'))
        : [],
  },
  calls: { function_call: 'identifier' },
  members: {},
};
