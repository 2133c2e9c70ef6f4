import { openDesktop } from '../../native/index.ts';
import { describeConformance } from '../conformance/suite.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { launchPageForm } from './page-form.ts';

const POSTED = 'In Qt it takes posted input, which Wayland lacks. The twin test does it by the pointer.';
const LEFT_OUT = 'This form has none. The twin test has them.';
const plain = { menus: LEFT_OUT, popups: LEFT_OUT, tables: LEFT_OUT, 'offscreen rows': LEFT_OUT };
const NO_ACTION = 'GTK 4.8 has no action for it, on X11 either. The twin test does it by the pointer.';
const inGtk4 = {
  'check boxes': NO_ACTION,
  'control events': NO_ACTION,
  'drop-downs': NO_ACTION,
  focus: NO_ACTION,
  'hit test': 'GTK 4.8 gives the label inside the button, on X11 too.',
};
const form = (toolkit, env?) => (rig, options) => launchOrderForm(rig, toolkit, { ...options, env });
const forms = {
  'GTK 3': [form('gtk')],
  'GTK 4': [form('gtk4', { GSK_RENDERER: 'cairo' }), { ...plain, ...inGtk4 }],
  'Qt 5': [form('qt'), { 'drop-downs': POSTED, 'offscreen rows': POSTED }],
  Chromium: [launchPageForm, { ...plain, dialogs: 'A page’s dialog is no window.' }],
  'GTK 3 under XWayland': [form('gtk', { GDK_BACKEND: 'x11' })],
};

for (const [name, [launch, lacks]] of Object.entries(forms)) {
  async function start() {
    const rig = await startTestDesktop();
    const desktop = await openDesktop({ env: rig.env });
    return {
      desktop,
      open: (options) => launch(rig, options),
      close: () => desktop.close().finally(rig.close),
    };
  }
  describeConformance(`GNOME with ${name}`, start, { lacks });
}
