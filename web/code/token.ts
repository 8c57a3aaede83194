/** A piece of one line of code, with its highlighting class. */
export interface Token {
  readonly text: string;
  readonly className: string;
}
