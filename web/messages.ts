// Adapts the server's messages, which are written for a model or a terminal, to a user of the app.

/** Operation names, as in `task.edit {phase}` or `memory.check lists them`. */
const OPERATION_NAME =
  /(?<![\w./-])(?:memory|task|plan|phase|checkpoint|doc|block|chain|link|map|process|sync|state|hub|import|change|receipt)\.(?:add|edit|list|show|start|stop|remove|check|settle|conflicts|history|restore|connect|undo|derive|diff|log)\b/;
const COMMAND = /`ctxos [a-z]|(?:^|: )ctxos (?!is |has |can)[a-z]|\b(?:verify|remember|ship) \{|\bRun memory /;
const FLAG = /(?<![\w-])--[a-z]/;
const ARGUMENT_HINT = /^(?:Pass|Omit|Add --|Use other tools)\b|\b(?:or|then) pass\b/;

/** Quoted text, such as a title or a checkpoint's command, is the user's own. */
const hasCliHint = (text: string) =>
  [OPERATION_NAME, COMMAND, FLAG, ARGUMENT_HINT].some((pattern) => pattern.test(text.replace(/"[^"]*"/g, '""')));

/** Keeps the clauses of `sentence` that precede its first hint. A command takes the clause that introduces it along. */
function removeHintClauses(sentence: string): string {
  if (!hasCliHint(sentence)) return sentence;
  const clauses = sentence.split(/(?=; |, or |: `?ctxos )/);
  const keptText = clauses.slice(0, Math.max(0, clauses.findIndex(hasCliHint))).join('');
  if (/^(?:Undo|To |On your)/.test(keptText)) return '';
  return keptText && sentence.endsWith('.') ? `${keptText}.` : keptText;
}

/** Removes from `text` each instruction to pass an argument, run a command or call an operation. */
export function removeCliHints(text: string): string {
  return text
    .replace(/ \(--[\w-]+\)/g, '')
    .split('\n')
    .map((line) =>
      line
        .split(/(?<=[.?]) (?=[A-Z`]|--|\w+\.\w+ )/)
        .map(removeHintClauses)
        .filter(Boolean)
        .join(' '),
    )
    .filter(Boolean)
    .join('\n');
}

/** Adapts the reply of a successful operation. The app calls a block of the map a station. */
export const toAppSuccessMessage = (text: string) => removeCliHints(text).replace(/(?<=^Map: [\d,]+ )block/, 'station');

/** Removes the instruction to call `inspect` from the extract of a log, which the app shows beside the whole log. */
export const removeLogHints = (extract: string) => extract.replace(/(?<= cut); inspect log:r\d+[\d:-]*/g, '');

/** Errors whose remedy in the app differs from the terminal's. */
const APP_MESSAGES: Record<string, (cause: string) => string> = {
  no_token: (cause) =>
    /malformed/.test(cause) ? cause : 'This window is not signed in. Close it and open the app again.',
  switched_off: (cause) => `${cause} Turn it on in Bases.`,
  bad_root: (cause) => `${cause} Open another base in Bases.`,
  anchor_gone: (cause) => `${cause} Edit the memory's anchors, or delete it.`,
  not_kept: (cause) => `${cause} Ask your agent to start it again.`,
};

export function toAppErrorMessage(code: string, message: string): string {
  // The cause quotes the checkpoints' commands, whose flags are the user's own.
  if (code === 'unproven')
    return `${message.replace(/ Each must pass .*$/, '')} Ask your agent to run the checkpoints.`;
  // If a message is all hint, its flags are reworded as the names of the form's fields.
  const cause = removeCliHints(message) || message.replace(/`|(?<![\w-])--/g, '').replace(/\bPass\b/g, 'Enter');
  return APP_MESSAGES[code]?.(cause) ?? cause;
}
