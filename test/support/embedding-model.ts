// A minimal ONNX sentence model, so that tests of `models.*` need no model download.
import { createProject } from './project.ts';

const encodeVarint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...encodeVarint(value >> 7)]);

/** Encodes a protobuf message from `[fieldNumber, value]` pairs. A value is an integer, a string or a Buffer. */
function encodeMessage(...fields) {
  return Buffer.from(
    fields.flatMap(([fieldNumber, value]) => {
      if (typeof value === 'number') return [fieldNumber << 3, ...encodeVarint(value)];
      const bytes = Buffer.from(value);
      return [(fieldNumber << 3) | 2, ...encodeVarint(bytes.length), ...bytes];
    }),
  );
}

const [ONNX_FLOAT, ONNX_INT64] = [1, 7];

/** An ONNX `ValueInfoProto` for a tensor of any shape. */
const encodeValueInfo = (name, elementType) =>
  encodeMessage([1, name], [2, encodeMessage([1, encodeMessage([1, elementType])])]);

/** An ONNX `ModelProto` whose one `Gather` node maps each token id to its entry in `rows`. */
function encodeLookupModel(rows) {
  const weights = Buffer.from(Float32Array.from(rows.flat()).buffer);
  const table = encodeMessage([1, rows.length], [1, rows[0].length], [2, ONNX_FLOAT], [8, 'table'], [9, weights]);
  const node = encodeMessage([1, 'table'], [1, 'input_ids'], [2, 'states'], [4, 'Gather']);
  const graph = encodeMessage(
    [1, node],
    [2, 'lookup'],
    [5, table],
    [11, encodeValueInfo('input_ids', ONNX_INT64)],
    [12, encodeValueInfo('states', ONNX_FLOAT)],
  );
  const [irVersion, opsetVersion] = [8, 13];
  return encodeMessage([1, irVersion], [7, graph], [8, encodeMessage([2, opsetVersion])]);
}

const DIMENSION_COUNT = 64;

/**
 * Writes a model and returns its directory. The words of each of `synonymGroups` share a vector that is orthogonal to
 * those of the other groups. All other words have the zero vector.
 */
export function writeEmbeddingModel(synonymGroups) {
  // Rows of a Hadamard matrix are orthogonal, and spread evenly enough to survive quantization to bytes.
  const getHadamardRow = (row) =>
    Array.from(
      { length: DIMENSION_COUNT },
      (_, column) => (-1) ** (row & column).toString(2).replaceAll('0', '').length,
    );
  const words = ['[UNK]', ...synonymGroups.flat()];
  const rows = [
    Array(DIMENSION_COUNT).fill(0),
    ...synonymGroups.flatMap((group, index) => group.map(() => getHadamardRow(index))),
  ];
  const tokenizer = {
    added_tokens: [],
    normalizer: { type: 'Lowercase' },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: null,
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(words.map((word, id) => [word, id])),
    },
  };
  const files = {
    'model.onnx': encodeLookupModel(rows),
    'tokenizer.json': JSON.stringify(tokenizer),
    'tokenizer_config.json': '{}',
  };
  return createProject(files, { git: false }).root;
}
