import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BatchState } from '../workflow/ledger/batch-state.ts';
import { now, Permit } from './desks/permit.ts';
import { RowLedger } from './desks/row-ledger.ts';
import { inParts, notesAllowed } from './job.ts';
import { LOST_AFTER_MS, PERMIT_MS } from './temporal/protocol.ts';
import { Seal } from './temporal/seal.ts';

test('a sealed value opens only whole, with its key, and in its place', () => {
  const [ours, theirs] = [new Seal('ours'), new Seal('theirs')];
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.nat(), (text, at) => {
      const sealed = ours.close('here', { text });
      const changed = Buffer.from(sealed, 'base64');
      changed[at % changed.length] ^= 1;
      expect(ours.open('here', sealed)).toEqual({ text });
      const others = [
        theirs.tryOpen('here', sealed),
        ours.tryOpen('there', sealed),
        ours.tryOpen('here', changed.toString('base64')),
      ];
      expect(others).toEqual([undefined, undefined, undefined]);
    }),
  );
});

test('parts keep every row in order, and stay within the server’s limits', () => {
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(0, 0, 0, 3, 400, 20_000), { maxLength: 600, size: 'max' }),
      (sizes) => {
        const rows = sizes.map((length, key) => ({ item: { key, lines: { length } } }));
        const parts = inParts(rows);
        expect(parts.flat().every((row, at) => row === rows[at]) && parts.flat().length).toBe(rows.length);
        const notes = parts.map((part) => part.reduce((sum, { item }) => sum + notesAllowed(item), 0));
        expect(notes.filter((count) => count === 0 || count > 2000)).toEqual([]);
      },
    ),
  );
  expect(inParts(Array(250_000).fill({ item: { lines: [{}] } })).length).toBeLessThan(2000);
});

test.each(['wall', 'steady'])(
  'a permit lapses by the %s clock alone, before any timer, and for good',
  (clock) => {
    vi.useFakeTimers({ toFake: ['Date', 'hrtime'] });
    onTestFinished(() => void vi.useRealTimers());
    const aged = (ms) => new Permit({ ...now(), [clock]: now()[clock] - ms });
    const [young, old] = [aged(PERMIT_MS - 1000), aged(PERMIT_MS)];
    old.renew(now());
    expect([young.obstacle(), old.obstacle()?.message]).toEqual([
      undefined,
      expect.stringContaining('lost touch'),
    ]);
    young.end();
    expect(PERMIT_MS).toBeLessThan(LOST_AFTER_MS);
  },
);

test('a row’s ledger lets input go only once the server has it and all before it', async () => {
  const kept = [];
  const keep = vi.fn(async (facts) => void kept.push(facts.map(({ fact }) => fact).join()));
  const ledger = new RowLedger(new BatchState(), keep);
  const add = (...names) => ledger.add(...names.map((fact) => ({ fact, key: '1' })));
  await add('began', 'checkpoint', 'entered', 'input', 'checkpoint', 'entered');
  expect(kept).toEqual(['began,checkpoint,entered,input', 'checkpoint']);
  keep.mockRejectedValue(new Error('away'));
  await expect(add('input')).rejects.toMatchObject({ facts: { ledgerFailed: true } });
  expect(ledger.facts.at(-1).fact).toBe('entered');
});
