import type { z } from 'zod';
import type { Control, WindowInfo } from '../../native/port/index.ts';

// Line separators, C1 controls and direction marks: JSON leaves them raw, and they can fake a line.
const deceptive = /[\u007f-\u009f\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Some programs wrap numbers and names in these, and nobody sees them. */
export function withoutDirectionMarks(text: string): string {
  return text.replace(/[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, '');
}

/** Foreign text as one quoted line that cannot pass for anything else. */
export function quote(text: string, maxLength = 200): string {
  const characters = text.length > maxLength ? [...text.slice(0, 2 * maxLength + 1)] : undefined;
  const shown =
    characters && characters.length > maxLength ? `${characters.slice(0, maxLength).join('')}…` : text;
  return printableJson(shown);
}

/** JSON that a terminal shows as it is. */
export function printableJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replace(
    deceptive,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A foreign name, bare when it is one plain word. */
export function word(name: string): string {
  return /^[\w.+-]{1,80}$/.test(name) ? name : quote(name, 80);
}

export function controlLabel({ role, name, label }: Pick<Control, 'role' | 'name' | 'label'>): string {
  const known = label ?? name;
  return known ? `${role} ${quote(known, 80)}` : role;
}

export function windowLabel(window: WindowInfo): string {
  return `window ${window.handle} (${word(window.process.app)})`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function describeIssue(issue: z.core.$ZodIssue): string {
  return issue.path.length ? `${issue.path.join('.')}: ${issue.message}` : issue.message;
}

/** `undefined` for what is not JSON; whoever checks its shape then refuses it. */
export function parseJson(text: Buffer | string): unknown {
  try {
    return JSON.parse(text.toString());
  } catch {
    return undefined;
  }
}
