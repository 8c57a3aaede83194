// The references in the markup of Vue, Svelte and Astro that are not expressions: props, and Svelte's `$store`.
import { isInComponentScript } from '../languages/component-code.ts';
import { selectNode, selectText } from '../languages/node-selector.ts';
import { listImportBindings, listScopeBindings } from './bindings.ts';
import { getProjectLayout, resolveImportedFiles } from './modules/index.ts';
import { getMemberContainer } from './related-declarations.ts';
import { findWordOffsets } from './rename-matches.ts';
import { evaluateNodes } from './resolve/evaluate.ts';
import { resolveMember } from './resolve/members.ts';
import { lookUpName } from './resolve/names.ts';
import type { NameResolver } from './resolve/resolver.ts';
import type { Referent } from './resolve/values.ts';
import { listPropsNodes } from './semantics/components.ts';
import { AstNode, type SourceFile } from './syntax-tree.ts';

/** Matches the text from a tag's `<` to the name of one of its attributes. */
const TAG_PREFIX =
  /<([\w-]+)(?:"[^"]*"|'[^']*'|\{(?:[^{}]|\{[^{}]*\})*\}|[^<>"'{])*?\s(?::|(?:v-)?bind:|class:|style:|v-model:|\{)?$/;

const isComponentPath = (path: string) => /\.(vue|svelte|astro)$/.test(path);
export const toKebabCase = (name: string) => name.replace(/(?<=[a-z\d])[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** Returns the name of the tag if `node` is the name of one of its attributes. */
function findAttributeTag({ file: { text }, startIndex, endIndex }: AstNode): string | undefined {
  if (isInComponentScript(text, startIndex) || !/[\s=/>}]/.test(text.charAt(endIndex))) return undefined;
  if (text[startIndex - 1] === '{' && text[endIndex] !== '}') return undefined;
  return TAG_PREFIX.exec(text.slice(Math.max(0, startIndex - 3000), startIndex))?.[1];
}

function resolveProp(resolver: NameResolver, file: SourceFile, tag: string, name: string): readonly Referent[] {
  const componentName = tag.includes('-') ? tag.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase()) : tag;
  const importEntry = listImportBindings(file).find(({ local }) => local === componentName);
  // A framework can register a component globally under the name of its file.
  const [path] = importEntry
    ? resolveImportedFiles(resolver.index, file.path, importEntry)
    : getProjectLayout(resolver.index).findBySuffix(`${componentName}.vue`);
  const root = path && isComponentPath(path) && resolver.getFile(path)?.root;
  if (!root) return [];
  const exportedVariables = listScopeBindings(root, name).filter(({ node }) =>
    node.parent?.parent?.text.startsWith('export let'),
  );
  return [
    ...resolveMember(resolver, evaluateNodes(resolver, listPropsNodes(root)), name),
    ...exportedVariables.map((binding) => ({ name: binding.name })),
  ];
}

/** Resolves the key of a literal that passes props, as in `h(A, { key })` and `render(A, { props: { key } })`. */
export function resolvePassedProp(resolver: NameResolver, key: AstNode): readonly Referent[] {
  const literal = key.file.semantics.findExports && getMemberContainer(key);
  if (!literal) return [];
  const isPropsOption = selectText(literal, '^=pair .key') === 'props';
  const call = isPropsOption
    ? literal.closest((outer) => selectNode(outer, '.arguments 0=identifier'))
    : selectNode(literal, '^=arguments ^');
  const component =
    call && (isPropsOption || selectText(call, '.function') === 'h') && selectText(call, '.arguments 0=identifier');
  return component ? resolveProp(resolver, key.file, component, key.text).filter(({ name }) => name) : [];
}

/** Finds the attributes that set a prop called `name`, and the subscriptions to a store of that name. */
export function findMarkupReferences(resolver: NameResolver, file: SourceFile, name: string) {
  const spellings = isComponentPath(file.path) ? [...new Set([name, toKebabCase(name)])] : [];
  return spellings.flatMap((spelling) =>
    findWordOffsets(file.text, spelling).flatMap((offset) => {
      const store =
        file.path.endsWith('.svelte') && file.findNameNodes(`$${name}`).find((node) => node.startIndex === offset - 1);
      const node = new AstNode(
        file,
        store ? store.parent : file.root,
        'identifier',
        null,
        offset,
        offset + spelling.length,
      );
      const tag = store ? undefined : findAttributeTag(node);
      const referents = store ? lookUpName(resolver, node) : tag ? resolveProp(resolver, file, tag, name) : [];
      return referents.some((referent) => referent.name) ? [{ node, referents }] : [];
    }),
  );
}

/**
 * If the variable `node` is also the name of an attribute, as in `:a` or `{a}`, returns the text that sets the attribute
 * `key` to `variable`, and the offset from which it replaces the source.
 */
export function expandAttributeShorthand(node: AstNode, key: string, variable: string) {
  const { file, startIndex } = node;
  if (!isComponentPath(file.path) || !findAttributeTag(node)) return undefined;
  if (file.text[startIndex - 1] === '{') return { start: startIndex - 1, text: `${key}={${variable}` };
  return { start: startIndex, text: file.path.endsWith('.vue') ? `${key}="${variable}"` : `${key}={${variable}}` };
}
