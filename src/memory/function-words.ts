// Replaces the function words of other languages with English ones, so that one analysis finds contradictions in all.
import { memoizeResult } from '../platform/index.ts';

/** For each language, groups of an English word and its translations. `_` drops them. */
const GLOSSARIES = [
  `i ich|my mein meine meinen|we wir|our unser unsere|is bin ist sind|have habe hat haben|the der die das den dem|a ein eine einen|in in im|for für|with mit|not nicht kein keine keinen nie niemals|now jetzt nun inzwischen|like mag mögen|use benutze benutzen nutze nutzen verwende verwenden|instead_of statt anstatt|responsible zuständig verantwortlich|also auch|_ mehr immer`,
  `i je j|my mon ma mes|we nous on|our notre nos|is suis est sont|have ai a avons|the le la les l du de des d|a un une|in à en au dans|for pour|with avec|not pas jamais plus|now maintenant désormais|like aime aimons|use utilise utilisons|responsible responsable|also aussi|_ ne n toujours`,
  `i yo me|my mi mis|we nosotros|our nuestro nuestra|is soy es son estoy está|have tengo tiene tenemos|the el la los las de del|a un una|in en|for para|with con|not no nunca|now ahora|like gusta gustan|use uso usa usamos|responsible responsable|also también|_ ya siempre`,
  `i eu|my meu minha|we nós|our nosso nossa|is sou é são estou|have tenho tem temos|the o a os as de do da|a um uma|in em na no|for para|with com|not não nunca|now agora|like gosto|use uso usa usamos|responsible responsável|also também|_ já mais sempre`,
  `i io mi|my mio mia|we noi|our nostro nostra|is sono è|have ho ha abbiamo|the il lo la gli le di del|a un una|in in a nel|for per|with con|not non mai|now ora adesso|like piace piacciono|use uso usa usiamo|responsible responsabile|also anche|_ più sempre`,
  `i ik|my mijn|we wij we|our ons onze|is ben is zijn|have heb heeft hebben|the de het|a een|in in|for voor|with met|not niet geen nooit|now nu|like hou houd|use gebruik gebruiken|responsible verantwoordelijk|also ook|_ meer altijd`,
  `i я меня мне|my мой моя моё мои|we мы|our наш наша|have есть|in в во на|for для за|with с|not не нет никогда|now теперь сейчас|like люблю нравится|use использую используем|instead_of вместо|also тоже также|_ у больше всегда`,
  `i 我|my 我的|we 我们|is 是|have 有|in 在|not 不 没 没有 不是 不再|now 现在|like 喜欢|use 用 使用|also 也|_ 的 了`,
  `user 私 僕|is です|in に で|not ない ません せん|now 今|like 好き|also も|_ は が を の ます ま い`,
  `user 저는 나는|my 제 내|not 안 않아요 않습니다|now 이제 지금|like 좋아해요 좋아합니다`,
];
const ENGLISH_WORDS =
  /\b(?:i|my|we|our|is|are|am|has|have|the|a|an|in|on|for|with|not|no|use|uses|to|of|and|as|do|me)\b/gi;
const UNSPACED_SCRIPT = /[\u3040-\u30ff\u4e00-\u9fff]/;

const getGlossaries = memoizeResult(() =>
  GLOSSARIES.map((glossary) => {
    const groups = glossary.split('|').map((group) => group.split(' '));
    return new Map(
      groups.flatMap(([english = '', ...words]) => words.map((word) => [word, english.replace('_', ' ')])),
    );
  }),
);
const getFunctionWords = memoizeResult(() => new Set(getGlossaries().flatMap((glossary) => [...glossary.keys()])));
const getSegmenter = memoizeResult(() => new Intl.Segmenter(undefined, { granularity: 'word' }));

/** Splits `text` into words and the text between them. Chinese negations and pronouns are split from the next word. */
function splitSegments(text: string): string[] {
  if (!UNSPACED_SCRIPT.test(text)) return text.split(/([^\w\u00c0-\u1fff\uac00-\ud7af]+)/);
  const spacedText = text.replace(/我(?![们的])|[不没](?![是再有])/g, ' $& ');
  return Array.from(getSegmenter().segment(spacedText), ({ segment }) => [segment, ' ']).flat();
}

/** Returns `text` with English function words. The language is the one with the most function words in `text`. */
export function translateFunctionWords(text: string): string {
  const segments = splitSegments(text);
  let [glossary, maxCount]: [Map<string, string> | undefined, number] = [
    undefined,
    text.match(ENGLISH_WORDS)?.length ?? 0,
  ];
  const functionWords = segments.map((segment) => segment.toLowerCase()).filter((word) => getFunctionWords().has(word));
  for (const candidate of functionWords.length > maxCount ? getGlossaries() : []) {
    const count = functionWords.filter((word) => candidate.has(word)).length;
    if (count > maxCount) [glossary, maxCount] = [candidate, count];
  }
  if (!glossary) return text;
  return segments
    .map((segment) => glossary.get(segment.toLowerCase()) ?? segment)
    .join('')
    .replace(/ +/g, ' ')
    .replace(/\bis (for .+) responsible\b/, 'is responsible $1');
}
