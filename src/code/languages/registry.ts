const EXTENSIONS = {
  javascript: 'js jsx mjs cjs',
  typescript: 'ts mts cts',
  tsx: 'tsx',
  python: 'py pyi pyw',
  go: 'go',
  rust: 'rs',
  java: 'java',
  kotlin: 'kt kts',
  swift: 'swift',
  c: 'c',
  // A `.h` file may be C or C++, and the C++ grammar parses both.
  cpp: 'h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp',
  c_sharp: 'cs',
  php: 'php phtml',
  ruby: 'rb rake gemspec ru',
  bash: 'sh bash zsh ksh bats',
  dart: 'dart',
  scala: 'scala sc sbt',
  lua: 'lua',
  elixir: 'ex exs',
  terraform: 'tf tofu',
  vue: 'vue',
  svelte: 'svelte',
  astro: 'astro',
  notebook: 'ipynb',
  markdown: 'md markdown mdx',
};

type LanguageId = keyof typeof EXTENSIONS;
/** The name of a tree-sitter grammar, or of a format that embeds the code of one. */
export type GrammarId = Exclude<LanguageId, 'markdown'>;

const LANGUAGE_BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([id, extensions]) =>
    extensions.split(' ').map((extension) => [extension, id as LanguageId]),
  ),
);

const INTERPRETERS = Object.entries({
  bash: /^((ba|da|a|z|k|mk)?sh|bats)$/,
  python: /^(python|pypy|uv)$/,
  javascript: /^(node(js)?|zx)$/,
  typescript: /^(deno|bun|tsx|ts-node)$/,
  ruby: /^j?ruby$/,
  php: /^php$/,
  lua: /^lua(jit)?$/,
  elixir: /^elixir$/,
  dart: /^dart$/,
  swift: /^swift$/,
} satisfies Partial<Record<LanguageId, RegExp>>) as [LanguageId, RegExp][];

/** Returns the language of the first known interpreter in the shebang line, which may follow `env` and its options. */
function detectShebangLanguage(text: string): LanguageId | undefined {
  const words = /^\uFEFF?#!(.{1,200})/.exec(text)?.[1]?.split(/\s+/) ?? [];
  const programNames = words.map((word) => word.slice(word.lastIndexOf('/') + 1).replace(/[\d.]+$/, ''));
  return programNames.flatMap((name) => INTERPRETERS.filter(([, pattern]) => pattern.test(name)))[0]?.[0];
}

/** Returns the text of a file, or undefined if it is unreadable. */
export type TextReader = (path: string) => string | undefined;

/** A file without an extension is identified by its shebang, if `source` gives its text. No other file is read. */
export function detectLanguage(path: string, source?: string | TextReader): LanguageId | undefined {
  const dotIndex = path.lastIndexOf('.');
  const language = dotIndex < 0 ? undefined : LANGUAGE_BY_EXTENSION.get(path.slice(dotIndex + 1).toLowerCase());
  if (language || dotIndex > path.lastIndexOf('/') + 1) return language;
  if (/(^|\/)(Rakefile|Gemfile)$/.test(path)) return 'ruby';
  return detectShebangLanguage((typeof source === 'function' ? source(path) : source) ?? '');
}

export function detectGrammar(path: string, source?: string | TextReader): GrammarId | undefined {
  const language = detectLanguage(path, source);
  return language === 'markdown' ? undefined : language;
}
