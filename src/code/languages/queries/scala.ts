import { type SyntaxNode, selectNodes, selectText } from '../node-selector.ts';
import { type DeclarationQuery, type ImportMatch, type LanguageQueries, parseQualifiedImport } from '../queries.ts';

const variables: DeclarationQuery[] = [
  { kind: 'variable', name: '.pattern=identifier, .name, .pattern=identifiers|tuple_pattern identifier' },
];

function parseImport(node: SyntaxNode): ImportMatch[] {
  const segments = selectNodes(node, '.path+=identifier').map(({ text }) => text);
  const selectors = selectNodes(node, 'namespace_selectors *, namespace_wildcard|as_renamed_identifier');
  if (selectors.length === 0) return parseQualifiedImport(segments.join('.'), '.');
  return selectors.flatMap((selector) => {
    const name = selector.type === 'namespace_wildcard' ? '*' : selectText(selector, '.name, ');
    const imports = parseQualifiedImport([...segments, name].join('.'), '.', selectText(selector, '.alias'));
    return imports.map((entry) => ({ ...entry, node: selector }));
  });
}

export const scalaQueries: LanguageQueries = {
  declarations: {
    class_definition: [{ kind: 'class' }],
    object_definition: [{ kind: 'class' }],
    package_object: [{ kind: 'module' }],
    trait_definition: [{ kind: 'interface' }],
    enum_definition: [{ kind: 'enum' }],
    simple_enum_case: [{ kind: 'field' }],
    full_enum_case: [{ kind: 'field' }],
    type_definition: [{ kind: 'type' }],
    given_definition: [{ kind: 'variable' }],
    function_definition: [{ kind: 'function' }],
    function_declaration: [{ kind: 'function' }],
    val_definition: variables,
    var_definition: variables,
    val_declaration: variables,
    var_declaration: variables,
  },
  decorators: ['annotation'],
  comments: ['comment', 'block_comment'],
  locals: ['block', 'indented_block', 'lambda_expression'],
  imports: { import_declaration: parseImport },
  calls: { call_expression: '.function', instance_expression: '0' },
  members: { field_expression: ['.value', '.field'], stable_type_identifier: ['0', '-1'] },
  nameWrappers: { generic_function: '.function', generic_type: '.type' },
  testCalls: {
    callee: /^(test|it|describe|property)\("/,
    title: '.function .arguments 0=string',
    body: '.arguments=block|colon_argument',
  },
};
