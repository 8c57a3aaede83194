// Prints one JSON line per file of the project in the working directory: its calls, other uses of names and
// implementations, each with its targets according to the project's own TypeScript compiler.
// The argument is the path of the tsconfig file.
import { createRequire } from 'node:module';
import { relative, resolve } from 'node:path';

const ts = createRequire(resolve('package.json'))('typescript');
const { fileNames, options } = ts.getParsedCommandLineOfConfigFile(
  process.argv[2],
  {},
  {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic: ({ messageText }) => console.error(messageText),
  },
);
const program = ts.createProgram(fileNames, options);
const checker = program.getTypeChecker();

const getPath = (node) => relative('.', node.getSourceFile().fileName);
const getLineNumber = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;

function getCalleeName(node) {
  if (!ts.isCallLikeExpression(node)) return undefined;
  let callee = node.expression ?? node.tag ?? node.tagName;
  while (callee && (ts.isNonNullExpression(callee) || ts.isParenthesizedExpression(callee))) callee = callee.expression;
  return callee && (ts.isPropertyAccessExpression(callee) ? callee.name : ts.isIdentifier(callee) ? callee : undefined);
}

/** Resolves a symbol as "go to definition" does: through imports, shorthand properties and destructuring. */
function resolveDeclarations(inputSymbol, depth = 0) {
  const symbol =
    inputSymbol && inputSymbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(inputSymbol) : inputSymbol;
  return (symbol?.declarations ?? []).flatMap((declaration) => {
    if (depth > 8) return [];
    if (ts.isShorthandPropertyAssignment(declaration)) {
      return resolveDeclarations(checker.getShorthandAssignmentValueSymbol(declaration), depth + 1);
    }
    if (!ts.isBindingElement(declaration) || declaration.propertyName || !declaration.name.text) return [declaration];
    return resolveDeclarations(
      checker.getTypeAtLocation(declaration.parent).getProperty(declaration.name.text),
      depth + 1,
    );
  });
}

const formatLocation = (name) => `${getPath(name)}:${getLineNumber(name)}:${name.text}`;
// A parameter can have the name and the line of its function, and so the same location.
const listTargets = (symbol) =>
  resolveDeclarations(symbol).flatMap((declaration) =>
    declaration.name && !ts.isParameter(declaration) ? formatLocation(declaration.name) : [],
  );

/** Lists the declarations that `typeNodes` name, with all that those extend or implement. */
function listSupertypes(typeNodes) {
  const resolveTypeNode = (node) =>
    ts.isIntersectionTypeNode(node)
      ? node.types.flatMap(resolveTypeNode)
      : resolveDeclarations(checker.getSymbolAtLocation(node.expression ?? node.typeName ?? node));
  const supertypes = new Set(typeNodes.flatMap(resolveTypeNode));
  for (const declaration of supertypes)
    for (const supertype of listHeritageTypes(declaration).flatMap(resolveTypeNode)) supertypes.add(supertype);
  return [...supertypes];
}

const listHeritageTypes = ({ heritageClauses = [] }) => heritageClauses.flatMap(({ types }) => [...types]);

/** Returns the types that a named class, or an annotated top-level object literal, declares that it implements. */
function listImplementedTypes(node) {
  if (ts.isClassDeclaration(node) && node.name) return listSupertypes(listHeritageTypes(node));
  if (!ts.isVariableDeclaration(node) || !node.initializer || !ts.isSourceFile(node.parent.parent.parent)) return [];
  const check = ts.isSatisfiesExpression(node.initializer) ? node.initializer : undefined;
  const isLiteral = ts.isObjectLiteralExpression(check?.expression ?? node.initializer);
  return isLiteral ? listSupertypes([node.type, check?.type].filter(Boolean)) : [];
}

for (const file of fileNames.map((name) => program.getSourceFile(name))) {
  const [calls, values, implementations, calleeNames] = [[], [], [], new Set()];
  const visitNode = (node) => {
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return;
    calleeNames.add(getCalleeName(node));
    const supertypes = listImplementedTypes(node).flatMap(({ name }) => (name ? formatLocation(name) : []));
    if (supertypes.length > 0) implementations.push({ line: getLineNumber(node.name), targets: supertypes });
    if (ts.isIdentifier(node) || ts.isPrivateIdentifier(node)) {
      const symbol = ts.isShorthandPropertyAssignment(node.parent)
        ? checker.getShorthandAssignmentValueSymbol(node.parent)
        : checker.getSymbolAtLocation(node);
      const targets = listTargets(symbol);
      if (targets.length > 0 && (calleeNames.has(node) || !targets.includes(formatLocation(node))))
        (calleeNames.has(node) ? calls : values).push({ line: getLineNumber(node), targets });
    }
    ts.forEachChild(node, visitNode);
  };
  visitNode(file);
  console.log(JSON.stringify({ path: getPath(file), calls, values, implementations }));
}
