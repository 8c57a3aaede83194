// `npm start -- ARGS` runs `ctxos ARGS`. With none, it asks a sample question about this repository.
await import('./setup.mjs');

if (process.argv.length === 2) {
  const question = 'where does a failed change get reverted?';
  console.log(`$ ctxos explore "${question}"`);
  process.argv.push('explore', question);
} else {
  // npm runs scripts in the package directory. The user's arguments are relative to INIT_CWD.
  process.chdir(process.env.INIT_CWD ?? '.');
}
await import('../dist/js/ctxos.js');
