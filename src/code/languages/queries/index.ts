import { extractNotebookCode } from '../notebook.ts';
import type { LanguageQueries } from '../queries.ts';
import type { GrammarId } from '../registry.ts';
import { cppQueries, cQueries } from './c.ts';
import { cSharpQueries } from './c-sharp.ts';
import { createComponentQueries } from './components.ts';
import { dartQueries } from './dart.ts';
import { elixirQueries } from './elixir.ts';
import { goQueries } from './go.ts';
import { javaQueries } from './java.ts';
import { javascriptQueries } from './javascript.ts';
import { kotlinQueries } from './kotlin.ts';
import { luaQueries } from './lua.ts';
import { phpQueries } from './php.ts';
import { pythonQueries } from './python.ts';
import { rubyQueries } from './ruby.ts';
import { rustQueries } from './rust.ts';
import { scalaQueries } from './scala.ts';
import { shellQueries } from './shell.ts';
import { swiftQueries } from './swift.ts';
import { terraformQueries } from './terraform.ts';

export const QUERIES: Readonly<Record<GrammarId, LanguageQueries>> = {
  javascript: javascriptQueries,
  typescript: javascriptQueries,
  tsx: javascriptQueries,
  python: pythonQueries,
  go: goQueries,
  rust: rustQueries,
  java: javaQueries,
  kotlin: kotlinQueries,
  swift: swiftQueries,
  c: cQueries,
  cpp: cppQueries,
  c_sharp: cSharpQueries,
  php: phpQueries,
  ruby: rubyQueries,
  bash: shellQueries,
  dart: dartQueries,
  scala: scalaQueries,
  lua: luaQueries,
  elixir: elixirQueries,
  terraform: terraformQueries,
  vue: createComponentQueries('vue'),
  svelte: createComponentQueries('svelte'),
  astro: createComponentQueries('astro'),
  notebook: { ...pythonQueries, preprocess: extractNotebookCode },
};
