import { copyFileSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';

const WASM_FILES = [
  'web-tree-sitter/web-tree-sitter.wasm',
  'tree-sitter-bash/tree-sitter-bash.wasm',
  'tree-sitter-c/tree-sitter-c.wasm',
  'tree-sitter-c-sharp/tree-sitter-c_sharp.wasm',
  'tree-sitter-cpp/tree-sitter-cpp.wasm',
  'tree-sitter-elixir/tree-sitter-elixir.wasm',
  'tree-sitter-go/tree-sitter-go.wasm',
  'tree-sitter-java/tree-sitter-java.wasm',
  'tree-sitter-javascript/tree-sitter-javascript.wasm',
  'tree-sitter-php/tree-sitter-php.wasm',
  'tree-sitter-python/tree-sitter-python.wasm',
  'tree-sitter-ruby/tree-sitter-ruby.wasm',
  'tree-sitter-rust/tree-sitter-rust.wasm',
  'tree-sitter-scala/tree-sitter-scala.wasm',
  'tree-sitter-typescript/tree-sitter-tsx.wasm',
  'tree-sitter-typescript/tree-sitter-typescript.wasm',
  '@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm',
  '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-terraform.wasm',
  '@tree-sitter-grammars/tree-sitter-lua/tree-sitter-lua.wasm',
  // The authors of these two grammars publish no wasm build on npm.
  '@cursorless/tree-sitter-wasms/out/tree-sitter-dart.wasm',
  '@cursorless/tree-sitter-wasms/out/tree-sitter-swift.wasm',
].map((path) => `node_modules/${path}`);

/** Copies the parser and its grammars, so that an install needs neither their packages nor a compiler. */
export default function copyGrammars(root) {
  const outputDirectory = join(root, 'dist/grammars');
  mkdirSync(outputDirectory, { recursive: true });
  for (const path of WASM_FILES) copyFileSync(join(root, path), join(outputDirectory, basename(path)));
  return WASM_FILES;
}
