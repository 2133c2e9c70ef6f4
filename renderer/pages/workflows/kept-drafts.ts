// Changes that are not saved outlive the editor, so that leaving the page or closing the window loses nothing.

export interface Draft {
  /** The file's text that it began from. */
  base: string;
  text: string;
}

const VERSION = 1;
const keyOf = (file: string) => `workflow-draft:${file}`;

export function keptDraft(file: string): Draft | undefined {
  const kept = JSON.parse(localStorage.getItem(keyOf(file)) ?? '{}') as Draft & { version?: number };
  return kept.version === VERSION ? kept : undefined;
}

export const forgetDraft = (file: string): void => localStorage.removeItem(keyOf(file));

export function keepDraft(file: string, { base, text }: Draft): void {
  try {
    if (text === base) forgetDraft(file);
    else localStorage.setItem(keyOf(file), JSON.stringify({ version: VERSION, base, text }));
  } catch {
    // The storage is full. Editing and saving must go on all the same.
  }
}

export function moveDraft(from: string, to: string): void {
  const draft = keptDraft(from);
  forgetDraft(from);
  if (draft) keepDraft(to, draft);
}
