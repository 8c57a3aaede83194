import { type SyntaxNode, selectText } from '../node-selector.ts';
import { createModuleImport, type LanguageQueries } from '../queries.ts';

/** Classes, structs, enums and extensions share a node type. The keyword distinguishes them. */
const createKeywordPredicate = (word: string) => (node: SyntaxNode) => selectText(node, '.declaration_kind') === word;

export const swiftQueries: LanguageQueries = {
  declarations: {
    class_declaration: [
      { kind: 'struct', when: createKeywordPredicate('struct') },
      { kind: 'enum', when: createKeywordPredicate('enum') },
      { kind: 'impl', when: createKeywordPredicate('extension') },
      { kind: 'class' },
    ],
    protocol_declaration: [{ kind: 'interface' }],
    function_declaration: [{ kind: 'function' }],
    protocol_function_declaration: [{ kind: 'method' }],
    init_declaration: [{ kind: 'method', name: '', fixedName: 'init' }],
    deinit_declaration: [{ kind: 'method', name: '', fixedName: 'deinit' }],
    subscript_declaration: [{ kind: 'method', name: '', fixedName: 'subscript', body: 'computed_property' }],
    property_declaration: [{ kind: 'variable', name: '.name+ .bound_identifier', body: '.computed_value' }],
    protocol_property_declaration: [{ kind: 'field', name: '.name .bound_identifier' }],
    enum_entry: [{ kind: 'field', name: '.name+=simple_identifier' }],
    typealias_declaration: [{ kind: 'type' }],
    associatedtype_declaration: [{ kind: 'type' }],
  },
  decorators: ['attribute'],
  comments: ['comment', 'multiline_comment'],
  locals: ['lambda_literal', 'computed_property', 'willset_didset_block', 'for_statement', 'if_statement'],
  imports: { import_declaration: (node) => createModuleImport(selectText(node, 'identifier')) },
  calls: { call_expression: '0', constructor_expression: '.constructed_type' },
  members: { navigation_expression: ['.target', '.suffix .suffix'] },
  nameWrappers: { user_type: 'type_identifier', optional_type: '0' },
  testSignature: /@Test\b|\bfunc test[A-Z_\d]\w*\(\)/,
};
