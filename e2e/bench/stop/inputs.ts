import { buffer } from 'node:stream/consumers';
import { crc32, deflateSync } from 'node:zlib';
import yazl from 'yazl';
import { CHUNK_BYTES } from '../../../host/contract/index.ts';

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

export const badKeys = (count) => times(count, (index) => `key${index}: 1\n`).join('');

export const workflowOf = (steps) =>
  JSON.stringify({
    name: 'long',
    anchors: { form: { type: 'Root', process: 'order-form', selector: '*' } },
    phases: [{ name: 'main', mount: ['form'], steps }],
  });

export const soundWorkflow = (count) =>
  workflowOf(
    times(count, (index) => ({
      intent: `step ${index}`,
      action: { type: 'Invoke', scope: 'form', selector: '>> button[name=Submit]' },
      expect: { type: 'Always' },
    })),
  );

export const manyRules = (count) =>
  times(count, (index) => ({
    app: `app-${index}`,
    client: `client-${index}`,
    can: ['see'],
    record: index % 2 > 0,
  }));

/** Black, at one bit a pixel, so that the file is small. */
export function blankPng(side) {
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    const bytes = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length);
    bytes.writeUInt32BE(crc32(body), bytes.length - 4);
    return bytes;
  };
  const header = Buffer.from('00000000000000000100000000', 'hex');
  for (const offset of [0, 4]) header.writeUInt32BE(side, offset);
  const rows = deflateSync(Buffer.alloc(side * (Math.ceil(side / 8) + 1)));
  const signature = Buffer.from('89504e470d0a1a0a', 'hex');
  return Buffer.concat([signature, chunk('IHDR', header), chunk('IDAT', rows), chunk('IEND', Buffer.of())]);
}

/** Uploads a recording whose log is `log`, and gives the function that imports it. */
export async function uploaded({ operator }, log) {
  const zip = new yazl.ZipFile();
  zip.addBuffer(Buffer.from(log), 'trajectory.jsonl');
  zip.end();
  const bytes = await buffer(zip.outputStream);
  let upload;
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
    upload = await operator.call('upload', {
      id: upload,
      data: bytes.toString('base64', at, at + CHUNK_BYTES),
    });
  return () => operator.call('importRecording', { upload });
}

export const longLine = (megabytes) => `{"a":"${'a'.repeat(megabytes * 1e6)}"}\n`;
