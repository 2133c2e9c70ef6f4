#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import { DeskhandError } from '../../native/port/errors.ts';
import { version } from '../base/version.ts';
import { adoptAccountVariables } from './account-variables.ts';

// Each command's code is loaded only when it runs, so that `deskhand mcp` starts at once.
const program = new Command('deskhand')
  .description(
    'Supervised hands and eyes on desktop applications for any MCP agent. With no command, opens the console.',
  )
  .version(version)
  .enablePositionalOptions()
  .allowExcessArguments()
  .exitOverride()
  .option('--background', 'start in the tray, without showing the window')
  .action(async (options, command: Command) => {
    if (command.args.length)
      command.error(`error: unknown command '${command.args[0]}'. See deskhand --help.`);
    await (await import('./commands/console.ts')).openConsole(options);
  });

// Stop depends on nothing, so it goes on where the native module that reads the variables is blocked.
program.hook('preAction', (_program, action) =>
  adoptAccountVariables().catch((error: unknown) =>
    action.name() === 'stop' ? undefined : Promise.reject(error),
  ),
);

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

const command = (name: string, description: string) =>
  program.command(name).description(description).allowExcessArguments(false);

command('serve', 'run the host without Electron, with the console in a browser')
  .option('--policy <file>', "standing rules to use in place of the home's policy.yaml")
  .option('--port <n>', 'port for MCP over HTTP; 0 picks a free one (default: 10789)')
  .option('--console-port <n>', 'port for the console; 0 picks a free one (default: 10788)')
  .option('--virtual', "work a private virtual desktop in place of the user's")
  .action(async (options) => void (await (await import('./commands/serve.ts')).serve(options)));

command('mcp', 'speak MCP on stdio, through the running host')
  .option('--tools <set>', 'the tool set to offer', 'deskhand')
  .option('--client <name>', 'the name under which this client is shown, and by which rules know it', 'stdio')
  .action(async (options) => (await import('./commands/mcp.ts')).mcp(options));

command('call', 'call one tool from a shell; exits 1 if it fails. With no tool, list them')
  .argument('[tool]')
  .argument('[json]', 'its arguments, as one JSON object; - reads that from stdin')
  .option('--client <name>', 'calls under one name share their refs and grants', 'shell')
  .option('--tools <set>', 'the tool set that has the tool', 'deskhand')
  .option('--output-dir <folder>', 'where to write pictures (default: a private temporary folder)')
  .action(async (tool, json, options) => (await import('./commands/call.ts')).call(tool, json, options));

command('connect', "show or write an MCP client's configuration; with no client, list them")
  .argument(
    '[client]',
    'claude-code, claude-desktop, cursor, vscode, codex, gemini or dsh; any name for a token',
  )
  .option('--write', "add it to the client's file, and keep a backup")
  .option('--tools <set>', 'the tool set to offer (default: deskhand)')
  .option('--unattended', "have Codex or Gemini CLI leave all approvals to Deskhand's operator")
  .addOption(new Option('--http', 'issue a lasting token for MCP over HTTP').conflicts(['write', 'revoke']))
  .addOption(new Option('--revoke', "revoke that client's token").conflicts('write'))
  .action(async (client, options) => (await import('./commands/connect.ts')).connect(client, options));

command('demo', 'have a real MCP client ask for an application and work it').action(async () =>
  (await import('./commands/demo.ts')).demo(),
);

command('windows', 'list the open windows')
  .option('--json', 'print JSON')
  .action(async (options) => (await import('./commands/windows.ts')).windows(options));

command('tree', "print a window's controls")
  .argument('<window>', 'its handle, in decimal or 0x hex, or the name of its application')
  .addOption(
    new Option('--view <view>', 'which controls to show')
      .choices(['control', 'content', 'raw'])
      .default('control'),
  )
  .option('--hidden', 'include closed menus and other tabs')
  .option('--json', 'print JSON')
  .option('-i, --interactive', 'prompt for selectors, and print their matches')
  .action(async (window, options) =>
    options.interactive
      ? (await import('./commands/inspect.ts')).inspect(window, {})
      : (await import('./commands/windows.ts')).tree(window, options),
  );

command('run', 'run a workflow; exits 1 if it fails')
  .argument('<file>', 'a workflow file, or its id in the library')
  .argument('[params...]', 'after --, params as --name value')
  .option('--param <name=value>', 'a param; repeat it for more', collect)
  .option(
    '--line <json>',
    'without --each, a line of the record, as {"name": "value"}; repeat it for more',
    collect,
  )
  .option('--policy <file>', 'standing rules to use, when no host is running')
  .option('--client <name>', 'the name by which rules know this run', 'cli')
  .option('--unattended', 'never ask, even with a console open')
  .option('--json', 'print only one object, at the end')
  .option('--verbose', 'print the whole log to stderr')
  .option('--log-path <file>', 'also add the log to this file')
  .option('--project-dir <folder>', 'also write the log to FOLDER/NAME/TIME.log')
  .option('--each <file>', 'run it once for each row of a CSV or .xlsx file, with the columns as params')
  .option('--sheet <name>', 'the sheet of an .xlsx file, where several have such rows')
  .option('--key <column>', 'the column that tells the rows apart')
  .option(
    '--column <name=param>',
    'fill a param from a column of another name; name= leaves it unused',
    collect,
  )
  .option('--results <file>', 'where to write the results, as .csv or .xlsx (default: beside the rows)')
  .option('--encoding <name>', "the rows' encoding, if it is not UTF-8 and has no byte order mark")
  .option('--max-failures <n>', 'give up after this many failures in a row (default: 5)')
  .option('--resume', 'run only the rows that no earlier run has done')
  .option(
    '--run <run>',
    'with --resume, a run of the batch that is meant, where two fit; without --each, the run to go on with',
  )
  .option('--reviewed', 'with --resume, also rerun the rows that needed review')
  .option('--restart', 'run every row again, although an earlier run has done some')
  .option('--fleet <address>', 'have the workers of this Temporal server do it')
  .option('--pool <name>', 'with --fleet, the workers that are meant (default: default)')
  .option('--detach', 'with --fleet, end once the rows are queued')
  .action(async (file, params, options) => (await import('./commands/run.ts')).run(file, params, options));

command('teach', 'do a task once by hand, and get a workflow; Ctrl+C ends the lesson')
  .option('--app <names...>', 'the applications to listen in, as "deskhand windows" names them')
  .option('--url <address>', 'open this page first, in the browser that workflows use, and listen there')
  .option('-o, --output <file>', 'the file to create (default: one in the library)')
  .option('--name <name>', "the workflow's name")
  .action(async (options) => (await import('./commands/teach.ts')).teach(options));

command('worker', "take a fleet's rows, one at a time for each desktop; Ctrl+C finishes those in hand")
  .requiredOption('--fleet <address>', 'the Temporal server, as host:port')
  .option('--pool <name>', 'the pool to work in (default: default)')
  .option('--desktops <n>', 'work this many virtual desktops in place of this one')
  .option('--start <command>', 'with --desktops, a command that opens the application on each')
  .option('--policy <file>', 'standing rules to use, when no host is running')
  .option('--client <name>', 'the name by which rules know its rows', 'fleet')
  .action(async (options) => (await import('./commands/worker.ts')).worker(options));

const fleet = command('fleet', 'see and stop a fleet');
const fleetCommand = (name: string, description: string) =>
  fleet
    .command(name)
    .description(description)
    .option(
      '--fleet <address>',
      "the Temporal server (default: that of this home's latest run in a fleet, or 127.0.0.1:7233)",
    )
    .option('--pool <name>', "the pool (default: that run's, or default)");
const fleetCommands = () => import('./commands/fleet.ts');

fleet
  .command('setup')
  .description("install Temporal's SDK; the other commands do so when they need it")
  .action(async () => (await fleetCommands()).setup());

fleetCommand('status', 'list the workers and the batches')
  .option('--json', 'print JSON')
  .action(async (options) => (await fleetCommands()).status(options));

fleetCommand('attach', 'follow a batch, and write its results')
  .argument('[batch]', "its run or its id; by default, the pool's only one")
  .option('--results <file>', 'where to write the results (default: where this home wrote them before)')
  .option('--json', 'print only one object, at the end')
  .option('--verbose', 'print the whole log to stderr')
  .action(async (batch, options) => (await fleetCommands()).attach(batch, options));

fleetCommand('stop', 'halt a batch, or the whole pool, until you resume it')
  .argument('[batch]', 'its run or its id')
  .action(async (batch, options) => (await fleetCommands()).stop(batch, options));

fleetCommand('resume', "let a batch, or the whole pool, go on; it never lifts a desktop's own Stop")
  .argument('[batch]', 'its run or its id')
  .action(async (batch, options) => (await fleetCommands()).resume(batch, options));

command('review', "list a batch's rows that need review, or decide about one")
  .argument('[run]', 'by default, the latest run that has such rows')
  .option('--done <key>', 'the application has that row as it should')
  .option('--skip <key>', 'leave that row out')
  .option('--rerun <key>', 'have the next --resume run that row again, whatever has gone out')
  .option('--from <phase>', 'with --rerun, go on from this phase, and not from its last checkpoint')
  .option('--line <n>', 'with --from, go on from this line of that phase')
  .option('--json', 'print JSON')
  .action(async (run, options) => (await import('./commands/review.ts')).review(run, options));

command('check', 'lint workflows; exits 1 on an error, but not on a warning')
  .argument('[files...]')
  .option('--json', 'print JSON')
  .option('--rule', 'print the standing rule that lets each run unattended')
  .option('--schema', 'print the JSON Schema of the format, for editors')
  .action(async (files, options) => (await import('./commands/check.ts')).check(files, options));

command('inspect', 'describe the control under the pointer, or try selectors on a window')
  .argument('[window]', 'its handle, or the name of its application')
  .option('--selector <selector>', 'list its matches; exits 1 if there are none')
  .option('--at <x,y>', 'describe the control at this place on the screen')
  .option('--json', 'print JSON')
  .action(async (window, options) => (await import('./commands/inspect.ts')).inspect(window, options));

const trajectory = command('trajectory', 'work with a recording');
const recordingCommand = (name: string, description: string) =>
  trajectory.command(name).description(description).argument('<recording>', 'its folder, or its id');

recordingCommand('verify', 'check that a recording is as it was written; exits 1 if it was changed')
  .option('--head <hash>', 'the last hash that it must have')
  .option('--json', 'print JSON')
  .action(async (name, options) => (await import('./commands/trajectory.ts')).verify(name, options));

recordingCommand('export', 'write a recording as one HTML page, or as a zip that a console imports')
  .option('-o, --output <file>', 'the file to create; one that ends in .zip is a zip')
  .addOption(new Option('--format <format>', 'what to write (default: html)').choices(['html', 'zip']))
  .action(async (name, options) => (await import('./commands/trajectory.ts')).exportRecording(name, options));

recordingCommand('promote', 'write a recording as a workflow')
  .option('-o, --output <file>', 'the file to create (default: print it)')
  .option('--name <name>', "the workflow's name")
  .action(async (name, options) => (await import('./commands/promote.ts')).promoteRecording(name, options));

command('stop', 'halt every agent until you resume').action(async () =>
  (await import('./commands/stop.ts')).stop(),
);

command('resume', 'let agents work again; asks first, at a terminal').action(async () =>
  (await import('./commands/resume.ts')).resume(),
);

command('profiles', 'list the semantic profiles, as JSON').action(async () =>
  (await import('./commands/profiles.ts')).profiles(),
);

command('profile', 'check one profile, and print it with all that it inherits')
  .option('--id <id>', 'a built-in or stored profile')
  .option('--profile-file <file>', 'a profile in a file')
  .action(async (options) => (await import('./commands/profiles.ts')).profile(options));

command('manifest', 'describe this program to a caller of dcc-cua, as JSON').action(async () =>
  (await import('./commands/manifest.ts')).manifest(),
);

command('ping', 'check that the host answers, as dcc-cua does').action(async () =>
  (await import('./commands/bridge.ts')).ping(),
);

command('mcp-server', "speak dcc-cua's task bridge on stdio, through the running host").action(async () =>
  (await import('./commands/bridge.ts')).mcpServer(),
);

command('host-ensure', 'start the host if it is not running').action(async () =>
  (await import('./commands/bridge.ts')).hostEnsure(),
);

command('host-jsonl', "speak dcc-cua's JSON lines on stdio, through the running host")
  .addOption(
    new Option('--snapshot-transport <kind>', 'how images are handed over')
      .choices(['shared_memory', 'binary_frame'])
      .default('shared_memory'),
  )
  .option('--output-dir <folder>', 'where to write images as files')
  .option('--parallel-discovery', 'allow requests to overlap; they are answered in order in any case')
  .option('--spawn <program>', 'start the host with this program, which must be Deskhand itself')
  .action(async (options) => (await import('./commands/bridge.ts')).hostJsonl(options));

command('doctor', 'check this machine, and say how to fix what is wrong')
  .option('--json', 'print JSON')
  .option(
    '--self-test',
    "on Windows, try every part of the driver on Windows' own programs, and print a report",
  )
  .option('--install-extension', 'on GNOME with Wayland, install the Shell extension')
  .option('--yes', 'with --install-extension, agree to a version of GNOME on which it has not been run')
  .option('--remove-extension', 'remove the Shell extension')
  .option('--only <part>', 'with --self-test, run just this part; repeat it for more', collect)
  .option('--report <file>', 'with --self-test, also write the report to this file')
  .action(async (options) => (await import('./commands/doctor.ts')).doctor(options));

// A reader that stops early, such as `head`, is not an error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

const MISUSE = 2;
try {
  // Left to itself, commander would read the arguments as a packaged Electron application's.
  await program.parseAsync(process.argv);
} catch (thrown) {
  if (thrown instanceof CommanderError) process.exit(thrown.exitCode && MISUSE);
  const { code, message, hint } = DeskhandError.from(thrown);
  console.error(`${code}: ${message}${hint ? `\n${hint}` : ''}`);
  process.exit(code === 'invalid_request' ? MISUSE : 1);
}
