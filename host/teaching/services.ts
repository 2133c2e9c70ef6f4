import type { Authority } from '../authority/authority.ts';
import type { Listeners } from '../contract/index.ts';
import type { Recorder } from '../recording/index.ts';
import type { Desktops } from '../session/registry/desktops.ts';
import type { Vision } from '../vision/vision.ts';

/** The parts of the host that teaching uses. */
export interface TeachingServices {
  home: string;
  /** Tells the console that something has changed. */
  changes: Listeners;
  authority: Authority;
  desktops: Desktops;
  recorder: Recorder;
  vision: Vision;
}
