import { type LanguageQueries, parseQualifiedImport, type StatementQuery } from '../queries.ts';

const fields: StatementQuery = { parts: '.declarator+', each: [{ kind: 'field' }] };

export const javaQueries: LanguageQueries = {
  declarations: {
    class_declaration: [{ kind: 'class' }],
    record_declaration: [{ kind: 'class' }],
    interface_declaration: [{ kind: 'interface' }],
    annotation_type_declaration: [{ kind: 'interface' }],
    annotation_type_element_declaration: [{ kind: 'function' }],
    enum_declaration: [{ kind: 'enum' }],
    enum_constant: [{ kind: 'field' }],
    method_declaration: [{ kind: 'function' }],
    constructor_declaration: [{ kind: 'method' }],
    compact_constructor_declaration: [{ kind: 'method' }],
    field_declaration: fields,
    constant_declaration: fields,
  },
  decorators: ['annotation', 'marker_annotation'],
  comments: ['line_comment', 'block_comment'],
  imports: {
    import_declaration: (node) => parseQualifiedImport(node.text.replace(/^import\s+(static\s)?|;$/g, ''), '.'),
  },
  calls: { method_invocation: '', object_creation_expression: '.type', method_reference: '' },
  members: {
    method_invocation: ['.object', '.name'],
    method_reference: ['0', '1'],
    field_access: ['.object', '.field'],
    scoped_identifier: ['.scope', '.name'],
    scoped_type_identifier: ['0', '-1'],
  },
  nameWrappers: { generic_type: '0' },
  testSignature: /@(Parameterized|Repeated)?Test\b/,
};
