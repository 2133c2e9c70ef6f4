import { statfs } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { launch } from '../../session/actions/launch.ts';
import { readClipboard, writeClipboard } from '../../session/actions/outside.ts';
import { awaitWindow, pause } from '../../session/queries/choose-window.ts';
import { listWindows } from '../../session/queries/windows.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { version } from '../../base/version.ts';
import { done, needed, requestTool, success, waitMs, type Result } from './define.ts';
import { about } from './shapes.ts';
import { refuse } from '../compat/refusals.ts';

const offered = [
  'status',
  'help',
  'info',
  'wait',
  'wait_for_window',
  'clipboard_get',
  'clipboard_set',
  'processes',
  'start_app',
] as const;
const leftOut = [
  'telemetry',
  'analyze_failures',
  'issue_draft',
  'weekly_report',
  'voice_listen',
  'voice_status',
] as const;

const input = z.strictObject({
  operation: z.enum([...offered, ...leftOut]),
  seconds: z.number().min(0).max(40).optional(),
  title: z.string().optional(),
  timeout: z.number().min(0).default(10),
  exact_match: z.boolean().default(false),
  text: z.string().optional(),
  app_path: z.string().optional().describe('An installed application, and any arguments'),
  work_dir: z.string().optional().describe('Not offered'),
  filter: z.string().optional(),
});
type Args = z.output<typeof input>;

const gigabytes = (bytes: number) => Number((bytes / 2 ** 30).toFixed(2));
const percent = (part: number, whole: number) => Number(((100 * part) / whole).toFixed(1));

async function machineInfo(call: Call) {
  const disk_path = path.parse(os.homedir()).root;
  const { blocks, bfree, bsize } = await statfs(disk_path);
  return {
    memory_total_gb: gigabytes(os.totalmem()),
    memory_available_gb: gigabytes(os.freemem()),
    memory_percent: percent(os.totalmem() - os.freemem(), os.totalmem()),
    disk_path,
    disk_total_gb: gigabytes(blocks * bsize),
    disk_used_gb: gigabytes((blocks - bfree) * bsize),
    disk_percent: percent(blocks - bfree, blocks),
    boot_time: new Date(Date.now() - os.uptime() * 1000).toISOString(),
    os_name: os.platform() === 'win32' ? 'nt' : 'posix',
    os_platform: os.platform(),
    window_count: await listWindows(call).then(
      ({ length }) => length,
      () => null,
    ),
    cpu_percent: null,
    network_bytes_sent_mb: null,
    network_bytes_recv_mb: null,
    platform: os.platform(),
    cpu: { count: os.availableParallelism(), load: os.loadavg() },
    memory: { total: os.totalmem(), available: os.freemem() },
  };
}

/** A program and its arguments, with double quotes around any that hold a space. */
async function startApp(call: Call, commandLine: string): Promise<Result> {
  const words = [...commandLine.matchAll(/"([^"]*)"|(\S+)/g)].map(([, quoted, bare]) => quoted ?? bare ?? '');
  const [program = '', ...args] =
    /^[^"]*[\\/][^"]*\.exe$/i.test(commandLine.trim()) && !/\.exe\s/i.test(commandLine)
      ? [commandLine.trim()]
      : words;
  const { window } = await launch(call, { app: path.win32.basename(program), args });
  return done(
    'start_app',
    { effect: window ? 'confirmed' : 'skipped', notes: [] },
    { process_id: window?.process.pid, window_handle: window?.handle },
  );
}

async function operate(call: Call, args: Args): Promise<Result> {
  switch (args.operation) {
    case 'status':
      await listWindows(call);
      return success('Deskhand is ready.', { ready: true, pywinauto_version: null, version });
    case 'help': {
      const description = 'Works desktop applications while a person supervises.';
      return success('These are the operations.', {
        server: 'windows-computer-use-mcp',
        version,
        description,
        face_tool_active: false,
        operations: offered,
      });
    }
    case 'info':
      return success("Read the machine's figures.", { info: await machineInfo(call) });
    case 'wait': {
      const { seconds } = await needed(call, args, 'seconds');
      await pause(call, seconds * 1000);
      return success('Waited.', { waited_seconds: seconds });
    }
    case 'wait_for_window': {
      const { title } = await needed(call, args, 'title');
      const timeoutMs = waitMs(call, args.timeout);
      const { window } =
        (await awaitWindow(call, { title, exact: args.exact_match }, { appear: true, timeoutMs })) ?? {};
      if (!window) return refuse(call, `No such window appeared within ${timeoutMs / 1000} s.`, 'timeout');
      return success('The window is open.', { window_title: window.title, window_handle: window.handle });
    }
    case 'clipboard_get':
      return success('Read the clipboard.', { content: await readClipboard(call) });
    case 'clipboard_set': {
      const { text } = await needed(call, args, 'text');
      const effect = (await writeClipboard(call, text)) ? 'confirmed' : 'skipped';
      return done('clipboard_set', { effect, notes: [] }, { characters_copied: [...text].length });
    }
    case 'processes': {
      const owners = new Map((await listWindows(call)).map(({ process }) => [process.pid, process.app]));
      const unknown = { username: null, status: 'running', cpu_percent: null, memory_percent: null };
      const processes = [...owners].flatMap(([pid, name]) =>
        name.includes(args.filter?.toLowerCase() ?? '') ? { pid, name, ...unknown } : [],
      );
      return success('Listed the processes that have a window.', { processes });
    }
    case 'start_app':
      if (args.work_dir)
        return refuse(
          call,
          'work_dir is not offered: an application starts in its own folder.',
          'unsupported',
        );
      return startApp(call, (await needed(call, args, 'app_path')).app_path);
    default:
      return refuse(
        call,
        `${args.operation} is not offered: Deskhand has no telemetry and no voice. The operator's console has the record of every call.`,
        'unsupported',
      );
  }
}

export const systemTool = requestTool({
  name: 'automation_system',
  description: 'Status, waiting, the clipboard, the applications that are running, and starting one.',
  input,
  onlyLooks: ({ operation }) => operation !== 'start_app' && operation !== 'clipboard_set',
  async run(call, args) {
    const result = await operate(call, args);
    return result.data
      ? { ...result, data: { ...result.data, system_metadata: { ...about(), platform: os.platform() } } }
      : result;
  },
});
