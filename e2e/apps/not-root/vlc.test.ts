import { mkdir } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { click, menu, saveIn, set, workplace } from '../workplace.ts';

describe('VLC', () => {
  const place = workplace();

  test('is kept off the network, opens a sound, and saves its playlist', async () => {
    await place.desktop.run('ffmpeg', '-f', 'lavfi', '-i', 'sine=d=1', place.file('tone.wav'));
    await mkdir(place.file('.config/vlc'));
    await place.write('.config/vlc/vlcrc', 'aout=dummy\n');
    await place.launch('vlc');
    await place.steps(set('[name=Allow metadata network access]', false), click('button[name=Continue]'));
    await place.turnTo('VLC media player');
    await place.steps(menu('Media', 'Open File'), ...saveIn(place.file('tone.wav')));
    await place.steps(menu('Media', 'Save Playlist to File'), ...saveIn(place.file('list.xspf')));
    await expect.poll(place.read('list.xspf')).toMatch(/<location>file:.*tone\.wav</);
  });
});
