import type { SyntaxNode } from '../node-selector.ts';
import { type LanguageQueries, parseQualifiedImport } from '../queries.ts';

const body = 'class_body|enum_class_body|function_body|block';

/** Classes, enums and interfaces share a node type. The keyword before the name distinguishes them. */
const createKeywordPredicate = (pattern: RegExp) => (node: SyntaxNode) =>
  pattern.test(node.text.slice(0, (node.childForFieldName('name')?.startIndex ?? 0) - node.startIndex));

export const kotlinQueries: LanguageQueries = {
  declarations: {
    class_declaration: [
      { kind: 'interface', when: createKeywordPredicate(/\binterface\s+$/), body },
      { kind: 'enum', when: createKeywordPredicate(/\benum\s+class\s+$/), body },
      { kind: 'class', body },
    ],
    object_declaration: [{ kind: 'class', body }],
    function_declaration: [{ kind: 'function', body }],
    secondary_constructor: [{ kind: 'method', name: '', fixedName: 'constructor', body }],
    property_declaration: [{ kind: 'variable', name: 'variable_declaration identifier', body: 'getter|setter' }],
    enum_entry: [{ kind: 'field', name: 'identifier', body }],
    type_alias: [{ kind: 'type', name: '.type' }],
  },
  decorators: ['annotation'],
  comments: ['line_comment', 'block_comment'],
  locals: ['lambda_literal', 'anonymous_function', 'anonymous_initializer', 'getter', 'setter'],
  imports: {
    import(node) {
      const [, path, alias] = /^import\s+([^\s;]+)(?:\s+as\s+(\w+))?/.exec(node.text) ?? [];
      return parseQualifiedImport(path, '.', alias);
    },
  },
  calls: { call_expression: '0', constructor_invocation: '0' },
  members: { navigation_expression: ['0', '-1'] },
  nameWrappers: { user_type: 'identifier', nullable_type: '0' },
  testSignature: /@(Parameterized|Repeated)?Test\b/,
};
