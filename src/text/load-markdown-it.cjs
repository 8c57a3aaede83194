// markdown-it takes over 10 ms to evaluate, and most calls never need it. Only `require` is both lazy and synchronous.
// The .ts file selects the package's ES module build, from which the bundler can remove unused code.
exports.loadMarkdownIt = () => require('./markdown-it.ts').MarkdownIt;
