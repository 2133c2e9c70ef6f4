// A process of its own, because reading the clipboard waits for the application that filled it.
import type { ClipboardApi } from '../helper/clipboard-helper.ts';
import { emitToHost, serveHelper } from '../helper/serve-helper.ts';
import type { Contents } from './system/clipboard-data.ts';
import { Clipboard } from './system/clipboard.ts';

const clipboard = new Clipboard(emitToHost);
serveHelper<ClipboardApi<Contents>>(clipboard, () => clipboard.leave());
