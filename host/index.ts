export { onQuitSignal } from './base/quit-signals.ts';
export { CHECK_SANDBOX } from './console-sandbox.ts';
export { resolveHome } from './home.ts';
export { startHost, type Host, type HostOptions } from './host.ts';
export { launcher } from './launcher.ts';
export { attachToHost, type Attachment } from './local-socket/attach.ts';
export { readPage } from './http/pages.ts';
export { FRAMES_A_SECOND, type VideoEncoder } from './recording/video/encoder.ts';
