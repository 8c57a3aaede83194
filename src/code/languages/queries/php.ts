import { type SyntaxNode, selectNodes, selectText } from '../node-selector.ts';
import { createModuleImport, type ImportMatch, type LanguageQueries, parseQualifiedImport } from '../queries.ts';

function parseUseDeclaration(node: SyntaxNode): ImportMatch[] {
  const prefix = selectText(node, 'namespace_name');
  return selectNodes(node, 'namespace_use_clause, .body namespace_use_clause').flatMap((clause) => {
    const path = [prefix, selectText(clause, '0')].filter(Boolean).join('\\');
    return parseQualifiedImport(path, '\\', selectText(clause, '.alias')).map((importEntry) => ({
      ...importEntry,
      node: clause,
    }));
  });
}

const parseInclude = (node: SyntaxNode) =>
  createModuleImport(selectText(node, 'string|encapsed_string, 0 string|encapsed_string'));

export const phpQueries: LanguageQueries = {
  declarations: {
    function_definition: [{ kind: 'function' }],
    method_declaration: [{ kind: 'function' }],
    class_declaration: [{ kind: 'class' }],
    trait_declaration: [{ kind: 'class' }],
    interface_declaration: [{ kind: 'interface' }],
    enum_declaration: [{ kind: 'enum' }],
    enum_case: [{ kind: 'field' }],
    const_declaration: { parts: 'const_element', each: [{ kind: 'variable', name: 'name' }] },
    property_declaration: { parts: 'property_element', each: [{ kind: 'field', name: '.name name' }] },
  },
  decorators: ['attribute_list'],
  comments: ['comment'],
  imports: {
    namespace_use_declaration: parseUseDeclaration,
    require_expression: parseInclude,
    require_once_expression: parseInclude,
    include_expression: parseInclude,
    include_once_expression: parseInclude,
  },
  calls: {
    function_call_expression: '.function',
    member_call_expression: '',
    nullsafe_member_call_expression: '',
    scoped_call_expression: '',
    object_creation_expression: 'name|qualified_name',
  },
  members: {
    member_call_expression: ['.object', '.name'],
    nullsafe_member_call_expression: ['.object', '.name'],
    scoped_call_expression: ['.scope', '.name'],
    member_access_expression: ['.object', '.name'],
    nullsafe_member_access_expression: ['.object', '.name'],
    class_constant_access_expression: ['0', '1'],
  },
  nameWrappers: { qualified_name: '-1', named_type: '0', optional_type: '0' },
  testSignature: /#\[Test\]|\bfunction test[A-Z_\d]/,
};
