// The ways in which a toolkit is known to depart from Microsoft's documentation. Deskhand is made to bear each.
import { setTimeout as pause } from 'node:timers/promises';
import { openForm, type FormUnderTest } from '../conformance/form-under-test.ts';
import type { Harness } from '../conformance/harness.ts';
import type { Trial } from '../conformance/trials.ts';
import { hasCode, type InputEvent } from '../port/index.ts';
import type { Win32Desktop } from '../win32/index.ts';
import { finding } from './machine-quirks.ts';

/** What has not happened after this long is taken not to happen. */
const SETTLE_MS = 2000;
const LETTERS = 'abcdefghijklmnop';

async function comesTrue(holds: () => Promise<boolean>): Promise<boolean> {
  for (const deadline = performance.now() + SETTLE_MS; performance.now() < deadline; await pause(50))
    if (await holds()) return true;
  return holds();
}

export function controlQuirks({ driver }: Win32Desktop, harness: Harness): Trial[] {
  const onForm =
    (probe: (form: FormUnderTest, signal: AbortSignal) => ReturnType<Trial[1]>): Trial[1] =>
    async (signal) => {
      const form = await openForm(harness);
      return probe(form, signal).finally(form.close);
    };
  const setByPattern = async (form: FormUnderTest, name: string, text: string, signal: AbortSignal) =>
    driver.setByValuePattern(await form.info(), (await form.control(name)).id, text, signal);

  async function field(form: FormUnderTest, signal: AbortSignal) {
    await setByPattern(form, 'Customer', 'Ann', signal);
    if (await comesTrue(async () => (await form.state()).customer === 'Ann'))
      return 'the application has the text';
    const shows = (await form.control('Customer')).value === 'Ann';
    return finding(
      `the Value pattern ${shows ? 'changes only what shows' : 'accepts a text and ignores it'}`,
    );
  }

  async function dropDown(form: FormUnderTest, signal: AbortSignal) {
    try {
      await setByPattern(form, 'Size', 'Large', signal);
    } catch (error) {
      if (hasCode(error, 'unsupported_action')) return 'it offers no Value pattern';
      throw error;
    }
    const chooses = await comesTrue(async () => (await form.state()).size === 'Large');
    return chooses
      ? 'its Value pattern chooses'
      : finding('a drop-down offers the Value pattern and does not choose');
  }

  async function raising(form: FormUnderTest) {
    const { takesKeyboard } = await form.control('Submit');
    const front = await openForm(harness);
    try {
      await form.perform('Submit', { type: 'invoke' });
      if (!(await comesTrue(async () => (await form.info()).active))) return 'the window stays behind';
      const quirk = finding('the provider raises its window at a pattern call');
      return takesKeyboard
        ? quirk
        : {
            status: 'failed' as const,
            detail: `${quirk.detail} Deskhand does not expect that of this toolkit.`,
          };
    } finally {
      await front.close();
    }
  }

  async function fastKeys(form: FormUnderTest) {
    await form.click('Notes');
    await form.send(
      ...[...LETTERS].flatMap((key) => [true, false].map((down): InputEvent => ({ type: 'key', key, down }))),
    );
    // Another layout gives other letters, but no two alike.
    const isWhole = await comesTrue(async () => new Set((await form.state()).notes).size === LETTERS.length);
    return isWhole
      ? 'keys arrive whole at any speed'
      : finding('a slow editor garbles keys that come quickly');
  }

  return [
    ["A field's Value pattern", onForm(field)],
    ["A drop-down's Value pattern", onForm(dropDown)],
    ['A pattern call in the background', onForm(raising)],
    ['Quick keys', onForm(fastKeys)],
  ];
}
