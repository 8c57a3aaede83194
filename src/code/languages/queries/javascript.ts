import { type SyntaxNode, selectNode, selectNodes, selectText } from '../node-selector.ts';
import { createModuleImport, type DeclarationQuery, type ImportMatch, type LanguageQueries } from '../queries.ts';
import {
  assignsCallWithFunction,
  bindsClass,
  bindsFunction,
  FUNCTION_NODE_TYPES,
  isDescriptorProperty,
  isMethodProperty,
  selectAssignedNames,
  selectBoundBody,
  selectDefinedName,
  selectOwningStatement,
} from './javascript-functions.ts';

const functionValueQuery = { when: bindsFunction, body: selectBoundBody };
const classValueQuery = { when: bindsClass, body: selectBoundBody };
const namedFunctionExpression: DeclarationQuery = { kind: 'function', range: selectOwningStatement, isFallback: true };

const assignments: DeclarationQuery[] = [
  { kind: 'function', name: selectAssignedNames, ...functionValueQuery },
  { kind: 'class', name: selectAssignedNames, ...classValueQuery },
  { kind: 'variable', name: selectAssignedNames, when: assignsCallWithFunction },
];
const variables: DeclarationQuery[] = [
  { kind: 'function', name: '.name=identifier', ...functionValueQuery },
  { kind: 'class', name: '.name=identifier', ...classValueQuery },
  { kind: 'variable', name: '.name=identifier', when: (node) => !getRequiredModule(selectNode(node, '.value')) },
];
const createFieldQueries = (name: string): DeclarationQuery[] => [
  { kind: 'method', name, ...functionValueQuery },
  { kind: 'field', name },
];
const anonymousDefault = { name: '.value', fixedName: 'default', body: '.value .body' };

function getRequiredModule(call: SyntaxNode | undefined): string | undefined {
  const isImport = call?.type === 'call_expression' && /^(require|import)$/.test(selectText(call, '.function') ?? '');
  return isImport ? selectText(call, '.arguments 0=string') : undefined;
}

function createNamedImport(source: string, node: SyntaxNode, name = '.name', alias = '.alias'): ImportMatch {
  const imported = selectText(node, name) ?? '';
  return { source, imported, local: selectText(node, alias) ?? imported, node };
}

function parseImportStatement(node: SyntaxNode): ImportMatch[] {
  const source = selectText(node, '.source, import_require_clause .source') ?? '';
  const imports = selectNodes(node, 'import_clause *, import_require_clause').flatMap((clause) => {
    if (clause.type === 'identifier') return [{ source, imported: 'default', local: clause.text }];
    if (clause.type !== 'named_imports') return createModuleImport(source, selectText(clause, 'identifier'));
    return selectNodes(clause, 'import_specifier').map((specifier) => createNamedImport(source, specifier));
  });
  return imports.length > 0 ? imports : createModuleImport(source);
}

function parseReexports(node: SyntaxNode): ImportMatch[] {
  const source = selectText(node, '.source');
  if (!source) return [];
  const imports = selectNode(node, 'export_clause')
    ? selectNodes(node, 'export_clause export_specifier').map((specifier) => createNamedImport(source, specifier))
    : createModuleImport(source, selectText(node, 'namespace_export 0'));
  return imports.map((entry) => ({ ...entry, reexport: true }));
}

/** Parses `require('x')` or `import('x')`, with the names that the enclosing declarator binds. */
function parseImportCall(call: SyntaxNode): ImportMatch[] {
  const source = getRequiredModule(call);
  if (!source) return [];
  const parentNode = call.parent?.type === 'await_expression' ? call.parent.parent : call.parent;
  const target = parentNode ? selectNode(parentNode, '=variable_declarator .name') : undefined;
  if (target?.type !== 'object_pattern') return createModuleImport(source, target && selectText(target, '=identifier'));
  return selectNodes(target, 'shorthand_property_identifier_pattern|pair_pattern').map((part) =>
    createNamedImport(source, part, '.key, ', '.value=identifier'),
  );
}

const GENERIC_SIGNATURE = /^\s+<(?:\s*$|\w+(?: extends |, | = |>\())/;

/**
 * Inserts `;` before a generic call signature, which the grammar otherwise parses as part of the previous line's type.
 */
function separateCallSignatures(text: string): string {
  if (!/\binterface\b/.test(text)) return text;
  let previousLine = '';
  return text.replace(/.+/g, (line) => {
    const isJoined = GENERIC_SIGNATURE.test(line) && /(?:[\w\]}]|[^=]>)\s*$/.test(previousLine.slice(-80));
    if (!/^\s*(?:$|\/[/*]|\*)/.test(line)) previousLine = line;
    return isJoined ? line.replace(/\s</, ';<') : line;
  });
}

/** Shared by JavaScript, JSX, TypeScript and TSX, whose grammars extend the JavaScript grammar. */
export const javascriptQueries: LanguageQueries = {
  declarations: {
    function_declaration: [{ kind: 'function' }],
    generator_function_declaration: [{ kind: 'function' }],
    function_signature: [{ kind: 'function' }],
    class_declaration: [{ kind: 'class' }],
    abstract_class_declaration: [{ kind: 'class' }],
    interface_declaration: [{ kind: 'interface' }],
    enum_declaration: [{ kind: 'enum' }],
    type_alias_declaration: [{ kind: 'type' }],
    internal_module: [{ kind: 'module' }],
    module: [{ kind: 'module' }],
    lexical_declaration: { parts: 'variable_declarator', each: variables },
    variable_declaration: { parts: 'variable_declarator', each: variables },
    method_definition: [{ kind: 'method' }],
    abstract_method_signature: [{ kind: 'method' }],
    method_signature: [{ kind: 'method', within: ['class', 'interface', 'type'] }],
    property_signature: [{ kind: 'field', within: ['interface', 'type'] }],
    field_definition: createFieldQueries('.property'),
    public_field_definition: createFieldQueries('.name'),
    pair: [
      { kind: 'method', name: '.key', when: isMethodProperty, body: selectBoundBody },
      { kind: 'method', name: '.key', when: isDescriptorProperty, body: '.value' },
    ],
    assignment_expression: assignments,
    augmented_assignment_expression: assignments,
    call_expression: [{ kind: 'function', name: selectDefinedName, body: `.arguments ${FUNCTION_NODE_TYPES} .body` }],
    function_expression: [namedFunctionExpression],
    generator_function: [namedFunctionExpression],
    class: [{ kind: 'class', range: '^=return_statement', isFallback: true }],
    export_statement: [
      { kind: 'function', when: `.value=${FUNCTION_NODE_TYPES}`, ...anonymousDefault },
      { kind: 'class', when: '.value=class', ...anonymousDefault },
      { kind: 'variable', when: '.value=object|call_expression|satisfies_expression', ...anonymousDefault },
    ],
  },
  wrappers: ['export_statement', 'ambient_declaration', 'expression_statement'],
  decorators: ['decorator'],
  comments: ['comment'],
  locals: [
    ...FUNCTION_NODE_TYPES.split('|'),
    ...['for', 'for_in', 'if', 'while', 'do', 'try', 'switch'].map((word) => `${word}_statement`),
    'class_static_block',
  ],
  hasDetachedSemicolons: true,
  preprocess: separateCallSignatures,
  imports: {
    import_statement: parseImportStatement,
    export_statement: parseReexports,
    call_expression: parseImportCall,
  },
  calls: {
    call_expression: '.function',
    new_expression: '.constructor',
    jsx_opening_element: '.name',
    jsx_self_closing_element: '.name',
  },
  members: {
    member_expression: ['.object', '.property'],
    nested_identifier: ['.object', '.property'],
    nested_type_identifier: ['.module', '.name'],
  },
  nameWrappers: { non_null_expression: '0', generic_type: '.name' },
  testCalls: {
    callee: /^([fx]?(describe|it)|test|suite|context|Deno\.test|t\.test)[.(]/,
    title: '.arguments 0=string|template_string|identifier',
    body: `.arguments ${FUNCTION_NODE_TYPES} .body`,
  },
};
