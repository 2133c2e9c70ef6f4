import type { z } from 'zod';

/** Words for the issues that a schema has none of its own for. */
export const plainIssue: z.core.$ZodErrorMap = (issue) => {
  const unit = { string: ' characters long', array: ' in number' }[String(issue.origin)] ?? '';
  if (issue.code === 'too_big') return `must be at most ${issue.maximum}${unit}`;
  if (issue.code === 'too_small') {
    if (unit && issue.minimum === 1) return 'must not be empty';
    return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unit}`;
  }
  if (issue.code !== 'invalid_type') return 'is not valid';
  if (issue.input === undefined) return 'is missing';
  return issue.expected === 'int' ? 'must be a whole number' : `must be of the type ${issue.expected}`;
};

const subjects: Record<string, string> = {
  app: 'The application',
  origins: 'Each entry',
  read: 'Each folder',
  write: 'Each folder',
  ocr_languages: 'The value',
  console_port: 'The port',
  max_age_days: 'The number of days',
  audit_days: 'The number of days',
  max_size_mb: 'The number of megabytes',
  actions_per_minute: 'The number of actions a minute',
};

/** As sentences for the operator. */
export function describeInputProblem({ issues }: z.ZodError): string {
  const sentences = issues.map(({ path, message }) => {
    const field = path.findLast((part) => typeof part === 'string') ?? 'request';
    const subject = subjects[field] ?? `The ${field.replaceAll('_', ' ')}`;
    return /^[a-z]/.test(message) ? `${subject} ${message}.` : `${message}.`;
  });
  return [...new Set(sentences)].slice(0, 5).join(' ');
}
