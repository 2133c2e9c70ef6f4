import { mount } from '../mount.tsx';
import { notifyOfPrompts } from '../host/browser-notices.ts';
import { Shell } from './shell.tsx';

notifyOfPrompts();
mount(<Shell />);
