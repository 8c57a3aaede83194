// The syntax highlighter. It is a separate chunk, loaded when code is first shown.
import hljs from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import c from 'highlight.js/lib/languages/c';
import cpp from 'highlight.js/lib/languages/cpp';
import csharp from 'highlight.js/lib/languages/csharp';
import css from 'highlight.js/lib/languages/css';
import dart from 'highlight.js/lib/languages/dart';
import diff from 'highlight.js/lib/languages/diff';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import elixir from 'highlight.js/lib/languages/elixir';
import go from 'highlight.js/lib/languages/go';
import graphql from 'highlight.js/lib/languages/graphql';
import groovy from 'highlight.js/lib/languages/groovy';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import javascript from 'highlight.js/lib/languages/javascript';
import json from 'highlight.js/lib/languages/json';
import kotlin from 'highlight.js/lib/languages/kotlin';
import lua from 'highlight.js/lib/languages/lua';
import makefile from 'highlight.js/lib/languages/makefile';
import markdown from 'highlight.js/lib/languages/markdown';
import php from 'highlight.js/lib/languages/php';
import protobuf from 'highlight.js/lib/languages/protobuf';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import scala from 'highlight.js/lib/languages/scala';
import scss from 'highlight.js/lib/languages/scss';
import sql from 'highlight.js/lib/languages/sql';
import swift from 'highlight.js/lib/languages/swift';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';
import type { Token } from './token.ts';

const GRAMMARS = {
  bash,
  c,
  cpp,
  csharp,
  css,
  dart,
  diff,
  dockerfile,
  elixir,
  go,
  graphql,
  groovy,
  ini,
  java,
  javascript,
  json,
  kotlin,
  lua,
  makefile,
  markdown,
  php,
  protobuf,
  python,
  ruby,
  rust,
  scala,
  scss,
  sql,
  swift,
  typescript,
  xml,
  yaml,
};
for (const [name, grammar] of Object.entries(GRAMMARS)) hljs.registerLanguage(name, grammar);
hljs.registerAliases(['vue', 'svelte', 'astro', 'htm', 'csproj'], { languageName: 'xml' });
hljs.registerAliases(['pyi', 'ipynb'], { languageName: 'python' });
hljs.registerAliases(['env', 'cfg'], { languageName: 'ini' });
hljs.registerAliases(['gradle'], { languageName: 'groovy' });
hljs.registerAliases(['shell', 'console'], { languageName: 'bash' });

/** Appends the text under `node` to `lines`, each piece with the class of its innermost element. */
function collectTokens(node: Node, className: string, lines: Token[][]): void {
  for (const child of node.childNodes) {
    if (child instanceof Element) collectTokens(child, child.className, lines);
    else
      for (const [index, text] of (child.textContent ?? '').split('\n').entries()) {
        if (index > 0) lines.push([]);
        if (text) lines.at(-1)?.push({ text, className });
      }
  }
}

/**
 * Splits `lines` into tokens. `fileName` is a path or a language name. Returns undefined if it has no grammar. The
 * library's HTML is only read in an inert template, so source text never reaches the page as markup.
 */
export function tokenizeLines(lines: readonly string[], fileName: string): Token[][] | undefined {
  const language = fileName.split(/[./]/).at(-1)?.toLowerCase() ?? '';
  if (!hljs.getLanguage(language)) return undefined;
  const template = document.createElement('template');
  template.innerHTML = hljs.highlight(lines.join('\n'), { language, ignoreIllegals: true }).value;
  const tokenLines: Token[][] = [[]];
  collectTokens(template.content, '', tokenLines);
  // The HTML parser turns a lone carriage return into a line break.
  return tokenLines.length === lines.length ? tokenLines : undefined;
}
