import { writeFileSync } from 'node:fs';
import { app, dialog } from 'electron';
import { DeskhandError } from '../host/contract/index.ts';

export const inBackground = (argv: string[]) => argv.includes('--background');

export function fail(title: string, error: unknown): void {
  const { message, hint = '' } = DeskhandError.from(error);
  const line = `${title}: ${message} ${hint}`;
  // A console that is started as another program's child has no standard streams.
  const file = app.commandLine.getSwitchValue('error-file');
  try {
    if (file) writeFileSync(file, line);
    console.error(line);
    if (!inBackground(process.argv)) dialog.showErrorBox(title, `${message}\n\n${hint}`);
  } finally {
    app.exit(1);
  }
}
