import type { GrammarId } from '../../languages/registry.ts';
import { cSemantics } from './c.ts';
import { cSharpSemantics } from './c-sharp.ts';
import { vueSemantics } from './components.ts';
import { dartSemantics } from './dart.ts';
import { elixirSemantics } from './elixir.ts';
import { goSemantics } from './go.ts';
import { javascriptSemantics } from './javascript.ts';
import { javaSemantics, kotlinSemantics } from './jvm.ts';
import { luaSemantics } from './lua.ts';
import { phpSemantics } from './php.ts';
import { pythonSemantics } from './python.ts';
import { rubySemantics } from './ruby.ts';
import { rustSemantics } from './rust.ts';
import { scalaSemantics } from './scala.ts';
import type { LanguageSemantics } from './semantics.ts';
import { shellSemantics } from './shell.ts';
import { swiftSemantics } from './swift.ts';
import { terraformSemantics } from './terraform.ts';

export const SEMANTICS: Readonly<Record<GrammarId, LanguageSemantics>> = {
  javascript: javascriptSemantics,
  typescript: javascriptSemantics,
  tsx: javascriptSemantics,
  python: pythonSemantics,
  go: goSemantics,
  rust: rustSemantics,
  java: javaSemantics,
  kotlin: kotlinSemantics,
  swift: swiftSemantics,
  c: cSemantics,
  cpp: cSemantics,
  c_sharp: cSharpSemantics,
  php: phpSemantics,
  ruby: rubySemantics,
  bash: shellSemantics,
  dart: dartSemantics,
  scala: scalaSemantics,
  lua: luaSemantics,
  elixir: elixirSemantics,
  terraform: terraformSemantics,
  vue: vueSemantics,
  svelte: javascriptSemantics,
  astro: javascriptSemantics,
  notebook: pythonSemantics,
};
