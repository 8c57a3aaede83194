// Models Vue's reactive wrappers as transparent, since a template reads a ref without `.value`.
import { selectNode, selectText } from '../../languages/node-selector.ts';
import type { ExpressionForm, SemanticNode } from './semantics.ts';

const WRAPPER_CALL = /^(ref|shallowRef|computed|reactive|toRefs|storeToRefs|defineProps|defineModel|withDefaults)[<(]/;
const REF_DECLARATION = /^\s*(= (ref|shallowRef|computed|defineModel)[<(]|\??: (Computed|Shallow)?Ref<)/;

const getSourceText = ({ file }: SemanticNode, start: number) => file.text.slice(start, start + 24);

export function getVueCallForm(call: SemanticNode): ExpressionForm | undefined {
  const callee = WRAPPER_CALL.exec(getSourceText(call, call.startIndex))?.[1];
  if (!callee || selectText(call, '.function') !== callee) return undefined;
  if (callee === 'withDefaults') return { cast: '.arguments 0' };
  if (selectNode(call, '.type_arguments')) return { cast: '.type_arguments 0' };
  return { anyOf: callee === 'computed' ? '.arguments 0 .body' : '.arguments 0' };
}

/** `a.value` has the values of `a` if the file declares `a` as a ref. */
export function getRefValueForm(access: SemanticNode): ExpressionForm | undefined {
  const variable = access.file.text.endsWith('.value', access.endIndex) && selectText(access, '.object=identifier');
  const isRef =
    variable &&
    access.file.findNameNodes(variable).some((name) => REF_DECLARATION.test(getSourceText(name, name.endIndex)));
  return isRef ? { anyOf: '.object' } : undefined;
}
