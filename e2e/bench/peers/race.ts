import { loadavg } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';

export const ROUNDS = Number(process.env.DESKHAND_BENCH_ROUNDS ?? 20);
export const US = 'Deskhand';
const FLOOR = 'floor';
const PATIENCE_MS = 20_000;
/** Between turns, so that no contestant pays for the redrawing that another caused. */
const REST_MS = 60;

export async function until(probe) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(1)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`It never came true: ${probe}`);
}

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function quantile(times, share) {
  return times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1];
}

export const median = (times) => quantile(times, 0.5);
export const figure = (value) => value.toFixed(value < 10 ? 1 : 0);

export function printTable(title, rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const line = (cells) => `| ${cells.join(' | ')} |`;
  const body = rows.map((row) => line(columns.map((column) => row[column] ?? '')));
  const heading = `\n${title} (load ${loadavg()[0].toFixed(1)})\n`;
  console.log([heading, line(columns), line(columns.map(() => '---')), ...body].join('\n'));
}

/**
 * Gives each contestant a turn in every round, in rotating order. A turn prepares, untimed, and returns what is to
 * be timed, which throws unless its result is right. A peer that fails is out, and the reason is printed.
 */
export async function race(turns, rounds = ROUNDS) {
  const names = Object.keys(turns).filter((name) => turns[name]);
  const times = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const index of names.keys()) {
      const name = names[(index + round) % names.length];
      if (!times[name]) continue;
      try {
        const work = await turns[name](round);
        await pause(REST_MS);
        times[name].push(await timed(work));
      } catch (error) {
        if (name === US || name === FLOOR) throw error;
        console.log(`${name} is out in round ${round}: ${error.message.slice(0, 300)}`);
        times[name] = undefined;
      }
    }
  }
  return times;
}

export const laterMedian = (times) => median(times.slice(1));

/** Each cell is "median / p95 (first call)" in milliseconds. `target` is for the ratio of the medians. */
export function standings(times, target?) {
  const cell = ([first, ...later]) =>
    `${figure(median(later))} / ${figure(quantile(later, 0.95))} (${figure(first)})`;
  const peers = Object.keys(times).filter((name) => name !== US && name !== FLOOR && times[name]);
  const ratio = (of) => (Math.min(...peers.map((name) => of(times[name]))) / of(times[US])).toFixed(1);
  return {
    ...Object.fromEntries(Object.entries(times).map(([name, own]) => [name, own ? cell(own) : 'failed'])),
    'Times faster': peers.length ? `${ratio(laterMedian)} (${ratio(([first]) => first)})` : '',
    ...(target &&
      peers.length && { Target: `${target}: ${Number(ratio(laterMedian)) >= target ? 'met' : 'missed'}` }),
  };
}
