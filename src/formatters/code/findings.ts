import { type CodeFinding, formatLineRange, formatSymbolSelector } from '../../code/index.ts';
import { truncateText } from '../../text/index.ts';

const formatFindingLocation = ({ file, first, last }: CodeFinding) => `${file.path}:${formatLineRange(first, last)}`;

/** A declaration's name can span lines, as in a C++ class head with a preprocessor condition. */
export const formatCodeLabel = (label: string, maxLength = 100) =>
  truncateText(label.replace(/\s*\n\s*/g, ' '), maxLength);

export function formatFindingLine(finding: CodeFinding, slot?: number): string {
  const { file, declaration } = finding;
  const name = declaration ? ` ${formatCodeLabel(formatSymbolSelector(file.declarations, declaration))}` : '';
  return `${formatFindingLocation(finding)}${name}${slot ? ` [S${slot}]` : ''}`;
}
