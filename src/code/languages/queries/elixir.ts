import { type SyntaxNode, selectNodes, selectText } from '../node-selector.ts';
import { createModuleImport, type ImportMatch, type LanguageQueries } from '../queries.ts';

const body = 'do_block, arguments keywords';
const RESERVED_ATTRIBUTE =
  /^@(doc|moduledoc|typedoc|spec|impl|behaviour|derive|enforce_keys|tag|moduletag|deprecated|compile|dialyzer)\b/;
const isCallOf = (pattern: RegExp) => (node: SyntaxNode) => pattern.test(selectText(node, '.target=identifier') ?? '');
export const isDefinition = isCallOf(/^def(p|macrop?|guardp?|delegate|n|np)?$/);
/** The head of a definition is a name or a call, with an optional guard. */
export const HEAD_NAME = ['.left=call .target', '.left=identifier', '=call .target', '=identifier']
  .map((path) => `arguments 0 ${path}`)
  .join(', ');

/** Selects the callee of a call. The head of a definition has the syntax of a call too. */
function selectCallee<N extends SyntaxNode>(node: N): readonly N[] {
  const head =
    node.parent?.type === 'binary_operator' && node.parent.startIndex === node.startIndex ? node.parent : node;
  const outer =
    head.parent?.type === 'arguments' && head.parent.startIndex === head.startIndex ? head.parent.parent : null;
  const isHead = outer && (isDefinition(outer) || isCallOf(/^(spec|callback)$/)(outer));
  return isHead || isDefinition(node) ? [] : selectNodes(node, '.target');
}

function parseDirective(node: SyntaxNode): ImportMatch[] {
  const directive = selectText(node, '.target=identifier') ?? '';
  if (!/^(alias|import|require|use)$/.test(directive)) return [];
  const prefix = selectText(node, 'arguments 0=dot .left');
  const alias = /\bas: (\w+)/.exec(node.text)?.[1];
  return selectNodes(node, 'arguments 0=alias, arguments 0=dot .right alias').flatMap(({ text }) =>
    createModuleImport(
      prefix ? `${prefix}.${text}` : text,
      directive === 'alias' ? (alias ?? text.split('.').at(-1)) : '',
    ),
  );
}

export const elixirQueries: LanguageQueries = {
  declarations: {
    call: [
      { kind: 'module', name: 'arguments 0=alias', when: isCallOf(/^defmodule$/), body },
      { kind: 'interface', name: 'arguments 0=alias', when: isCallOf(/^defprotocol$/), body },
      { kind: 'impl', name: 'arguments 0=alias', when: isCallOf(/^defimpl$/), body: 'do_block' },
      { kind: 'macro', name: HEAD_NAME, when: isCallOf(/^defmacrop?$/), body },
      { kind: 'function', name: HEAD_NAME, when: isDefinition, body },
      { kind: 'struct', name: '.target', when: isCallOf(/^def(struct|exception)$/) },
      { kind: 'test', name: 'arguments 0=string', when: isCallOf(/^(test|describe|property)$/), body },
    ],
    unary_operator: [
      {
        kind: 'type',
        name: '.operand arguments 0 .left=identifier',
        when: ({ text }) => /^@(typep?|opaque) /.test(text),
      },
      {
        kind: 'function',
        name: '.operand arguments 0 .left .target',
        when: ({ text }) => text.startsWith('@callback '),
      },
      {
        kind: 'variable',
        name: '.operand=call .target',
        when: ({ text }) => /^@\w+ /.test(text) && !RESERVED_ATTRIBUTE.test(text),
      },
    ],
  },
  comments: ['comment'],
  isDecorator: ({ type, text }) => type === 'unary_operator' && /^@(doc|spec|impl|tag|typedoc|deprecated)\b/.test(text),
  imports: { call: parseDirective },
  calls: { call: selectCallee },
  members: { dot: ['.left', '.right'] },
};
