import { formatAudit } from '../audit/audit-export.ts';
import type { auditCommands, recordingCommands, Retention } from '../contract/index.ts';
import { zipRecording } from '../recording/library/archive.ts';
import { recordingAsHtml } from '../recording/library/export-html.ts';
import { loadRetention, lossesUnder, MEGABYTE, saveRetention } from '../recording/library/retention.ts';
import { freeSpace } from '../recording/library/space.ts';
import type { Handlers } from './operator.ts';
import type { OperatorServices } from './services.ts';
import type { Transfers } from './transfers.ts';

const limitNames: Record<keyof Retention, string> = {
  max_age_days: 'Days to keep recordings',
  max_size_mb: 'Megabytes for recordings',
  audit_days: 'Days to keep the audit log',
};

function describeLimits(before: Retention, after: Retention): string {
  const changes = (Object.keys(limitNames) as (keyof Retention)[])
    .filter((name) => before[name] !== after[name])
    .map((name) => `${limitNames[name]}: from ${before[name] ?? 'no limit'} to ${after[name] ?? 'no limit'}`);
  return changes.join('; ') || 'Saved as they were';
}

export function recordingHandlers(
  services: OperatorServices,
  transfers: Transfers,
): Handlers<keyof typeof recordingCommands | keyof typeof auditCommands> {
  const { home, recorder, sessions, changes } = services;
  const { library, audit } = recorder;
  const note = (event: string, id: string, by: string, more = '', hash?: string) => {
    audit.note(event, id + more, { recording: id, by, hash });
    changes.emit();
  };
  const check = async (id: string, by: string) => {
    const known = library.isKnownDamaged(id);
    const record = await library.check(id);
    if (!known && library.isKnownDamaged(id))
      note('recording_damaged', id, by, `: ${record.verdict.problems[0]}`);
    return record;
  };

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
      const { takes } = recorder.of(session);
      await Promise.all(takes.map(({ recording }) => recorder.stop(recording, 'operator', session)));
    },
    listRecordings: ({ thorough }) => library.list(thorough),
    openRecording: ({ id }) => library.view(id),
    recordedStep: async ({ id, n }) => (await library.open(id)).step(n, library.live.has(id)),
    recordingFile: async ({ id, file }) => (await (await library.open(id)).file(file)).toString('base64'),
    verifyRecording: async ({ id }, by) => (await check(id, by)).verdict,
    async pinRecording({ id, pinned }, by) {
      if (await library.pin(id, pinned)) note(pinned ? 'recording_pinned' : 'recording_unpinned', id, by);
    },
    async deleteRecording({ id }, by) {
      if (await library.delete(id)) note('recording_deleted', id, by, ', by the operator');
    },
    async exportRecording({ id, format }, by) {
      const [folder, record] = [library.folderOf(id), await check(id, by)];
      const content = format === 'zip' ? await zipRecording(folder, record) : recordingAsHtml(folder, record);
      note('recording_exported', id, by, `, as ${format}`);
      return transfers.offer(`deskhand-${id}.${format}`, content);
    },
    readDownload: ({ id }) => transfers.read(id),
    upload: ({ id, data }) => transfers.receive(data, id),
    async importRecording({ upload }, by) {
      const { max_size_mb = Infinity } = loadRetention(home);
      const maxBytes = Math.min(max_size_mb * MEGABYTE, (await freeSpace(home)).bytes / 2);
      const { id, record, known } = await transfers.consume(upload, (zip) => library.import(zip, maxBytes));
      if (!known) note('recording_imported', id, by, `. ${record.verdict.summary}`, record.last_hash);
      return { id, verdict: record.verdict, known };
    },
    readSpace: async () => ({ auditBytes: await audit.bytes(), freeBytes: (await freeSpace(home)).bytes }),
    readRetention: () => loadRetention(home),
    previewRetention: (limits) => lossesUnder(limits, recorder),
    async saveRetention(limits) {
      const before = loadRetention(home);
      saveRetention(home, limits);
      recorder.clock.believe();
      audit.note('retention_changed', describeLimits(before, limits));
      await recorder.tidy(true);
    },
    readAudit: (query) => audit.page(query),
    auditNames: () => audit.reader.names(),
    explainGrant: ({ grant }) => audit.reader.explain(grant),
    exportAudit: ({ format, ...filter }) =>
      transfers.offer(`deskhand-audit.${format}`, formatAudit(audit.reader.read(filter), format)),
  };
}
