import { selectNode } from '../../languages/node-selector.ts';
import { selectSibling } from '../../languages/queries/dart.ts';
import { DECLARATION_BINDER, type LanguageSemantics, mapNodeTypes } from './semantics.ts';

const TYPES = 'class_definition mixin_declaration enum_declaration extension_declaration';
const FUNCTIONS = 'function_signature getter_signature setter_signature';
const CONSTRUCTORS = 'constructor_signature constant_constructor_signature factory_constructor_signature';
const typedBinder = { type: 'type_identifier' };

export const dartSemantics: LanguageSemantics = {
  binders: {
    ...mapNodeTypes(`${TYPES} ${FUNCTIONS}`, DECLARATION_BINDER),
    mixin_declaration: { ...DECLARATION_BINDER, names: 'identifier' },
    type_alias: { ...DECLARATION_BINDER, names: '0' },
    ...mapNodeTypes('initialized_identifier static_final_declaration', {
      names: '0',
      type: '^ ^=declaration type_identifier',
    }),
    initialized_variable_definition: [
      // A constructor call has no node of its own: its first `value` is the name of the class.
      { ...typedBinder, value: '.value', when: ({ text }) => /^[^=]*= *(new |const )?[A-Z]\w*\([^()]*\)$/.test(text) },
      typedBinder,
    ],
    formal_parameter: { ...typedBinder, names: 'identifier' },
    ...mapNodeTypes('enum_constant for_loop_parts', {}),
  },
  callables: mapNodeTypes(`${FUNCTIONS} ${CONSTRUCTORS} operator_signature function_expression`, {
    parameters: 'formal_parameter_list formal_parameter',
  }),
  containers: mapNodeTypes(TYPES, { supertypes: 'superclass|interfaces type_identifier' }),
  blocks: ['block', 'for_statement'],
  expressionForms: mapNodeTypes('new_expression const_object_expression', { cast: 'type_identifier' }),
  isName: ({ type }) => /^(type_)?identifier/.test(type),
  findReceiver(name) {
    const access = selectNode(
      name,
      '^=unconditional_assignable_selector|conditional_assignable_selector|cascade_selector',
    );
    return (
      access && (selectSibling(selectNode(access, '^=selector') ?? access, -1) ?? name.parent?.parent ?? undefined)
    );
  },
  findBodyOwner(node) {
    const member = node.type === 'function_body' ? selectSibling(node, -1) : undefined;
    return member && selectNode(member, '=method_signature 0, ');
  },
  self: /^this$/,
  super: /^super$/,
  hasImplicitSelf: true,
  implicitlyCalledNames: /^(main|toString|hashCode|noSuchMethod|call)$/,
};
