export { Document, isCollection, isMap, isPair, parse, parseDocument, visit } from 'yaml';
