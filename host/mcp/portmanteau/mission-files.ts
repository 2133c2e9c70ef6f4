import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import { makePrivateFolder } from '../../base/home.ts';
import { decodeText } from '../../base/decode-text.ts';
import { describeIssue, parseJson } from '../../base/text.ts';
import { MissionStep, MissionSteps } from './mission-plan.ts';

export const FileName = z.string().regex(/^\w[\w.-]{0,79}$/, 'may hold only letters, digits and . _ -');

export const lineVersion = z.number().pipe(z.literal(1, 'this line is from a newer Deskhand')).optional();
const keyLine = z.object({ version: lineVersion, window_handle: z.int().nullish() });
const keyStep = (params: Record<string, unknown>): MissionStep => ({ tool: 'keyboard', params });

const RecordedLine = z.union([
  keyLine
    .extend({ kind: z.literal('press'), key: z.string() })
    .transform(({ key, window_handle }) => keyStep({ operation: 'press', key, window_handle })),
  keyLine
    .extend({ kind: z.literal('hotkey'), keys: z.union([z.array(z.string()), z.string()]) })
    .transform(({ keys, window_handle }) => {
      const names = typeof keys === 'string' ? keys.split('+').map((name) => name.trim()) : keys;
      return keyStep({ operation: 'hotkey', keys: names, window_handle });
    }),
  MissionStep.extend({ version: lineVersion }),
]);

export function checked<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = value === undefined ? ['it is not valid JSON'] : parsed.error.issues.map(describeIssue);
  throw new DeskhandError('invalid_request', `${where} cannot be used: ${problems.slice(0, 3).join('; ')}`);
}

/** A file with one step on each line. */
export function readStepLines<Step>(file: string, schema: z.ZodType<Step>): Step[] {
  const lines = decodeText(readFileSync(file), { subject: file }).split(/\r?\n/);
  return lines.flatMap((line, index) =>
    line.trim() ? [checked(schema, parseJson(line), `${file}:${index + 1}`)] : [],
  );
}

/** The presets and recorded missions in Deskhand's home. */
export class MissionFiles {
  readonly #home: string;

  constructor(home: string) {
    this.#home = home;
  }

  presets(): string[] {
    const folder = path.join(this.#home, 'presets');
    return existsSync(folder)
      ? readdirSync(folder).flatMap((name) => /^(.*)\.json$/.exec(name)?.[1] ?? [])
      : [];
  }

  preset(name: string): MissionStep[] {
    const file = path.join(this.#home, 'presets', `${checked(FileName, name, 'preset_name')}.json`);
    if (!existsSync(file))
      throw new DeskhandError('not_found', `There is no preset ${name}.`, { hint: `It would be ${file}.` });
    return checked(
      z.object({ steps: MissionSteps }),
      parseJson(decodeText(readFileSync(file), { subject: file })),
      file,
    ).steps;
  }

  append(id: string, steps: readonly object[]): void {
    steps.forEach((step, index) => checked(RecordedLine, step, `Step ${index + 1}`));
    makePrivateFolder(path.dirname(this.#file(id)));
    appendFileSync(
      this.#file(id),
      steps.map((step) => `${JSON.stringify({ ...step, version: 1 })}\n`).join(''),
      { mode: 0o600 },
    );
  }

  /** Also finds missions that windows-computer-use-mcp recorded in its own folder. */
  recorded(id: string): MissionStep[] {
    const file = [this.#file(id), path.join(homedir(), '.cua-mcp', 'missions', `${id}.jsonl`)].find(
      existsSync,
    );
    if (!file) throw new DeskhandError('not_found', `No mission ${id} has been recorded.`);
    return readStepLines<MissionStep>(file, RecordedLine);
  }

  remove(id: string): void {
    rmSync(this.#file(id), { force: true });
  }

  #file(id: string): string {
    return path.join(this.#home, 'missions', `${id}.jsonl`);
  }
}
