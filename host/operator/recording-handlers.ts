import path from 'node:path';
import { type recordingCommands } from '../contract/index.ts';
import type { Handlers } from './operator.ts';
import { zipRecording } from '../recording/archive.ts';
import { formatAudit } from '../audit/audit-export.ts';
import { recordingAsHtml } from '../recording/export-html.ts';
import { readInside } from '../recording/files.ts';
import { loadRetention, MEGABYTE, saveRetention, UPLOADS_FOLDER } from '../recording/retention.ts';
import { freeSpace } from '../recording/space.ts';
import { Transfers } from './transfers.ts';
import { verifyRecording } from '../recording/verify.ts';
import type { OperatorServices } from './services.ts';

export function recordingHandlers(services: OperatorServices): Handlers<keyof typeof recordingCommands> {
  const { home, recorder, sessions } = services;
  const { library, audit } = recorder;
  const transfers = new Transfers(path.join(home, UPLOADS_FOLDER));
  const note = (event: string, detail: string) => audit.write({ kind: 'decision', event, detail });

  return {
    async startRecording({ sessionId, video }) {
      const encoder = video ? await recorder.findEncoder() : undefined;
      const session = sessions.require(sessionId);
      const take = recorder.start(session, { by: 'operator' });
      recorder.of(session).standingOrder = { video };
      if (encoder) recorder.addVideo(session, take, encoder);
    },
    async stopRecording({ sessionId }) {
      const session = sessions.require(sessionId);
      recorder.of(session).standingOrder = undefined;
      await Promise.all(recorder.of(session).takes.map(({ recording }) => recorder.stop(recording, session)));
    },
    listRecordings: () => library.list(),
    openRecording: async ({ id }) => (await library.open(id)).view(id, library.live.has(id)),
    recordedStep: async ({ id, n }) => (await library.open(id)).step(n, library.live.has(id)),
    recordingFile: async ({ id, file }) => (await readInside(library.folderOf(id), file)).toString('base64'),
    verifyRecording: ({ id }) => verifyRecording(library.folderOf(id)),
    pinRecording: ({ id, pinned }) => library.pin(id, pinned),
    async deleteRecording({ id }) {
      await library.delete(id);
      note('recording_deleted', `${id}, by the operator`);
    },
    async exportRecording({ id, format }) {
      const folder = library.folderOf(id);
      const content = format === 'zip' ? await zipRecording(folder) : recordingAsHtml(folder);
      note('recording_exported', `${id}, as ${format}`);
      return transfers.offer(`deskhand-${id}.${format}`, content);
    },
    readDownload: ({ id }) => transfers.read(id),
    upload: ({ id, data }) => transfers.receive(data, id),
    async importRecording({ upload }) {
      const { max_size_mb = Infinity } = loadRetention(home);
      const maxBytes = Math.min(max_size_mb * MEGABYTE, (await freeSpace(home)).bytes / 2);
      const id = await transfers.consume(upload, (archive) => library.import(archive, maxBytes));
      note('recording_imported', id);
      return { id, verdict: await verifyRecording(library.folderOf(id)) };
    },
    readSpace: async () => ({ auditBytes: await audit.bytes(), freeBytes: (await freeSpace(home)).bytes }),
    readRetention: () => loadRetention(home),
    async saveRetention(limits) {
      saveRetention(home, limits);
      recorder.clock.believe();
      note('retention_changed', JSON.stringify(limits));
      await recorder.tidy(true);
    },
    readAudit: (query) => audit.page(query),
    exportAudit: ({ format, ...filter }) =>
      transfers.offer(`deskhand-audit.${format}`, formatAudit(audit.read(filter), format)),
  };
}
