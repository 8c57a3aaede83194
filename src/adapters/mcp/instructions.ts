// Codex shows only about the first 240 characters until a tool is used, so those must stand alone.
export const INSTRUCTIONS =
  'Save turns: explore(intent) replaces Grep+Read; one change with all edits, the new test and verify replaces ' +
  'Edit+Bash. Code attached to the prompt or returned is current: edit from it at once, as a change that does not fit alters nothing and shows why. ' +
  'If code is missing, get all of it in one inspect. The shell is as good for git and short commands. ' +
  'explore() resumes earlier work; skip it if you got a brief or a new task. remember saves what you learn. ' +
  'Pass root only if asked.';
