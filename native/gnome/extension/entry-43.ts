// GNOME 43 and 44 load a script, and call its `init`.
import { Service } from './service.ts';
import { imports, ui } from './shell.ts';

export function init(extension: { path: string }): Service {
  Object.assign(ui, { Main: imports.ui.main, keyboard: imports.ui.status.keyboard });
  return new Service(extension);
}
