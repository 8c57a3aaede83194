import type { Move } from '../../workspace/index.ts';
import type { FileChange } from './file-change.ts';

/** Lists the moves of a change in the order in which they take effect: symbol renames, then file moves. */
export function listChangeMoves(changes: readonly FileChange[], renames: readonly Move[]): Move[] {
  return [...renames, ...changes.flatMap(({ path, movedFrom }) => (movedFrom ? [{ from: movedFrom, to: path }] : []))];
}

function invertMove({ from, to, symbol, renamed }: Move): Move {
  if (symbol === undefined || renamed === undefined) return { from: to, to: from };
  const nameStart = symbol.lastIndexOf('.') + 1;
  return { from: to, to: from, symbol: symbol.slice(0, nameStart) + renamed, renamed: symbol.slice(nameStart) };
}

/** Returns the moves that undo `moves`, last first. Each `renamed` must be an unqualified name. */
export function invertMoves(moves: readonly Move[]): Move[] {
  return moves.toReversed().map(invertMove);
}
