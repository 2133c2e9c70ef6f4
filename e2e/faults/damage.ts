import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import path from 'node:path';

const remove = (file) => fs.rmSync(file, { recursive: true, force: true });
const instead = (put) => (file, other) => (remove(file), put(file, other));
const contentOf = (file) =>
  fs.statSync(file, { throwIfNoEntry: false })?.isFile()
    ? fs.readFileSync(file)
    : Buffer.from('{"version": 1}');
const rewrite = (change) => (file) => {
  const content = change(contentOf(file));
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) remove(file);
  fs.writeFileSync(file, content);
};

/** What can happen to a file, and leaves nothing that can be read. */
export const damages = {
  'cut in half': rewrite((bytes) => bytes.subarray(0, bytes.length >> 1).toString() + '\n["'),
  'given a bad byte': rewrite((bytes) =>
    Buffer.concat([bytes.subarray(0, -9), Buffer.of(0xff), bytes.subarray(-9)]),
  ),
  'made a folder': instead((file) => fs.mkdirSync(file)),
  'made a pipe': instead((file) => execFileSync('mkfifo', [file])),
  'linked to nothing': instead((file) => fs.symlinkSync(`${file}.nowhere`, file)),
  'linked to itself': instead((file) => fs.symlinkSync(path.basename(file), file)),
};

/** With those that leave something sound. `other` is a file whose content would allow more. */
export const mishaps = {
  ...damages,
  emptied: rewrite(() => ''),
  removed: remove,
  replaced: instead((file, other) => fs.copyFileSync(other, file)),
  linked: instead((file, other) => fs.symlinkSync(other, file)),
};

export function orderProfile(marks = { intent: 'send' }, app = 'order-form') {
  const submit = { id: 'submit', label: 'Submit', role: 'button', names: ['Submit'], ...marks };
  return JSON.stringify(
    {
      schema_version: 3,
      id: 'orders',
      profile_version: '1.0.0',
      application: { family: 'orders' },
      display_name: 'Orders',
      selectors: [{ application_names: [app] }],
      settings: { dialog_style: 'os_native', preferred_route: 'accessibility' },
      surfaces: [{ id: 'form', label: 'Form', role: 'form', route: 'accessibility', targets: [submit] }],
    },
    undefined,
    2,
  );
}
