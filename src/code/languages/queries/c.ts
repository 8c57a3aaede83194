import { type SyntaxNode, selectNode, selectText } from '../node-selector.ts';
import {
  createModuleImport,
  type DeclarationQuery,
  type LanguageQueries,
  replaceWithSpaces,
  type StatementQuery,
} from '../queries.ts';

/** True if `declarator` declares a function (`*f(void)`), false for a function pointer (`(*f)(void)`). */
function isFunction(declarator: SyntaxNode): boolean {
  let node: SyntaxNode | undefined = declarator;
  while (node && node.type !== 'function_declarator') node = selectNode(node, '.declarator, =reference_declarator 0');
  return node !== undefined && !selectNode(node, '.declarator=parenthesized_declarator');
}

const variables: StatementQuery = {
  parts: '.declarator+',
  each: [
    { kind: 'function', name: '', when: isFunction },
    { kind: 'variable', name: '' },
  ],
};
const createDefinitionQueries = (kind: DeclarationQuery['kind']): DeclarationQuery[] => [
  // In a typedef, the type is recorded under the typedef's name instead.
  { kind, when: (node) => selectNode(node, '.body') !== undefined && node.parent?.type !== 'type_definition' },
];
const TEST_MACRO = /^(TYPED_)?TEST(_[FP])?$/;

/** Macros that expand to a keyword or an attribute, in positions where an identifier would be invalid. */
const MARKER_MACRO_NAME = String.raw`\b[A-Z][A-Z\d]*_[A-Z\d_]+\b`;
const MARKER_MACROS = new RegExp(
  [
    String.raw`${MARKER_MACRO_NAME}(?<=^[ \t]{0,16}\w+)(?=\r?\n(?!\s{0,99}[-+*/|&?:<>{}=,;)]))`,
    String.raw`${MARKER_MACRO_NAME}(?<=\b(class|struct) \w+)(?= \w+\s{0,9}[:{])`,
    String.raw`${MARKER_MACRO_NAME}(?<!#\s{0,9}\w+ \w+)(?= (?!const\b)[\w:]+ [*&]*\w)`,
  ].join('|'),
  'gm',
);

export const cQueries: LanguageQueries = {
  declarations: {
    function_definition: [
      {
        kind: 'test',
        when: (node) => TEST_MACRO.test(selectText(node, '.declarator .declarator') ?? ''),
        name: '.declarator .parameters -1',
        owner: '.declarator .parameters 0',
      },
      { kind: 'function', name: '.declarator' },
    ],
    declaration: variables,
    field_declaration: variables,
    struct_specifier: createDefinitionQueries('struct'),
    union_specifier: createDefinitionQueries('struct'),
    enum_specifier: createDefinitionQueries('enum'),
    enumerator: [{ kind: 'field' }],
    type_definition: [
      {
        kind: 'struct',
        name: '.declarator+',
        when: '.type=struct_specifier|union_specifier .body',
        body: '.type .body',
      },
      { kind: 'enum', name: '.declarator+', when: '.type=enum_specifier .body', body: '.type .body' },
      { kind: 'type', name: '.declarator+' },
    ],
    preproc_def: [{ kind: 'macro', when: '.value' }],
    preproc_function_def: [{ kind: 'macro', body: '.value' }],
  },
  decorators: ['attribute_declaration'],
  comments: ['comment'],
  hasDetachedSemicolons: true,
  imports: { preproc_include: (node) => createModuleImport(selectText(node, '.path')?.replace(/^<|>$/g, '')) },
  calls: { call_expression: '.function' },
  members: { field_expression: ['.argument', '.field'] },
  nameWrappers: {
    function_declarator: '.declarator',
    pointer_declarator: '.declarator',
    array_declarator: '.declarator',
    init_declarator: '.declarator',
    parenthesized_declarator: '-1',
    attributed_declarator: '0',
  },
  preprocess: (text) => text.replace(MARKER_MACROS, replaceWithSpaces),
};

export const cppQueries: LanguageQueries = {
  ...cQueries,
  declarations: {
    ...cQueries.declarations,
    class_specifier: createDefinitionQueries('class'),
    namespace_definition: [{ kind: 'module' }],
    alias_declaration: [{ kind: 'type' }],
    concept_definition: [{ kind: 'type' }],
  },
  wrappers: ['template_declaration', 'friend_declaration', 'linkage_specification'],
  locals: ['lambda_expression'],
  calls: { ...cQueries.calls, new_expression: '.type' },
  members: { ...cQueries.members, qualified_identifier: ['.scope', '.name'], nested_namespace_specifier: ['0', '-1'] },
  nameWrappers: {
    ...cQueries.nameWrappers,
    reference_declarator: '0',
    template_function: '.name',
    template_method: '.name',
    template_type: '.name',
  },
};
