import { selectText } from '../node-selector.ts';
import { createModuleImport, type LanguageQueries, parseQualifiedImport, type StatementQuery } from '../queries.ts';

const fields: StatementQuery = { parts: 'variable_declaration variable_declarator', each: [{ kind: 'field' }] };

export const cSharpQueries: LanguageQueries = {
  declarations: {
    class_declaration: [{ kind: 'class' }],
    record_declaration: [{ kind: 'class' }],
    struct_declaration: [{ kind: 'struct' }],
    interface_declaration: [{ kind: 'interface' }],
    enum_declaration: [{ kind: 'enum' }],
    enum_member_declaration: [{ kind: 'field' }],
    delegate_declaration: [{ kind: 'type' }],
    method_declaration: [{ kind: 'function' }],
    local_function_statement: [{ kind: 'function' }],
    constructor_declaration: [{ kind: 'method' }],
    destructor_declaration: [{ kind: 'method', fixedName: 'Finalize' }],
    operator_declaration: [{ kind: 'method', name: '.operator' }],
    indexer_declaration: [{ kind: 'method', name: '', fixedName: 'this', body: '.accessors, .value' }],
    property_declaration: [{ kind: 'field', body: '.accessors, .value' }],
    event_declaration: [{ kind: 'field', body: '.accessors' }],
    field_declaration: fields,
    event_field_declaration: fields,
  },
  decorators: ['attribute_list'],
  comments: ['comment'],
  imports: {
    using_directive(node) {
      const [path, alias] = [selectText(node, '-1'), selectText(node, '.name')];
      return alias ? parseQualifiedImport(path, '.', alias) : createModuleImport(path);
    },
  },
  calls: { invocation_expression: '.function', object_creation_expression: '.type' },
  members: {
    member_access_expression: ['.expression', '.name'],
    conditional_access_expression: ['.condition', 'member_binding_expression .name'],
    qualified_name: ['.qualifier', '.name'],
  },
  nameWrappers: { generic_name: '0', nullable_type: '.type' },
  testSignature: /\[(Fact|Theory|Test|TestCase|TestMethod)\b/,
};
