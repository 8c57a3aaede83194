// Rules out the files that cannot match a regular expression, without reading them. A file's signature is a bit set of
// its hashed trigrams, ignoring ASCII case, and a match must contain the pattern's literal text.
import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { ignoreErrors } from '../../platform/index.ts';

export type TrigramSignature = Int32Array;
type SignatureTest = (signature: TrigramSignature) => boolean;

/** About a quarter of a source file's trigrams are distinct, so this sets under half of the bits. */
const CHARACTERS_PER_BIT = 2;
const [MIN_WORDS, MAX_WORDS] = [16, 2 ** 13];
const MAX_ASCII = 0x7f;

const appendCharacter = (trigram: number, code: number) => ((trigram << 8) | ((code | 0x20) & 0xff)) & 0xffffff;
const hashTrigram = (trigram: number) => Math.imul(trigram, 0x9e3779b1) >>> 14;

export function computeSignature(text: string): TrigramSignature {
  const wordCount = 2 ** Math.ceil(Math.log2(text.length / CHARACTERS_PER_BIT / 32 + 1));
  const signature = new Int32Array(Math.min(MAX_WORDS, Math.max(MIN_WORDS, wordCount)));
  const wordMask = signature.length - 1;
  for (let index = 0, trigram = 0; index < text.length; index++) {
    trigram = appendCharacter(trigram, text.charCodeAt(index));
    const bit = hashTrigram(trigram);
    const word = (bit >>> 5) & wordMask;
    signature[word] = (signature[word] as number) | (1 << bit);
  }
  return signature;
}

const createBitTest =
  (bit: number): SignatureTest =>
  (signature) =>
    ((signature[(bit >>> 5) & (signature.length - 1)] as number) & (1 << bit)) !== 0;

function compileSequence(elements: readonly AST.Element[], isLiteral: (code: number) => boolean): SignatureTest {
  const tests: SignatureTest[] = [];
  let [trigram, literalLength] = [0, 0];
  for (const element of elements) {
    if (element.type === 'Character' && isLiteral(element.value)) {
      trigram = appendCharacter(trigram, element.value);
      if (++literalLength >= 3) tests.push(createBitTest(hashTrigram(trigram)));
      continue;
    }
    literalLength = 0;
    const required = element.type === 'Quantifier' && element.min > 0 ? element.element : element;
    if (required.type === 'Group' || required.type === 'CapturingGroup')
      tests.push(compileAlternatives(required.alternatives, isLiteral));
  }
  return (signature) => tests.every((test) => test(signature));
}

function compileAlternatives(
  alternatives: readonly AST.Alternative[],
  isLiteral: (code: number) => boolean,
): SignatureTest {
  const tests = alternatives.map(({ elements }) => compileSequence(elements, isLiteral));
  return (signature) => tests.some((test) => test(signature));
}

/** Returns a test that is true for the signature of every text that `pattern` matches, and for few others. */
export function compileSignatureTest({ source, unicode }: RegExp): SignatureTest {
  const syntaxTree = ignoreErrors(() => new RegExpParser().parsePattern(source, 0, source.length, { unicode }));
  // With Unicode case folding, K and S also match the Kelvin sign and the long s.
  const isLiteral = (code: number) => code <= MAX_ASCII && !(unicode && /[ks]/i.test(String.fromCharCode(code)));
  return syntaxTree ? compileAlternatives(syntaxTree.alternatives, isLiteral) : () => true;
}
