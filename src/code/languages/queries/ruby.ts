import { type SyntaxNode, selectText } from '../node-selector.ts';
import { createModuleImport, type ImportMatch, type LanguageQueries } from '../queries.ts';

function parseRequire(call: SyntaxNode): ImportMatch[] {
  const method = selectText(call, '.method');
  if (method !== 'require' && method !== 'require_relative') return [];
  const source = selectText(call, '.arguments 0=string');
  return createModuleImport(
    source && method === 'require_relative' && !source.startsWith('.') ? `./${source}` : source,
  );
}

export const rubyQueries: LanguageQueries = {
  declarations: {
    method: [{ kind: 'function' }],
    singleton_method: [{ kind: 'method' }],
    class: [{ kind: 'class' }],
    module: [{ kind: 'module' }],
    assignment: [{ kind: 'variable', name: '.left=constant' }],
  },
  comments: ['comment'],
  imports: { call: parseRequire },
  calls: { call: '' },
  members: { call: ['.receiver', '.method'], scope_resolution: ['.scope', '.name'] },
  testCalls: {
    callee: /^(RSpec\.)?(describe|context|it|specify|test|feature|scenario)[ (]/,
    title: '.arguments 0=string|constant|scope_resolution',
    body: '.block',
  },
  testSignature: /^def test_/,
};
