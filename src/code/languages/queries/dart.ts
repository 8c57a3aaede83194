// In this grammar a signature and its body are siblings, and so are a receiver, a member name and an argument list.
import { type SyntaxNode, selectNode, selectNodes, selectText } from '../node-selector.ts';
import { createModuleImport, type DeclarationQuery, type LanguageQueries } from '../queries.ts';

export function selectSibling<N extends SyntaxNode>(node: N, distance: 1 | -1): N | undefined {
  const sibling = distance > 0 ? node.nextNamedSibling : node.previousNamedSibling;
  if (sibling !== undefined) return sibling ?? undefined;
  const siblings = node.parent?.namedChildren ?? [];
  return siblings[siblings.indexOf(node) + distance];
}

/** Selects the member that wraps a signature, or the signature itself at the top level. */
const selectMember = <N extends SyntaxNode>(node: N) => selectNodes(node, '^=method_signature|declaration, ');

function selectBody<N extends SyntaxNode>(signature: N): N[] {
  const next = selectSibling(selectMember(signature)[0] ?? signature, 1);
  return next?.type === 'function_body' ? [next] : [];
}

/** Selects the name before an argument list: `f` in `f(x)` and in `a.f(x)`. */
function selectCallee<N extends SyntaxNode>(argumentPart: N): N[] {
  const previous = selectSibling(argumentPart.parent?.type === 'selector' ? argumentPart.parent : argumentPart, -1);
  const name = previous && selectNode(previous, '=identifier, identifier, 0 identifier');
  return name ? [name] : [];
}

/** A top-level variable has no statement node, so its type and modifiers are preceding siblings. */
function selectLeadingModifier<N extends SyntaxNode>(list: N): N[] {
  let first: N | undefined;
  const isModifier = (node: N | undefined) =>
    /_builtin$|^(type_|inferred_|nullable_|function_type$)/.test(node?.type ?? '');
  for (let node = selectSibling(list, -1); node && isModifier(node); node = selectSibling(node, -1)) first = node;
  return first ? [first] : [];
}

const callable: DeclarationQuery = { kind: 'function', body: selectBody, range: selectMember, last: selectBody };
const constructors: DeclarationQuery[] = [
  { ...callable, kind: 'method', name: (node) => selectNodes(node, 'identifier').slice(-1) },
];
const variables: DeclarationQuery[] = [
  { kind: 'variable', name: '* 0=identifier', when: '^=declaration', range: '^' },
  { kind: 'variable', name: '* 0=identifier', range: selectLeadingModifier, last: '' },
];

export const dartQueries: LanguageQueries = {
  declarations: {
    class_definition: [{ kind: 'class' }],
    mixin_declaration: [{ kind: 'class', name: 'identifier', body: 'class_body' }],
    extension_declaration: [{ kind: 'class' }, { kind: 'impl', name: '.class' }],
    extension_type_declaration: [{ kind: 'class' }],
    enum_declaration: [{ kind: 'enum' }],
    enum_constant: [{ kind: 'field' }],
    type_alias: [{ kind: 'type', name: (node) => selectNodes(node, 'type_identifier').slice(0, 1) }],
    function_signature: [callable],
    getter_signature: [callable],
    setter_signature: [callable],
    operator_signature: [{ ...callable, name: 'binary_operator' }],
    constructor_signature: constructors,
    constant_constructor_signature: constructors,
    factory_constructor_signature: constructors,
    redirecting_factory_constructor_signature: constructors,
    static_final_declaration_list: variables,
    initialized_identifier_list: variables,
    expression_statement: [
      {
        kind: 'test',
        name: 'selector argument_part arguments 0 string_literal',
        when: (node) => /^(test|testWidgets|group)$/.test(selectText(node, '0') ?? ''),
        body: 'selector argument_part arguments argument function_expression .body',
      },
    ],
  },
  decorators: ['annotation'],
  comments: ['comment', 'documentation_comment'],
  locals: ['function_body', 'function_expression'],
  hasDetachedSemicolons: true,
  imports: {
    import_specification: (node) =>
      createModuleImport(selectText(node, 'configurable_uri uri, uri'), selectText(node, 'identifier')),
    library_export: (node) => createModuleImport(selectText(node, 'configurable_uri uri')),
    part_directive: (node) => createModuleImport(selectText(node, 'uri')),
  },
  calls: { argument_part: selectCallee, new_expression: 'type_identifier', const_object_expression: 'type_identifier' },
  members: {},
};
