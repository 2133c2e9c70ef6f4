import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import path from 'node:path';
import { promptTarget } from '../../authority/access-request.ts';
import { DeskhandError, type ComingDownload, type PageRules, type WindowInfo } from '../../contract/index.ts';
import type { Progress } from '../../base/progress.ts';
import { quote } from '../../base/text.ts';
import type { StepSession } from '../pipeline/session.ts';
import { saveIn, siteLabel } from './saving.ts';

type Holder = Pick<PageRules, 'refusal' | 'state'> & {
  session: StepSession;
  window: WindowInfo;
  tellOfLoss(what: string, cause: unknown): void;
};

/** A download that no `download` call asked for. It is saved only once the operator approves it. */
export class UnaskedDownload {
  readonly saved: Promise<string>;
  refused = false;
  readonly #holder: Holder;
  readonly #download: ComingDownload;
  #prompt?: string;

  constructor(holder: Holder, download: ComingDownload, unattended = false) {
    this.#holder = holder;
    this.#download = download;
    this.saved = this.#decide(unattended);
    this.saved.then(
      (file) =>
        download.own &&
        holder.session.notices.add(`The download was approved, and is saved as ${quote(file, 500)}.`),
      (error: unknown) => {
        this.refused = true;
        download.cancel();
        if (download.own) holder.tellOfLoss('A download was discarded.', error);
      },
    );
  }

  /** The file, once it is approved and saved. */
  async result(progress: Progress): Promise<string> {
    if (this.#prompt)
      await this.#holder.session.context.authority.prompts.awaitAnswer(this.#prompt, progress);
    return progress.race(this.saved);
  }

  async #decide(unattended: boolean): Promise<string> {
    const { session } = this.#holder;
    const { own, url } = this.#download;
    const { workflow, requester, authority } = session.access;
    const refusal =
      own && this.#holder.state === 'held' && !url.startsWith('data:') && this.#holder.refusal(url);
    if (refusal) throw refusal;
    // What the person fetches in a tab of their own is not put within the agent's reach.
    const folder = own ? session.folder() : path.join(homedir(), 'Downloads');
    if (!own || !workflow || !authority.policy.allowsWorkflow(requester.client, workflow.hash)) {
      if (unattended || session.obstacle()?.code === 'cancelled')
        throw new DeskhandError('approval_required', 'No operator is there to approve it.');
      await this.#ask(folder);
    }
    const file = await this.#download.file;
    if (!file) throw new DeskhandError('backend_error', 'The download failed.');
    return saveIn(folder, file);
  }

  #ask(folder: string): Promise<void> {
    const { session, window } = this.#holder;
    const { own, url, suggestedName } = this.#download;
    const { prompts } = session.context.authority;
    const scope = { app: window.process.app, process: window.process, window: window.handle };
    const draft = {
      kind: 'step' as const,
      from: session.access.requester,
      targets: [promptTarget(scope, session.desktop.known)],
      occasion: 'download' as const,
      risk: 'downloading',
      action: `Keep a download from ${siteLabel(url)}${own ? '' : ', which began in a tab that no agent holds'}`,
      text: `${quote(suggestedName)} into ${folder}`,
    };
    const stands = () => !own || session.permissions.holdsGrantOn(window, session.desktop.known);
    return new Promise((resolve, reject) => {
      const id = (this.#prompt = prompts.raise(
        `download:${randomUUID()}`,
        draft,
        ({ decision }) =>
          decision === 'deny' ? reject(new DeskhandError('denied', 'The operator denied it.')) : resolve(),
        stands,
      ));
      const stop = prompts.changes.subscribe(() => {
        if (prompts.list().some((prompt) => prompt.id === id)) return;
        stop();
        reject(new DeskhandError('confirmation_cancelled', 'The task ended before it was approved.'));
      });
      void this.#download.file.then((file) => {
        if (file) return;
        reject(new DeskhandError('backend_error', 'The download failed.'));
        prompts.dismiss(id);
      });
    });
  }
}
