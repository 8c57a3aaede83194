import { type SyntaxNode, selectNodes, selectText } from '../node-selector.ts';
import { createModuleImport, type ImportMatch, type LanguageQueries } from '../queries.ts';

function parseFromImport(node: SyntaxNode): ImportMatch[] {
  const source = selectText(node, '.module_name') ?? '';
  const imports = selectNodes(node, '.name+').map((clause) => {
    const imported = selectText(clause, '.name, ') ?? '';
    return { source, imported, local: selectText(clause, '.alias') ?? imported, node: clause };
  });
  return imports.length > 0 ? imports : createModuleImport(source);
}

export const pythonQueries: LanguageQueries = {
  declarations: {
    function_definition: [{ kind: 'function' }],
    class_definition: [{ kind: 'class' }],
    type_alias_statement: [{ kind: 'type', name: '.left 0 0, .left 0' }],
    assignment: [{ kind: 'variable', name: '.left=identifier, .left=pattern_list|tuple_pattern identifier' }],
  },
  wrappers: ['decorated_definition'],
  decorators: ['decorator'],
  comments: ['comment'],
  locals: ['for_statement', 'while_statement', 'with_statement'],
  imports: {
    import_statement: (node) =>
      selectNodes(node, '.name+').flatMap((clause) =>
        createModuleImport(selectText(clause, '.name, '), selectText(clause, '.alias') ?? clause.text),
      ),
    import_from_statement: parseFromImport,
  },
  calls: { call: '.function' },
  members: { attribute: ['.object', '.attribute'] },
  testSignature: /(^|\s)def test(_|[A-Z\d(])/,
};
