// From 45, GNOME loads a module, and makes one of its default export.
import * as Main from 'resource:///org/gnome/shell/ui/main.js';
import * as keyboard from 'resource:///org/gnome/shell/ui/status/keyboard.js';
import { ui } from './shell.ts';

Object.assign(ui, { Main, keyboard });

export { Service as default } from './service.ts';
