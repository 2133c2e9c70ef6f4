import { DeskhandError, EXTENSION_TERMS, mayInstall, type OperatorApi } from '../contract/index.ts';
import { askAtTerminal } from './terminal.ts';

export interface ExtensionOptions {
  installExtension?: boolean;
  removeExtension?: boolean;
  yes?: boolean;
}

/** Does what the flags say. With none, and `mayOffer`, it offers a missing extension to a person at the terminal. */
export async function setUpExtension(
  operator: OperatorApi,
  { installExtension, removeExtension, yes }: ExtensionOptions,
  mayOffer: boolean,
): Promise<void> {
  if (removeExtension) return operator.call('setExtension', { installed: false });
  const status = await operator.call('extensionStatus', {});
  if (!installExtension && !(status && mayOffer && mayInstall(status))) return;
  if (status && (!installExtension || (status.caution && !yes))) {
    const terms = [status.detail, EXTENSION_TERMS, status.caution].filter(Boolean).join('\n');
    const answer = await askAtTerminal(`${terms}\nInstall the extension? [y/N] `);
    if (answer === undefined && installExtension)
      throw new DeskhandError('confirmation_denied', terms, {
        hint: 'To install it all the same, add --yes.',
      });
    if (!/^y(es)?$/i.test(answer?.trim() ?? '')) return;
  }
  await operator.call('setExtension', { installed: true });
}
