import { expect, test } from 'vitest';
import { menu, waitFor, workplace } from './workplace.ts';

/** The tests of one call to a text editor's file dialogs. */
export function testFileDialogs(
  program,
  args = [],
  { open = menu('File', 'Open'), saveAs = menu('File', 'Save As') } = {},
) {
  const place = workplace(({ desktop }) => desktop.launch(program, args));
  async function choose(command, name) {
    await place.steps(command, waitFor('dialog >> button[name=Cancel]'));
    return place.call('set_value', { selector: 'dialog', value: place.file(name) });
  }

  test('a file is opened, and saved under another name', async () => {
    await place.write('first one.txt', 'Zoë\n');
    await place.steps(waitFor('edit', 'focused'));
    expect((await choose(open, 'first one.txt')).field('effect')).toBe('confirmed');
    await place.ok('wait_for', { text: 'Zoë' });
    expect((await choose(saveAs, 'März.txt')).field('effect')).toBe('confirmed');
    await expect.poll(place.read('März.txt')).toContain('Zoë');
  });

  test('whether to replace a file is left to the agent', async () => {
    await place.write('taken.txt', 'theirs');
    const reply = await choose(saveAs, 'taken.txt');
    expect([reply.field('effect'), reply.text]).toEqual([
      'unverified',
      expect.stringContaining('already exists'),
    ]);
    expect(await place.read('taken.txt')()).toBe('theirs');
  });
}
