/** These fonts have identical metrics, which `CHARACTER_WIDTHS` assumes. */
export const FONT_FAMILY = "Helvetica, Arial, 'Liberation Sans', sans-serif";
export const FONT_SIZE = 14;
const MAX_LABEL_LENGTH = 26;

// The maximum bold width of each character class, in ems.
const CHARACTER_WIDTHS: [RegExp, number][] = [
  [/[ijlI.,'|/\\ ]/, 0.28],
  [/[ft:;!()[\]-]/, 0.34],
  [/r/, 0.39],
  [/[acekszvxy\d_]/, 0.56],
  [/[mM%]/, 0.89],
  [/[wA-VX-Z&]/, 0.78],
  [/[a-z+=<>#$?*~]/, 0.62],
  [/\p{M}/u, 0],
  [/\p{Extended_Pictographic}/u, 1.4],
];

export function measureTextWidth(text: string): number {
  const widthInEms = [...text].reduce(
    (sum, character) => sum + (CHARACTER_WIDTHS.find(([pattern]) => pattern.test(character))?.[1] ?? 1.05),
    0,
  );
  return Math.ceil(widthInEms * FONT_SIZE);
}

export function formatMapLabel(name: string): string {
  const characters = [...name.replace(/[\s\p{Cc}]+/gu, ' ').trim()];
  return characters.length > MAX_LABEL_LENGTH
    ? `${characters.slice(0, MAX_LABEL_LENGTH - 1).join('')}…`
    : characters.join('');
}
