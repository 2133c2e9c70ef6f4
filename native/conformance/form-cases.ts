import { actingCases } from './acting-cases.ts';
import type { Case } from './case.ts';
import { openForm, type FormUnderTest } from './form-under-test.ts';
import type { Harness } from './harness.ts';
import { inputCases } from './input-cases.ts';
import { readingCases } from './reading-cases.ts';
import { windowCases } from './window-cases.ts';

/** The port's promises, each tried on order forms of its own. */
export const formCases: Case[] = [...readingCases, ...actingCases, ...inputCases, ...windowCases];

/** Rejects if the case fails. Either way, no key stays down and no form stays open. */
export async function runFormCase({ run }: Case, harness: Harness): Promise<void> {
  const forms: FormUnderTest[] = [];
  const open = async (rows?: number) => {
    const form = await openForm(harness, rows);
    forms.push(form);
    return form;
  };
  try {
    await run({ desktop: harness.desktop, open });
  } finally {
    await harness.desktop.input.release();
    for (const form of forms) await form.close();
  }
}
