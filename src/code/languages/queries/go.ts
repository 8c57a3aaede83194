import { selectText } from '../node-selector.ts';
import { createModuleImport, type DeclarationQuery, type LanguageQueries } from '../queries.ts';

const types: DeclarationQuery[] = [
  { kind: 'struct', when: '.type=struct_type', body: '.type field_declaration_list' },
  { kind: 'interface', when: '.type=interface_type' },
  { kind: 'type' },
];
const variables: DeclarationQuery[] = [{ kind: 'variable', name: '.name+=identifier' }];

/** Returns the last path segment without its version, by convention the package name: `yaml` for `gopkg.in/yaml.v3`. */
const inferPackageName = (source: string) => /([^/.-]+)(\.v\d+|\/v\d+|[.-]go)?$/.exec(source)?.[1] ?? '';

export const goQueries: LanguageQueries = {
  declarations: {
    function_declaration: [{ kind: 'function' }],
    method_declaration: [{ kind: 'method', owner: '.receiver 0 .type' }],
    type_declaration: { parts: 'type_spec|type_alias', each: types },
    const_declaration: { parts: 'const_spec', each: variables },
    var_declaration: { parts: 'var_spec, var_spec_list var_spec', each: variables },
    field_declaration: [{ kind: 'field', name: '.name+=field_identifier', within: ['struct'] }],
    method_elem: [{ kind: 'method', within: ['interface'] }],
  },
  comments: ['comment'],
  locals: ['func_literal'],
  imports: {
    import_spec(node) {
      const source = selectText(node, '.path') ?? '';
      const local = selectText(node, '.name') ?? inferPackageName(source);
      return createModuleImport(source, local === '.' ? '' : local);
    },
  },
  calls: { call_expression: '.function' },
  members: { selector_expression: ['.operand', '.field'], qualified_type: ['.package', '.name'] },
  nameWrappers: { pointer_type: '0', generic_type: '.type', parenthesized_type: '0', index_expression: '.operand' },
  testSignature: /^func (Test|Benchmark|Fuzz)\w*\(\w+ \*testing\.[TBF]\)/,
};
