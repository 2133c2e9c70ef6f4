import { isMap, isNode, isScalar, LineCounter, parseDocument, type Document } from 'yaml';
import { z } from 'zod';
import { messageOf, StandingRule, type PolicyView } from '../../contract/index.ts';
import { describeIssue } from '../../base/text.ts';

export const POLICY_VERSION = 1;

const PolicyFile = z.strictObject({
  version: z.literal(POLICY_VERSION, {
    error: ({ input }) =>
      typeof input === 'number' && input > POLICY_VERSION
        ? `${input} is from a newer Deskhand; this one reads version ${POLICY_VERSION}`
        : `the file must have the line "version: ${POLICY_VERSION}"`,
  }),
  allow: z.array(StandingRule).nullish(),
});

export type ParsedPolicy = Pick<PolicyView, 'rules' | 'problem'>;

/** A file with any fault gives no rules at all. */
export function parsePolicy(text: string): ParsedPolicy {
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), {
    lineCounter,
    prettyErrors: false,
    merge: true,
  });
  const broken = (offset: number, message: string): ParsedPolicy => {
    const { line, col } = lineCounter.linePos(offset);
    return { rules: [], problem: { line: Math.max(line, 1), column: Math.max(col, 1), message } };
  };
  const [syntaxError] = document.errors;
  if (syntaxError) return broken(syntaxError.pos[0], syntaxError.message);
  let content: unknown;
  try {
    content = document.toJS();
  } catch (error) {
    return broken(0, messageOf(error));
  }
  if (content === null) return { rules: [] };
  const parsed = PolicyFile.safeParse(content);
  if (parsed.success) return { rules: parsed.data.allow ?? [] };
  // A misspelt key also shows as a missing one; the misspelling is the cause.
  const { issues } = parsed.error;
  const version = issues.find((issue) => issue.path[0] === 'version');
  const issue = version ?? issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  return issue ? broken(offsetOf(document, issue), describeIssue(issue)) : broken(0, parsed.error.message);
}

function offsetOf(document: Document, issue: z.core.$ZodIssue): number {
  for (let depth = issue.path.length; depth >= 0; depth--) {
    const node = document.getIn(issue.path.slice(0, depth), true);
    if (isMap(node) && issue.code === 'unrecognized_keys') {
      const key = node.items.map((pair) => pair.key).find((key) => String(key) === issue.keys[0]);
      if (isScalar(key)) return key.range?.[0] ?? 0;
    }
    if (isNode(node)) return node.range?.[0] ?? 0;
  }
  return 0;
}
