export { accountVariables } from './environment.ts';
export { explainDelayAtSignOut } from './overlay.ts';
export { startOutside } from './start-outside.ts';
