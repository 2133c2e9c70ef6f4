export { writePrivateFileAsync } from './base/atomic-file.ts';
export { onQuitSignal } from './base/quit-signals.ts';
export { CHECK_SANDBOX } from './client/console-sandbox.ts';
export { resolveHome } from './base/home.ts';
export { startHost, type Host, type HostOptions } from './host.ts';
export { launcher } from './client/launcher.ts';
export { attachToHost, type Attachment } from './client/attach.ts';
export { readPage } from './transport/http/pages.ts';
export { FRAMES_A_SECOND, type VideoEncoder } from './recording/video/encoder.ts';
