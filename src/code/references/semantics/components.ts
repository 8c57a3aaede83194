import { isInComponentScript } from '../../languages/component-code.ts';
import { selectNode, selectNodes, selectText } from '../../languages/node-selector.ts';
import { javascriptSemantics } from './javascript.ts';
import type { LanguageSemantics, SemanticNode } from './semantics.ts';

/** Selects the values of the options `names` of the default export, or what those options return. */
function selectOptionValues<Node extends SemanticNode>(root: Node, names: readonly string[]): Node[] {
  return selectNodes(root, 'export_statement .value=object *, export_statement .value .arguments object *')
    .filter((option) => names.includes(selectText(option, '.key, .name') ?? ''))
    .flatMap((option) =>
      selectNodes(option, '.value=object, .body return_statement 0, .value .body return_statement 0, .value .body'),
    );
}

/** Returns the types and objects whose members are the props of the component `root`. */
export function listPropsNodes<Node extends SemanticNode>(root: Node): Node[] {
  const selectAround = (name: string, selector: string) =>
    root.file.findNameNodes(name).flatMap((node) => selectNodes(node as Node, selector));
  return [
    ...selectAround('defineProps', '^ .type_arguments 0, ^ .arguments 0'),
    ...selectAround('$props', '^ ^=variable_declarator .type'),
    ...(root.file.text.includes('Astro.props')
      ? selectAround('Props', '^=interface_declaration|type_alias_declaration')
      : []),
    ...selectOptionValues(root, ['props']),
  ];
}

export const vueSemantics: LanguageSemantics = {
  ...javascriptSemantics,
  listImplicitReceivers(usage) {
    const root = usage.closest((node) => !selectNode(node, '^')) as typeof usage | undefined;
    if (!root || isInComponentScript(usage.file.text, usage.startIndex)) return [];
    return [...listPropsNodes(root), ...selectOptionValues(root, ['data', 'computed', 'methods', 'setup'])];
  },
};
