// The nouns, adjectives and verbs by which an informal statement is recognized. Each vocabulary is a set, because a
// pattern with this many alternatives takes a hook milliseconds to compile.

const toWordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

export const ROLES =
  toWordSet(`beginner novice newbie expert developer dev engineer programmer designer scientist student
  teacher researcher manager founder freelancer consultant analyst writer lawyer doctor nurse accountant maintainer lead cto
  ceo pm architect parent speaker admin sysadmin musician artist photographer physicist biologist`);
export const TRAITS =
  toWordSet(`vegetarian vegan pescatarian allergic intolerant celiac coeliac diabetic pregnant colorblind
  colourblind color-blind colour-blind dyslexic autistic deaf left-handed adhd dyslexia diabetes asthma allergy retired
  married self-employed self-taught non-technical kosher halal muslim jewish hindu bilingual gluten-free sober teetotal`);
export const PLATFORMS = toWordSet(
  'windows mac macos macbook linux ubuntu debian fedora arch nixos wsl wsl2 android iphone',
);
export const PERSONAL_ATTRIBUTES =
  toWordSet(`name surname nickname pronouns birthday timezone zone language editor ide shell
  os username handle address job role employer company wife husband partner girlfriend boyfriend son daughter kid kids
  children mother mom mum father dad sister brother dog cat manager boss favorite favourite preferred hours laptop budget`);
/** The kinds of things that a convention is about. */
export const ARTIFACTS =
  toWordSet(`names functions methods classes variables constants imports exports comments docstrings
  types commits messages scripts modules branches prs requests answers replies responses summaries explanations dependencies
  packages libraries dates timestamps tests specs migrations secrets credentials exceptions logs logging docs documentation
  components endpoints endpoint queries releases deploys deployments styles strings ids helpers hooks fixtures interfaces
  enums files code errors money prices amounts features emoji emojis abbreviations mocks servers entries flags pr`);
/** Aspects of style, which outlast any one piece of work. */
export const STYLE_TOPICS =
  toWordSet(`indentation spelling english prose preamble bullet bullets jargon tone units semicolons
  camelcase snake_case kebab-case pascalcase emoji emojis em disclaimers flattery`);
/** Verbs whose simple present after "we" states a practice. */
export const CONVENTION_VERBS =
  toWordSet(`use deploy release ship target support write squash rebase merge follow store keep
  host track version format indent name prefer pin vendor bill log return avoid allow require lint document develop commit`);
export const MANNERS = toWordSet(
  'concise short brief terse verbose wordy chatty formal informal polite direct blunt sycophantic',
);
/** Tools and branches whose names are written in lower case. */
export const TOOL_NAMES =
  toWordSet(`npm pnpm yarn bun deno pip poetry uv conda cargo make gradle maven postgres mysql sqlite
  redis docker podman vim neovim emacs bash zsh fish main master trunk develop jest vitest pytest python rust go tabs spaces`);
/** Words for how work is done, as opposed to what the product does. */
const WORK_PRACTICES =
  toWordSet(`commit commits committing push pushing merge rebase pr prs branch git github ci deploy deploying release build
  lint linter test tests testing review changelog readme repo project codebase convention conventions style venv install
  script scripts secrets ask asking answer answers reply replies responses prod production staging team`);

export function mentionsWorkPractice(text: string): boolean {
  const words = text.toLowerCase().split(/\W+/);
  return words.some((word) => WORK_PRACTICES.has(word) || (TOOL_NAMES.has(word) && !/^(?:make|go)$/.test(word)));
}
