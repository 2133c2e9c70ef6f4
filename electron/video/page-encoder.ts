import { once } from 'node:events';
import { appendFile } from 'node:fs/promises';
import { BrowserWindow } from 'electron';
import { FRAMES_A_SECOND, writePrivateFileAsync, type VideoEncoder } from '../../host/index.ts';
import { builtFile } from '../files.ts';
import { loadPage, lockedDown } from '../pages.ts';
import { ENCODER_CHANNEL, type EncoderReply, type EncoderRequest } from './messages.ts';

const ANSWER_TIMEOUT_MS = 20_000;

/** Makes video with Chromium's own encoder, for machines that have no ffmpeg. */
export const pageEncoder: VideoEncoder = {
  check: () => Promise.resolve(),

  open(file, { width, height }) {
    const preload = builtFile('electron', 'video', 'encoder-preload.cjs');
    const window = new BrowserWindow({ show: false, webPreferences: { ...lockedDown, preload } });
    const contents = window.webContents;
    const withTimeout = () => ({ signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) });
    const loaded = once(contents, 'did-finish-load', withTimeout());
    loadPage(window, 'blank.html');

    const ask = async (request: EncoderRequest, store: (bytes: Buffer) => Promise<void>) => {
      try {
        await loaded;
        contents.send(ENCODER_CHANNEL, request);
        const [, reply] = (await once(contents.ipc, ENCODER_CHANNEL, withTimeout())) as [
          unknown,
          EncoderReply,
        ];
        if ('failure' in reply) throw new Error(reply.failure);
        if (reply.bytes.length) await store(Buffer.concat(reply.bytes));
      } catch (error) {
        window.destroy();
        throw error;
      }
    };
    return {
      add: (pixels) =>
        ask({ type: 'frame', pixels, width, height, framesASecond: FRAMES_A_SECOND }, (bytes) =>
          appendFile(file, bytes, { mode: 0o600 }),
        ),
      async finish() {
        await ask({ type: 'finish' }, (bytes) => writePrivateFileAsync(file, bytes));
        window.destroy();
      },
    };
  },
};
