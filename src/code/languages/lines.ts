/** Returns a function that maps an offset in `text` to its 1-based line number. */
export function createLineLookup(text: string): (offset: number) => number {
  const lineStarts = [0];
  for (let position = text.indexOf('\n'); position >= 0; position = text.indexOf('\n', position + 1))
    lineStarts.push(position + 1);
  return (offset) => {
    let low = 0;
    let high = lineStarts.length;
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if ((lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  };
}

const isWhitespace = (code: number) => code === 32 || (code >= 9 && code <= 13);

export function skipWhitespaceBackward(text: string, offset: number): number {
  let position = offset;
  while (isWhitespace(text.charCodeAt(position - 1))) position--;
  return position;
}

export function skipWhitespace(text: string, offset: number): number {
  let position = offset;
  while (isWhitespace(text.charCodeAt(position))) position++;
  return position;
}
