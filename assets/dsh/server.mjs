// `deskhand mcp --tools desktop`, for whatever starts dsh-computer-use-win's server as a script with no arguments.
import process from 'node:process';

process.argv.splice(2, 0, 'mcp', '--tools', 'desktop', '--client', 'dsh');
await import('../../dist/cli.js');
