import type { Check } from '../../native/port/index.ts';

const INDENT = ' '.repeat(8);

/** Checks as `doctor` prints them, and as the self-test's report has them. */
export function checkLines(checks: readonly Check[]): string {
  const line = ({ status, name, detail, fix }: Check) =>
    `${status.padEnd(INDENT.length)}${name}: ${detail}${fix ? `\nFix: ${fix}` : ''}`.replaceAll(
      '\n',
      `\n${INDENT}`,
    );
  return checks.map(line).join('\n');
}
