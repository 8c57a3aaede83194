// Compares two signatures of a function as text, which serves every language.

/** Returns whether a call with `callArguments` can break. Undefined asks whether every call can. */
export type CallPredicate = (callArguments: readonly string[] | undefined) => boolean;

interface Parameter {
  readonly name: string;
  /** The parameter's text without its name and default value. */
  readonly type: string;
  readonly isOptional: boolean;
  readonly isVariadic: boolean;
}

const TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'(?!\w)|`[^`]*`|[=-]>|[=!<>]=| [<>] |\s+|[\p{ID_Continue}$]+|./gu;
const HAS_NAMED_ARGUMENTS = /\.(pyi?|ipynb|kts?|cs|php|rb|swift|dart|scala)$/;
const HAS_NAME_AFTER_TYPE = /\.(java|cs|php|dart|c|cc|cpp|cxx|h|hh|hpp)$/;
const normalizeCode = (text: string) => text.replace(/\s+/g, '');

function parseParameter(path: string, tokens: readonly string[], defaultIndex: number | undefined): Parameter {
  const declared = tokens.slice(0, defaultIndex).join('').trim();
  const namePattern = HAS_NAME_AFTER_TYPE.test(path) ? /[\w$]+(?=\W*$)/ : /[\w$]+(?=\??\s*:)|^\W*\w+/;
  const name = /^[{[(]/.test(declared) ? '' : (namePattern.exec(declared)?.[0] ?? '');
  const isVariadic = /^\*|\.\.\.|^(vararg|params) /.test(declared);
  const type = normalizeCode(declared.replace(namePattern, name ? '' : '$&'));
  const isOptional = defaultIndex !== undefined || /^\?(:|$)/.test(type) || isVariadic || declared === '/';
  return { name, type: type.replace(/^\?(?=:|$)/, ''), isOptional, isVariadic };
}

/** Splits `signature` at the parameter list that follows `name`. Returns undefined if it has none or is truncated. */
function parseSignature(path: string, name: string, signature: string) {
  const nameIndex = signature.search(new RegExp(`(?<![\\w$])${RegExp.escape(name)}(?![\\w$])`));
  const listStart = signature.indexOf('(', Math.max(0, nameIndex));
  const parameters: Parameter[] = [];
  let [depth, tokens, defaultIndex]: [number, string[], number?] = [0, []];
  for (const { 0: token, index } of listStart < 0 ? [] : signature.slice(listStart + 1).matchAll(TOKEN)) {
    if (depth === 0 && (token === ',' || token === ')')) {
      if (tokens.join('').trim()) parameters.push(parseParameter(path, tokens, defaultIndex));
      [tokens, defaultIndex] = [[], undefined];
      if (token === ',') continue;
      const head = normalizeCode(signature.slice(0, listStart).replace(/^(export|pub|public) /, ''));
      return { head, parameters, tail: normalizeCode(signature.slice(listStart + index + 2)) };
    }
    if (depth === 0 && token === '=') defaultIndex ??= tokens.length;
    if (token.length === 1) depth += Number('([{<'.includes(token)) - Number(')]}>'.includes(token));
    tokens.push(token);
  }
  return undefined;
}

/** Returns a predicate for the calls that the change from `oldSignature` can break, or undefined if it breaks none. */
export function compareSignatures(
  path: string,
  name: string,
  oldSignature: string,
  newSignature: string,
): CallPredicate | undefined {
  if (normalizeCode(oldSignature) === normalizeCode(newSignature)) return undefined;
  const [before, after] = [parseSignature(path, name, oldSignature), parseSignature(path, name, newSignature)];
  // A Python annotation that is added has no effect at run time.
  const isSameType = (oldType: string, newType = '') => oldType === newType || (oldType === '' && /\.pyi?$/.test(path));
  const losesVisibility = /^(export|pub|public) /.test(oldSignature) && !/^(export|pub|public) /.test(newSignature);
  if (!before || !after || losesVisibility || before.head !== after.head || !isSameType(before.tail, after.tail))
    return () => true;
  const [oldParameters = [], newParameters = []] = [before, after].map(({ parameters }) =>
    parameters.filter((parameter, index) => index > 0 || !/\b(self|cls|this)\b/.test(parameter.name + parameter.type)),
  );
  if (before.parameters.length - oldParameters.length !== after.parameters.length - newParameters.length)
    return () => true;
  const newNames = newParameters.map((parameter) => parameter.name);
  const oldNames = oldParameters.map((parameter) => parameter.name);
  // From this position on, a positional argument binds to another parameter than before.
  const shiftIndex = oldParameters.findIndex(
    (parameter, index) =>
      !newParameters[index] ||
      parameter.isVariadic !== newParameters[index].isVariadic ||
      (parameter.name !== newNames[index] &&
        (newNames.includes(parameter.name) || oldNames.includes(newNames[index] ?? ''))),
  );
  const findCounterpart = (parameter: Parameter, index: number) =>
    newParameters.find((other) => other.name === parameter.name && other.name) ?? newParameters[index];
  const retypedIndexes = oldParameters.flatMap((parameter, index) =>
    isSameType(parameter.type, findCounterpart(parameter, index)?.type) ? [] : index,
  );
  const hasNamedArguments = HAS_NAMED_ARGUMENTS.test(path);
  const invalidNames = oldNames.filter(
    (oldName, index) => !newNames.includes(oldName) || retypedIndexes.includes(index),
  );
  const maxPositionalCount = Math.min(shiftIndex < 0 ? Infinity : shiftIndex, ...retypedIndexes);
  const newlyRequired = newParameters.filter(
    ({ isOptional, name: newName }, index) =>
      !isOptional &&
      (oldParameters.find((other) => other.name === newName) ?? oldParameters[index])?.isOptional !== false,
  );
  const breaksNamedArguments = hasNamedArguments && invalidNames.length > 0;
  if (maxPositionalCount === Infinity && newlyRequired.length === 0 && !breaksNamedArguments) return undefined;
  return (callArguments) => {
    if (!callArguments) return false;
    if (callArguments.some((argument) => /^(\*|\.\.\.)|\.\.\.$/.test(argument))) return true;
    const names = hasNamedArguments
      ? callArguments.flatMap((text) => /^(\w+)\s*(?:=(?![=>])|:(?!:))/.exec(text)?.[1] ?? [])
      : [];
    const positionalCount = callArguments.length - names.length;
    return (
      positionalCount > maxPositionalCount ||
      names.some((argumentName) => invalidNames.includes(argumentName)) ||
      newlyRequired.some(
        (parameter) => newParameters.indexOf(parameter) >= positionalCount && !names.includes(parameter.name),
      )
    );
  };
}
