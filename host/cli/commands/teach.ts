import { accessSync, constants, existsSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { describeDiskError } from '../../base/errno.ts';
import { resolveHome } from '../../base/home.ts';
import { word } from '../../base/text.ts';
import { attachToHost, type Attachment } from '../../client/attach.ts';
import { DeskhandError, messageOf, type OperatorApi } from '../../contract/index.ts';
import type { LessonView } from '../../contract/teaching.ts';
import { mistake } from '../../workflow/language/mistake.ts';
import { promoteRecording } from './promote.ts';

interface TeachOptions {
  app?: string[];
  url?: string;
  output?: string;
  name?: string;
}

const HELP =
  'Enter "drop" to take back the last step, "show" or "read" to point at what must show or is to be read out, or "done".';
const pointingLines = { expect: 'point: click what must show', read: 'point: click what to read out' };
const endings = {
  stopped: 'Stop ended the lesson.',
  abandoned: 'The lesson was given up.',
  host: 'The host ended during the lesson.',
};

/** A lesson is too much work to lose to a file that cannot be written. */
function requireWritable(file: string): void {
  if (existsSync(file)) throw mistake(`${file} already exists.`, 'Give another name.');
  try {
    accessSync(path.dirname(path.resolve(file)), constants.W_OK);
  } catch (error) {
    throw mistake(`${file} cannot be written. ${describeDiskError(error)}`);
  }
}

/** The running host, or else one of its own, which `deskhand stop` and a console reach like any other. */
async function reach(home: string): Promise<Attachment> {
  return (await attachToHost(home)) ?? (await import('../../host.ts')).startHost({ home, port: false });
}

/** Prints what is new in each view of the lesson. */
function printer(): (lesson: LessonView) => void {
  let shown: Pick<LessonView, 'steps' | 'notices' | 'pointing'> = { steps: [], notices: [] };
  return (lesson) => {
    const lacks = ({ steps }: typeof shown, n: number) => !steps.some((step) => step.n === n);
    for (const { n, text } of shown.steps) if (lacks(lesson, n)) console.log(`dropped: ${text}`);
    for (const [index, { n, text, doubt }] of lesson.steps.entries())
      if (lacks(shown, n)) console.log(`${index + 1}. ${text}${doubt ? ` (${doubt})` : ''}`);
    for (const notice of lesson.notices) if (!shown.notices.includes(notice)) console.error(notice);
    if (lesson.pointing && lesson.pointing !== shown.pointing) console.log(pointingLines[lesson.pointing]);
    shown = lesson;
  };
}

async function obey(operator: OperatorApi, line: string): Promise<void> {
  const order = line.trim().toLowerCase();
  if (order === 'drop') await operator.call('dropLessonStep', {});
  else if (order === 'done') await operator.call('finishLesson', {});
  else if (order === 'show' || order === 'read')
    await operator.call('pointInLesson', { purpose: order === 'show' ? 'expect' : 'read' });
  else if (order) console.error(HELP);
}

/** Gives the lesson as it was last seen, once it has ended or its host has. */
async function follow({ operator, closed }: Attachment, id: string): Promise<LessonView | undefined> {
  const complain = (error: unknown) => console.error(messageOf(error));
  const finish = () => void operator.call('finishLesson', {}).catch(() => undefined);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, finish);
  const orders = createInterface({ input: process.stdin });
  orders.on('line', (line) => void obey(operator, line).catch(complain));
  const print = printer();
  let last: LessonView | undefined;
  const ended = new Promise<void>((resolve) =>
    operator.subscribe(({ lesson }) => {
      if (lesson?.id !== id) return last && resolve();
      if (!last)
        console.log(
          `ready: noting what you do in ${lesson.apps.map(word).join(', ')}. Ctrl+C ends the lesson.`,
        );
      if (!last && process.stdin.isTTY) console.log(HELP);
      print((last = lesson));
      if (lesson.status === 'ended') resolve();
    }),
  );
  await Promise.race([ended, closed]);
  orders.close();
  process.stdin.destroy();
  return last;
}

export async function teach({ app: apps = [], url, output, name }: TeachOptions): Promise<void> {
  if (!apps.length && !url) throw mistake('Name an application with --app, or a page with --url.');
  if (output) requireWritable(output);
  const host = await reach(resolveHome());
  try {
    const task = name ?? (output && path.parse(output).name);
    const request = { apps, url, name: task, endsWith: process.pid };
    const { id } = await host.operator.call('startLesson', request, 'command line');
    const lesson = await follow(host, id);
    console.error(`recording: ${id}`);
    const ending = lesson?.ending ?? 'host';
    if (ending !== 'finished') {
      throw new DeskhandError(ending === 'stopped' ? 'user_interrupted' : 'cancelled', endings[ending], {
        hint: `For a workflow of its steps so far, run "deskhand trajectory promote ${id} -o FILE".`,
      });
    }
    if (output) await promoteRecording(id, { output, name });
    else console.log((await host.operator.call('promoteRecording', { id })).file);
  } finally {
    await host.close();
  }
}
