import type { ImportedNote, ImportedTurn } from '../importers/importer.ts';

const ROLE =
  '(?:engineer|developer|programmer|designer|scientist|researcher|manager|student|teacher|professor|doctor|nurse|lawyer|writer|founder|analyst|consultant|architect|lead|administrator|freelancer|accountant|vegetarian|vegan)';

const TYPE_PATTERNS: [type: string, cue: RegExp][] = [
  [
    'identity',
    new RegExp(
      `^(?:my name(?: is|'s) |(?:you can |please )?call me (?!when|if|back|at|on|out)|my (?:pronouns are|time ?zone is|native language is|role is|job is) |i (?:currently )?(?:work (?:at|as|for)|live in) |i(?: am|'m) (?:based in |allergic to |(?:an? |the )?(?:(?!not |sure |looking |asking )[\\w-]+ ){0,3}${ROLE}\\b))`,
      'i',
    ),
  ],
  [
    'preference',
    /^(?:(?:i|we) (?:really |generally |usually |strongly |much )?(?:prefer|dislike|hate|(?:don't|do not) like|(?:always|never) (?:use|want|write|run)) |my (?:preferred|favou?rite) .{2,40} is |(?:please )?(?:always|never) (?!mind|thought|heard|seen|been|had|knew|good|happy|a )\w+ |from now on\b|going forward\b)/i,
  ],
  [
    'domain',
    /^(?:(?:we|i)(?:'ve| have)? (?:decided|agreed|chose|chosen|settled on|standardi[sz]ed on|switched (?:to|from)) |we(?:'re| are|'ll| will) (?:going with|go with|use|switching to) |decision: )/i,
  ],
];

const USER_SPEAKER = /^(user|human|me)$/i;
/** Longer turns are mostly pasted text, whose "I" is someone else. */
const MAX_TURN_CHARACTERS = 2000;
const FILLER_PREFIX =
  /^(?:(?:hi|hello|hey|ok|okay|also|and|so|btw|by the way|fyi|for context|actually|note|remember)(?: that)?[,:!]? +)+/i;
// A sentence that refers to its surrounding chat has no meaning outside it.
const BACK_REFERENCE =
  /\b(?:it|this|these|those|that one|the (?:first|second|last|other|former|latter)|option \w)\b|\bthat\W*$/i;
const THIRD_PARTY_TEXT_REQUEST = /\b(?:translate|proofread|rewrite|role-?play|pretend|act as)\b/i;

const isUserSpeaker = (speaker: string) => USER_SPEAKER.test(speaker);

/** Extracts the sentences in which the user states their identity, a preference or a decision. */
export function extractProposals(
  turn: Pick<ImportedTurn, 'speaker' | 'text' | 'time'>,
  citation: string,
): ImportedNote[] {
  if (!isUserSpeaker(turn.speaker) || turn.text.length > MAX_TURN_CHARACTERS) return [];
  const unquotedText = turn.text.replace(/```[\s\S]*?(```|(?![\s\S]))|^\s*>.*/gm, '').replaceAll('’', "'");
  const proposals = unquotedText.split(/(?<=[.!?])\s+|\n+/).flatMap((sentence): ImportedNote[] => {
    const text = sentence
      .trim()
      .replace(/^[-*] /, '')
      .replace(FILLER_PREFIX, '');
    const type = text.length <= 240 && TYPE_PATTERNS.find(([, pattern]) => pattern.test(text))?.[0];
    if (!type || /[?:]$/.test(text) || BACK_REFERENCE.test(text)) return [];
    return [{ kind: 'note', type, text, source: citation, created: turn.time, isProposal: true }];
  });
  return proposals.length > 0 && THIRD_PARTY_TEXT_REQUEST.test(unquotedText) ? [] : proposals;
}
