// pytest passes a test or a fixture the values of the fixtures that its parameters are named after.
import { selectNode, selectText } from '../../languages/node-selector.ts';
import { findBinding, findEnclosingScope, getParameterNodes, listScopeBindings } from '../bindings.ts';
import { joinRelativePath, listAncestorDirectories } from '../modules/layout.ts';
import type { AstNode } from '../syntax-tree.ts';
import { hasDecorator } from './python-library.ts';
import type { NameResolver } from './resolver.ts';

const isFixture = (definition: AstNode) => hasDecorator(definition, /^@[\w.]*fixture\b(?!.*\bname\s*=)/s);

/** Returns the name of the fixture function that the parameter `name` requests, if any. */
export function findRequestedFixture(resolver: NameResolver, name: AstNode): AstNode | undefined {
  const definition = selectNode(name, '^=parameters ^=function_definition, ^=typed_parameter ^=parameters ^');
  const binding = definition && findBinding(name);
  if (!binding || !getParameterNodes(definition).includes(binding.node)) return undefined;
  if (!selectText(definition, '.name')?.startsWith('test') && !isFixture(definition)) return undefined;
  // A parametrized argument replaces the fixture of its name.
  if (
    hasDecorator(
      definition,
      new RegExp(`parametrize\\(\\s*[^)\\]]*?['",\\s]${RegExp.escape(name.text)}['",](?![^]*indirect)`),
    )
  )
    return undefined;
  const findInScope = (scope: AstNode | undefined) =>
    scope && listScopeBindings(scope, name.text).find(({ node }) => node !== definition && isFixture(node))?.name;
  return (
    findInScope(findEnclosingScope(definition)) ??
    findInScope(name.file.root) ??
    listAncestorDirectories(name.file.path)
      .values()
      .map((directory) => joinRelativePath(directory, 'conftest.py'))
      .filter((path) => resolver.index.files.has(path))
      .map((path) => findInScope(resolver.getFile(path)?.root))
      .find(Boolean)
  );
}
