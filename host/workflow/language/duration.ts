import { quote } from '../../base/text.ts';
import { limits } from './limits.ts';
import { mistake } from './mistake.ts';

const unitMs = { ns: 1e-6, us: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const part = /\s*(\d+(?:\.\d+)?|\.\d+)\s*(ns|us|ms|s|m|h|d)/gy;

/** `500ms`, `1.5s` or `1m30s`, in milliseconds. A bare number could mean either unit, so only 0 is taken. */
export function parseDuration(written: string): number {
  const text = written.trim();
  if (text === '0') return 0;
  const parts = [...text.matchAll(part)];
  if (!text || parts.map(([whole]) => whole).join('') !== text) {
    const hint = /^[\d.]+$/.test(text)
      ? `Add a unit: ${text}s or ${text}ms.`
      : 'Write it like 500ms, 1.5s or 1m30s.';
    throw mistake(`${quote(written)} is not a duration.`, hint);
  }
  const ms = parts.reduce(
    (sum, [, count, unit]) => sum + Number(count) * unitMs[unit as keyof typeof unitMs],
    0,
  );
  if (ms > limits.durationMs) throw mistake(`${quote(written)} is over the limit of 7d for a duration.`);
  return ms;
}
