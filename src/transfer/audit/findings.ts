export const SHIFTS = {
  infrastructure: 'Prompt state → infrastructure',
  ownership: 'Vendor memory → owned context',
  types: 'Chat logs → typed objects',
  retrieval: 'Loading everything → just-in-time retrieval',
  governance: 'Personalisation → governed contracts',
  feedback: 'Static agent → feedback loop',
} as const;
export type Shift = keyof typeof SHIFTS;

const SHIFT_BY_FINDING_KIND = {
  'no-context': 'infrastructure',
  'prompt-only': 'infrastructure',
  'state-in-prompt': 'infrastructure',
  repeat: 'infrastructure',
  unreadable: 'infrastructure',
  'one-vendor': 'ownership',
  'vendor-held': 'ownership',
  'chat-log': 'types',
  'mixed-types': 'types',
  untyped: 'types',
  'whole-document': 'types',
  'always-loaded': 'retrieval',
  'no-lookup': 'retrieval',
  'cut-off': 'retrieval',
  secret: 'governance',
  'no-policy': 'governance',
  'gone-file': 'feedback',
  'gone-symbol': 'feedback',
  'no-feedback': 'feedback',
} as const satisfies Record<string, Shift>;

export interface AuditFinding {
  readonly kind: keyof typeof SHIFT_BY_FINDING_KIND;
  readonly shift: Shift;
  /** Undefined if the finding concerns no particular file. */
  readonly file?: string | undefined;
  readonly line?: number | undefined;
  readonly message: string;
  /** The missing path or symbol. */
  readonly subject?: string;
}

export function createAuditFinding(kind: AuditFinding['kind'], message: string, file?: string, line = 1): AuditFinding {
  return { kind, shift: SHIFT_BY_FINDING_KIND[kind], file, line: file === undefined ? undefined : line, message };
}
