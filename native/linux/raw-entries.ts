import koffi from 'koffi';

const glib = koffi.load('libglib-2.0.so.0');
const gio = koffi.load('libgio-2.0.so.0');
const link = koffi.struct({ data: 'void *', next: 'void *', previous: 'void *' });
const allApplications = gio.func('void *g_app_info_get_all()');
const idOf = gio.func('const char *g_app_info_get_id(void *)');
const fileOf = gio.func('const char *g_desktop_app_info_get_filename(void *)');
const stringOf = gio.func('const char *g_desktop_app_info_get_string(void *, const char *)');
const isTrue = gio.func('int g_desktop_app_info_get_boolean(void *, const char *)');
const splitCommand = glib.func('int g_shell_parse_argv(const char *, _Out_ int *, _Out_ void **, void *)');

/** A desktop entry as the desktop itself reads it. */
export interface RawEntry {
  id: string;
  file: string;
  /** The words of its Exec line, with their field codes. */
  words: string[];
  name?: string;
  icon?: string;
  folder?: string;
  categories?: string;
  terminal: boolean;
}

function wordsOf(line: string): string[] {
  const [count, words] = [[0], [null]];
  return splitCommand(line, count, words, null) ? koffi.decode(words[0], 'const char *', count[0] ?? 0) : [];
}

function entryOf(info: unknown): RawEntry {
  const text = (key: string): string | undefined => stringOf(info, key) ?? undefined;
  return {
    id: idOf(info),
    file: fileOf(info),
    words: wordsOf(text('Exec') ?? ''),
    name: text('Name'),
    icon: text('Icon'),
    folder: text('Path'),
    categories: text('Categories'),
    terminal: Boolean(isTrue(info, 'Terminal')),
  };
}

/** GLib reads its folders from the environment, once. So each listing needs a process of its own. */
export function listRawEntries(): RawEntry[] {
  const entries: RawEntry[] = [];
  for (let at = allApplications(); at;) {
    const { data, next } = koffi.decode(at, link);
    entries.push(entryOf(data));
    at = next;
  }
  return entries;
}
