import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { desktopEntries } from './installed-entries.ts';
import { withArguments } from './desktop-entries.ts';

/** A home with these entries, and with stand-ins for the programs that they start. */
function homeWith(entries) {
  const home = mkdtempSync(path.join(tmpdir(), 'deskhand-entries-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  mkdirSync(path.join(home, 'applications'));
  for (const name of ['paint', 'flatpak', 'snap']) writeFileSync(path.join(home, name), '', { mode: 0o755 });
  for (const name of ['firefox', 'libreoffice.writer']) symlinkSync('snap', path.join(home, name));
  for (const [name, lines] of Object.entries(entries))
    writeFileSync(
      path.join(home, 'applications', `${name}.desktop`),
      `[Desktop Entry]\nType=Application\n${lines}\n`,
    );
  const list = (XDG_DATA_DIRS = home) =>
    desktopEntries(
      { HOME: home, PATH: `${home}:/usr/bin`, XDG_DATA_DIRS },
      new AbortController().signal,
    ).then((all) => all.filter(({ installed }) => installed.id.replace('.desktop', '') in entries));
  return { home, list };
}

test('arguments stay whole words, and never enter one of the entry’s own', () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (args) => {
      expect(withArguments(['a', '%i', '%U', '-z', '5%%'], args)).toEqual(['a', ...args, '-z', '5%']);
      expect(withArguments(['sh', '-c', 'edit %f'], args)).toEqual(['sh', '-c', 'edit ', ...args]);
    }),
  );
});

describe.runIf(process.platform === 'linux')('an entry', () => {
  test('has its quotes, escapes and codes read, so that no option takes the document for its value', async () => {
    const lines = [
      'Name[de]=Maus\r\nName = 100%f\\sMalé\nIcon=brush\n# Exec=no',
      'Exec=paint "two \\\\"words\\\\"" -title %c %i --from=%k %%c %f',
      '[Desktop Action other]\nExec=flatpak',
    ];
    const { home, list } = homeWith({ p: lines.join('\n') });
    const [{ command }] = await list();
    expect(withArguments(command, ['a.png']).join('|')).toBe(
      `paint|two "words"|-title|100%f Malé|--icon|brush|--from=${home}/applications/p.desktop|%c|a.png`,
    );
  });

  test('is not installed if it is hidden or broken, lacks its program, or lies in a relative folder', async () => {
    const { home, list } = homeWith({
      here: 'TryExec=paint\nNoDisplay=true\nExec=paint',
      gone: 'TryExec=missing\nExec=paint',
      hidden: 'Hidden=true\nExec=paint',
      unquoted: 'Exec=paint "open',
      bare: 'Name=Bare',
    });
    expect((await list()).map(({ installed }) => installed.id)).toEqual(['here.desktop']);
    expect(await list(path.relative('.', home))).toEqual([]);
  });

  test('of a Flatpak or snap goes by its command, id or link', async () => {
    const { list } = homeWith({
      a: 'Exec=flatpak run --branch=stable --command=inkscape --file-forwarding org.inkscape.Inkscape @@ %F @@',
      b: 'Exec=flatpak run --command start.sh com.bitwarden.desktop//stable',
      c: 'Exec=flatpak --user run --command=/app/bin/gnome-text-editor org.gnome.TextEditor',
      d: 'Exec=env BAMF_DESKTOP_FILE_HINT=/x firefox %u',
      e: 'Exec=libreoffice.writer',
      f: 'Exec=snap run vlc',
    });
    expect((await list()).map(({ installed }) => [installed.app, ...installed.otherNames])).toEqual([
      ['bitwarden', 'com.bitwarden.desktop'],
      ['firefox'],
      ['gnome-text-editor', 'texteditor', 'org.gnome.texteditor'],
      ['inkscape', 'org.inkscape.inkscape'],
      ['libreoffice.writer', 'libreoffice'],
      ['vlc'],
    ]);
  });
});
