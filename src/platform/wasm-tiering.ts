/** Turns V8's optimization of WebAssembly on, which is its default, or off. It applies to every thread of the process. */
export function setWasmTiering(isEnabled: boolean): void {
  // Not a static import: loading node:v8 would slow every call that does not parse.
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  for (const flag of ['wasm-dynamic-tiering', 'wasm-tier-up']) setFlagsFromString(`--${isEnabled ? '' : 'no-'}${flag}`);
}
