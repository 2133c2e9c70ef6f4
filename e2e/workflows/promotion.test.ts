import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { sharedHost } from './rig.ts';

const rig = sharedHost();
const REPLAYS = Number(process.env.REPLAYS ?? 2);

test(
  `an agent's work in Mousepad is promoted, and replays ${REPLAYS} times with other params, places and sizes`,
  async () => {
    const { desktop, host } = rig;
    const file = (name) => path.join(desktop.home, name);
    const agent = await host.agent();
    const recorded = await desktop.launch('mousepad', ['--disable-server']);
    const { window } = recorded;
    writeFileSync(file('first.txt'), 'old');

    await agent.ok('recording', { action: 'start' });
    await agent.ok('type', { window, selector: 'tab >> edit', text: 'Dear Zoë' });
    expect((await agent.call('menu', { window, path: ['File', 'Export'] })).code).toBe('not_found');
    await agent.ok('menu', { window, path: ['File', 'Save As'] });
    await agent.ok('set_value', { window, selector: 'dialog >> edit[name^=Name]', value: file('first.txt') });
    await agent.ok('click', { window, selector: 'dialog >> button[name=Save]' });
    const replacing = agent.ok('click', { window, selector: 'button[name=Replace]' });
    const { id } = await vi.waitUntil(async () => (await rig.state()).prompts[0], { timeout: 30_000 });
    await rig.operator.call('answerPrompt', { id, decision: 'allow' });
    await replacing;
    await agent.ok('wait_for', { window, selector: 'dialog', state: 'gone' });
    const recording = (await agent.ok('recording', { action: 'stop' })).field('path');
    await expect.poll(() => readFileSync(file('first.txt'), 'utf8')).toBe('Dear Zoë');
    await recorded.close();
    expect(await rig.deskhand('trajectory', 'promote', recording, '-o', file('letter.yaml'))).toMatchObject({
      code: 0,
    });

    await rig.allow(file('letter.yaml'));

    for (let replay = 1; replay <= REPLAYS; replay++) {
      const [text, name] = [`Letter ${replay}: [a|b] "{param.name}" 日本語`, file(`letter ${replay}.txt`)];
      // Every second file is new, so that nothing asks about replacing it.
      if (replay % 2) writeFileSync(name, 'old');
      const editor = await desktop.launch('mousepad', ['--disable-server']);
      const frame = {
        x: (replay * 97) % 400,
        y: 30 + ((replay * 53) % 200),
        width: 420 + replay * 17,
        height: 300 + replay * 11,
      };
      await agent.ok('list_windows');
      await agent.ok('window', { window: editor.window, action: 'move', ...frame });
      expect((await rig.run(file('letter.yaml'), { text, name })).error).toBeUndefined();
      await expect.poll(() => readFileSync(name, 'utf8')).toBe(text);
      await editor.close();
    }
  },
  60_000 + REPLAYS * 30_000,
);
