// Rewrites the imports of a Python file after modules move. Local names are kept, with an alias if necessary.
import type { CodeIndex } from '../../index/code-index.ts';
import { selectNode, selectNodes, selectText } from '../../languages/node-selector.ts';
import type { AstNode, SourceFile } from '../syntax-tree.ts';
import { locateModule } from './index.ts';
import { getParentDirectory, joinRelativePath, listAncestorDirectories } from './layout.ts';
import type { Importer, Relocation, TextReplacement } from './relocation.ts';

const MODULE_SUFFIX = /(\/?__init__)?\.pyi?$/;

const resolveFile = (index: CodeIndex, importerPath: string, source: string) =>
  locateModule(index, importerPath, source).files[0];
const joinModuleName = (parent: string, name: string) => (/(^|\.)$/.test(parent) ? parent + name : `${parent}.${name}`);
const toReplacement = ({ startIndex, endIndex }: AstNode, text: string) => ({ start: startIndex, end: endIndex, text });

/** Splits `a.b` into `a` and `b`, and `..b` into `..` and `b`. */
function splitModuleName(name: string): [parent: string, child: string] {
  const child = /\w*$/.exec(name)?.[0] ?? '';
  return [name.slice(0, name.length - child.length).replace(/(?<=\w)\.$/, ''), child];
}

/** Returns the outermost directory that encloses `path` and is a regular package. */
const findTopPackage = (index: CodeIndex, path: string) =>
  listAncestorDirectories(path).findLast((directory) => index.files.has(joinRelativePath(directory, '__init__.py')));

function toRelativeName(importerPath: string, modulePath: string): string {
  const directories = listAncestorDirectories(importerPath);
  const level = directories.findIndex((directory) => !directory || `${modulePath}/`.startsWith(`${directory}/`));
  const segments = modulePath.slice(directories[level]?.length).split('/').filter(Boolean);
  return '.'.repeat(level + 1) + segments.join('.');
}

/** Returns the new name of the module `source`, or undefined if it is unchanged or cannot be named. */
function renameModule({ oldIndex, newIndex, mapPath }: Relocation, { oldPath, newPath }: Importer, source: string) {
  const oldTarget = resolveFile(oldIndex, oldPath, source);
  if (!oldTarget) return undefined;
  const newTarget = mapPath(oldTarget);
  const isValid = (name: string) => /^[\w.]+$/.test(name) && resolveFile(newIndex, newPath, name) === newTarget;
  const [oldModule, newModule] = [oldTarget, newTarget].map((path) => path.replace(MODULE_SUFFIX, '')) as [
    string,
    string,
  ];
  const topPackage = findTopPackage(newIndex, newTarget);
  // A relative import must stay inside one top-level package, unless the code already used namespace packages.
  const allowsRelative =
    source.startsWith('.') &&
    (topPackage === undefined
      ? findTopPackage(oldIndex, oldTarget) === undefined && getParentDirectory(newModule) !== ''
      : findTopPackage(newIndex, newPath) === topPackage);
  if ((allowsRelative || !source.startsWith('.')) && isValid(source)) return undefined;
  const oldRoot = source.startsWith('.')
    ? getParentDirectory(findTopPackage(oldIndex, oldTarget) ?? oldModule)
    : joinRelativePath(oldModule.slice(0, -source.length));
  const roots = [...(topPackage ? [getParentDirectory(topPackage)] : []), oldRoot, '', getParentDirectory(newModule)];
  const absoluteNames = roots
    .filter((root) => !root || newModule.startsWith(`${root}/`))
    .map((root) => newModule.slice(root ? root.length + 1 : 0).replaceAll('/', '.'));
  return [...(allowsRelative ? [toRelativeName(newPath, newModule)] : []), ...absoluteNames].find(isValid);
}

/** True if the package `source` binds `name` to something other than its submodule, as `from .a import a` does. */
function shadowsSubmodule({ oldIndex }: Relocation, importerPath: string, source: string, name: string): boolean {
  const packagePath = resolveFile(oldIndex, importerPath, source);
  const pattern = `^(?:(?:def|class) ${name}\\b|${name} *=|from [\\w.]*\\b${name} import (?:\\([^)]*|.*)\\b${name}\\b)`;
  return packagePath !== undefined && new RegExp(pattern, 'm').test(oldIndex.readText(packagePath) ?? '');
}

function formatImport(moduleName: string, localName: string): string {
  const [parent, child] = splitModuleName(moduleName);
  return `${parent ? `from ${parent} ` : ''}import ${child}${child === localName ? '' : ` as ${localName}`}`;
}

function rewriteFromImport(relocation: Relocation, importer: Importer, statement: AstNode): TextReplacement[] {
  const sourceNode = selectNode(statement, '.module_name');
  if (!sourceNode) return [];
  const { text } = statement.file;
  const source = sourceNode.text;
  const newSource = renameModule(relocation, importer, source) ?? source;
  const clauses = selectNodes(statement, '.name+');
  const replacements: TextReplacement[] = [];
  const extractedImports = new Map<AstNode, string>();
  for (const clause of clauses) {
    const name = selectText(clause, '.name, ') ?? '';
    const submodule = joinModuleName(source, name);
    if (!resolveFile(relocation.oldIndex, importer.oldPath, submodule)) continue;
    if (shadowsSubmodule(relocation, importer.oldPath, source, name)) continue;
    const newName = renameModule(relocation, importer, submodule) ?? submodule;
    const [[parent, child], localName] = [splitModuleName(newName), selectText(clause, '.alias') ?? name];
    if (parent !== newSource) extractedImports.set(clause, formatImport(newName, localName));
    else if (child !== name)
      replacements.push(toReplacement(clause, child === localName ? child : `${child} as ${localName}`));
  }
  const linePrefix = text.slice(text.lastIndexOf('\n', statement.startIndex - 1) + 1, statement.startIndex);
  const separator = linePrefix.trim() && statement.startIndex > 0 ? '; ' : `\n${/^\s*/.exec(linePrefix)?.[0]}`;
  const extractedText = [...extractedImports.values()].join(separator);
  const lastKeptIndex = clauses.findLastIndex((clause) => !extractedImports.has(clause));
  if (extractedText && lastKeptIndex < 0) return [toReplacement(statement, extractedText)];
  if (newSource !== source) replacements.push(toReplacement(sourceNode, newSource));
  for (const [index, clause] of clauses.entries()) {
    if (!extractedImports.has(clause)) continue;
    // A clause goes with the comma after it or, after the last kept clause, with the comma before it.
    const [start, end] =
      index < lastKeptIndex
        ? [clause.startIndex, clauses[index + 1]?.startIndex]
        : [clauses[index - 1]?.endIndex, clause.endIndex];
    replacements.push({ start: start ?? 0, end: end ?? 0, text: '' });
  }
  if (extractedText)
    replacements.push({ start: statement.startIndex, end: statement.startIndex, text: extractedText + separator });
  return replacements;
}

/** Lists the expressions `a.b`, `a.b.c` and so on that start with the variable `name`, longest first. */
function listAttributeChains(name: AstNode): AstNode[] {
  const chains: AstNode[] = [];
  for (let node = name; node.field === 'object' && node.parent; node = node.parent) chains.unshift(node.parent);
  return chains;
}

/** Rewrites `import a.b`, and the expressions that name a moved module through an imported package. */
function rewritePlainImports(relocation: Relocation, importer: Importer, file: SourceFile): TextReplacement[] {
  const replacements: TextReplacement[] = [];
  const clauses = file.importStatements.flatMap((statement) => selectNodes(statement, '=import_statement .name+'));
  const getHead = (name: string) => name.split('.')[0] ?? '';
  const renameClause = (clause: AstNode) => renameModule(relocation, importer, selectText(clause, '.name, ') ?? '');
  const dottedClauses = clauses.filter(({ type }) => type === 'dotted_name');
  const keepsAlias = (clause: AstNode) => !clause.text.includes('.') && renameClause(clause) !== undefined;
  const boundHeads = new Set(
    dottedClauses.map((clause) => (keepsAlias(clause) ? '' : getHead(renameClause(clause) ?? clause.text))),
  );
  const neededHeads = new Set<string>();
  for (const head of new Set(dottedClauses.map(({ text }) => getHead(text)))) {
    for (const usage of file.findNameNodes(head).filter(({ field }) => field === 'object')) {
      const chain = listAttributeChains(usage).find(({ text }) =>
        resolveFile(relocation.oldIndex, importer.oldPath, text),
      );
      const newName = chain && renameModule(relocation, importer, chain.text);
      if (chain && newName && boundHeads.has(getHead(newName))) replacements.push(toReplacement(chain, newName));
      else if (!boundHeads.has(head)) neededHeads.add(head);
    }
  }
  for (const clause of clauses) {
    const newName = renameClause(clause);
    if (!newName) continue;
    const head = getHead(clause.text);
    const newHead = renameModule(relocation, importer, head);
    const headImport = newHead ? `${newHead} as ${head}` : head;
    if (clause.type !== 'dotted_name') replacements.push(toReplacement(selectNode(clause, '.name') ?? clause, newName));
    else if (keepsAlias(clause)) replacements.push(toReplacement(clause, headImport));
    else replacements.push(toReplacement(clause, neededHeads.delete(head) ? `${headImport}, ${newName}` : newName));
  }
  return replacements;
}

/** Rewrites the module at the start of a string such as `"a.b.f"` in `mock.patch`, or an entry point `"a.b:main"`. */
function rewriteDottedStrings(relocation: Relocation, importer: Importer, { text }: SourceFile): TextReplacement[] {
  const pattern = /(\b(?:patch|import_module|setattr)\(\s*)?(['"])(\w+(?:\.\w+)*)(:[\w.]+)?\2/dg;
  return [...text.matchAll(pattern)].flatMap(({ 1: callee, 3: dottedName = '', indices }) => {
    const segments = /\.(pyi?|txt|json|toml|cfg|html)$/.test(dottedName) ? [] : dottedName.split('.');
    for (let length = segments.length; length >= (callee ? 1 : 2); length--) {
      const [name, start = 0] = [segments.slice(0, length).join('.'), indices?.[3]?.[0]];
      if (!resolveFile(relocation.oldIndex, importer.oldPath, name)) continue;
      const newName = renameModule(relocation, importer, name);
      return newName ? { start, end: start + name.length, text: newName } : [];
    }
    return [];
  });
}

export function rewritePythonImports(relocation: Relocation, importer: Importer, file: SourceFile): TextReplacement[] {
  return [
    ...file.importStatements.flatMap((statement) => rewriteFromImport(relocation, importer, statement)),
    ...rewritePlainImports(relocation, importer, file),
    ...rewriteDottedStrings(relocation, importer, file),
  ].sort((a, b) => a.start - b.start || a.end - b.end);
}
