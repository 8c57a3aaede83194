// Functions are resolved with the file as their scope. Variables are not resolved, since a call needs no receiver type.
import { selectNode, selectText } from '../../languages/node-selector.ts';
import { HEAD_NAME, isDefinition } from '../../languages/queries/elixir.ts';
import { DECLARATION_BINDER, type LanguageSemantics, type SemanticNode } from './semantics.ts';

function isDefinedName(name: SemanticNode): boolean {
  const definition = name.closest((node) => node.type === 'call' && node !== name.parent);
  return definition !== undefined && isDefinition(definition) && selectNode(definition, HEAD_NAME) === name;
}

/** A bare identifier is a variable, unless it is piped into, captured, defined or a module attribute. */
function isFunctionName(node: SemanticNode): boolean {
  const { field, parent, startIndex, endIndex, file } = node;
  if (node.type !== 'identifier') return false;
  const isOperand = /(\|>\s*|[&@])$/.test(file.text.slice(Math.max(0, startIndex - 6), startIndex));
  const isBareDefinition = /\bdefp? $/.test(file.text.slice(Math.max(0, startIndex - 6), startIndex));
  return field === 'target' || (parent?.type === 'dot' && file.text[endIndex] !== '.') || isOperand || isBareDefinition;
}

/** Expands the first segment of a module name through the file's `alias` directives. */
function getModulePath({ type, file }: SemanticNode, name: string): string | undefined {
  if (type !== 'alias') return undefined;
  const [head = '', ...rest] = name.split('.');
  const pattern = new RegExp(`\\balias (?:([\\w.]+), as: ${head}|([\\w.]+)\\.(?:\\{[^}]*\\b)?${head})(?![\\w.])`);
  const [, renamedModule, parentModule] = pattern.exec(file.text) ?? [];
  return [renamedModule ?? (parentModule ? `${parentModule}.${head}` : head), ...rest].join('.');
}

export const elixirSemantics: LanguageSemantics = {
  binders: {
    identifier: [
      { ...DECLARATION_BINDER, names: '', when: isDefinedName },
      { names: '', when: (name) => selectText(name, '^=call ^=unary_operator')?.startsWith(`@${name.text} `) },
    ],
  },
  callables: {},
  containers: {},
  expressionForms: {},
  isName: isFunctionName,
  getModulePath,
};
