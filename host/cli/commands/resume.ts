import { DeskhandError } from '../../../native/port/index.ts';
import { Stop } from '../../authority/stop/stop.ts';
import { resolveHome } from '../../base/home.ts';
import { attachToHost } from '../../client/attach.ts';
import { askAtTerminal } from '../terminal.ts';

export async function resume(): Promise<void> {
  const home = resolveHome();
  const saved = new Stop(home);
  const answer = await askAtTerminal(
    `${saved.state?.description ?? ''} Let agents work again? [y/N] `.trimStart(),
  );
  if (answer === undefined) {
    throw new DeskhandError(
      'permission_denied',
      'Only a person can resume, so this command needs a terminal.',
      {
        hint: 'Run it in one, or press Resume in the console.',
      },
    );
  }
  if (!/^y(es)?$/i.test(answer.trim()))
    throw new DeskhandError('confirmation_denied', 'Nothing was changed.');
  const host = await attachToHost(home);
  if (host) await host.operator.call('resume', {}).finally(host.close);
  else saved.resume();
  console.log('Resumed.');
}
