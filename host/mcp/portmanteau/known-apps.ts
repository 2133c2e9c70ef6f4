/** The applications that `automation_shortcut` and `automation_task` know by name. */

export interface Shortcut {
  action: string;
  keys: string;
  description: string;
  category: string;
  wait_stable: boolean;
  stable_timeout_s: number;
}

export interface KnownApp {
  id: string;
  /** A part of its window's title. */
  title: string;
  shortcuts: Shortcut[];
}

// prettier-ignore
const vroidKeys = {
  file: { new: 'ctrl+n', open: 'ctrl+o', save: 'ctrl+s', save_as: 'ctrl+shift+s' },
  edit: { undo: 'ctrl+z', redo: 'ctrl+shift+z' },
  editor: {
    face_editor: 'f1', hairstyle_editor: 'f2', body_editor: 'f3', outfits_editor: 'f4', accessories_editor: 'f5',
    looks_editor: 'f6', photo_booth: 'f7',
  },
  export: { export: 'f8', export_vrm: 'f8', upload_to_vroid_hub: 'f9' },
  panel: { preset_tab: 'ctrl+1', custom_tab: 'ctrl+2' },
  dialog: { dialog_ok: 'enter', dialog_cancel: 'escape', dialog_tab_next: 'tab', dialog_tab_prev: 'shift+tab' },
  camera: { front_view: '1', zoom_in: 'ctrl+;', zoom_out: 'ctrl+-' },
};

const vroidShortcuts = Object.entries(vroidKeys).flatMap(([category, actions]) =>
  Object.entries(actions).map(([action, keys]) => ({
    action,
    keys,
    description: action.replaceAll('_', ' '),
    category,
    wait_stable: category !== 'edit' && category !== 'camera' && !keys.endsWith('tab'),
    stable_timeout_s: action === 'save_as' || keys === 'f8' ? 12 : 10,
  })),
);

export const knownApps: KnownApp[] = [
  { id: 'vroidstudio', title: 'VRoid Studio', shortcuts: vroidShortcuts },
  { id: 'libreoffice', title: 'LibreOffice', shortcuts: [] },
  { id: 'kicad', title: 'KiCad', shortcuts: [] },
];

export function appNamed(name: string): KnownApp | undefined {
  const id = name
    .trim()
    .toLowerCase()
    .replace(/^vroid(_studio)?$/, 'vroidstudio');
  return knownApps.find((app) => app.id === id);
}
