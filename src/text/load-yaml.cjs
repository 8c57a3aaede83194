// Loads yaml on demand, like load-markdown-it.cjs. It is a separate file so that the hook bundle omits yaml.
exports.loadYaml = () => require('./yaml.ts');
