import path from 'node:path';
import { makePrivateFolder } from '../base/home.ts';
import { quote } from '../base/text.ts';
import type { editingCommands } from '../contract/editing.ts';
import type { Edit, Saved, Tree } from '../contract/index.ts';
import type { Scene } from '../workflow/editing/placing.ts';
import { trialOf } from '../workflow/editing/trial.ts';
import { WorkflowFiles } from '../workflow/editing/workflow-files.ts';
import { workflowJsonSchema } from '../workflow/format/schema.ts';
import { mistake } from '../workflow/language/mistake.ts';
import { workflowHelper } from '../workflow/workflow-helper.ts';
import type { Handlers } from './operator.ts';
import type { OperatorServices } from './services.ts';
import { CONSOLE_CLIENT } from './workflow-handlers.ts';

const MAX_LISTED_DELETED = 20;

export function editingHandlers(
  { workflows, authority, desktops }: OperatorServices,
  treeOf: (window: number) => Tree | Promise<Tree>,
): Handlers<keyof typeof editingCommands> {
  const { library } = workflows;
  const files = new WorkflowFiles(library);
  const options = () => ({ libraries: library.folders, env: { ...process.env } });
  const usersOf = (file: string) => workflowHelper.call('usersOf', { place: library.place, file });

  async function rulesOn(file: string): Promise<string[]> {
    const approved = new Set(authority.policy.view().rules.flatMap(({ workflow }) => workflow ?? []));
    return approved.size
      ? (await usersOf(file)).flatMap(({ id, hash }) => (approved.has(hash) ? id : []))
      : [];
  }

  /** Saves what `change` makes of the file's text. If the file changes meanwhile, it begins again. */
  async function rewrite<Refusal extends object>(
    file: string,
    change: (text: string) => Promise<string | Refusal>,
  ): Promise<Saved | Refusal> {
    for (;;) {
      const before = files.open(file).text;
      const text = await change(before);
      if (typeof text !== 'string') return text;
      const outdated = text === before ? [] : await rulesOn(file);
      if (files.open(file).text !== before) continue;
      if (text !== before) files.write(file, text);
      return { before, text, outdated };
    }
  }

  async function sceneOf(handle: number): Promise<Scene | undefined> {
    const all = await desktops.main.windows(AbortSignal.timeout(5000));
    const window = all.find((one) => one.handle === handle);
    const hasSiblings = all.some(
      (one) =>
        one !== window && one.kind === 'normal' && !one.owner && one.process.app === window?.process.app,
    );
    return window && { window, hasSiblings, root: (await treeOf(handle)).root };
  }

  const edited = async (text: string, edit: Edit) =>
    workflowHelper.call('edit', {
      text,
      edit,
      scene: 'control' in edit ? await sceneOf(edit.control.window) : undefined,
    });

  async function requireUnused(file: string, fate: string): Promise<void> {
    const users = (await usersOf(file)).flatMap((user) => (user.file === file ? [] : quote(user.id)));
    if (users.length)
      throw mistake(
        `It cannot be ${fate}, since it is a subflow of ${users.join(', ')}.`,
        'Take it out there first.',
      );
    if (workflows.state.active.some((run) => run.file === file))
      throw mistake(`It cannot be ${fate} while it runs.`, 'Wait for the run, or cancel it.');
  }

  return {
    openWorkflow: ({ file }) => files.open(file),
    checkDraft: ({ file, text = files.open(file).text }) =>
      workflowHelper.call('checkDraft', { file, text, options: options() }),
    workflowSchema: workflowJsonSchema,
    rulesOnWorkflow: ({ file }) => rulesOn(file),
    editDraft: ({ text, edit }) => edited(text, edit),
    editWorkflow: ({ file, edit }) => rewrite<never>(file, async (text) => (await edited(text, edit)).text),

    async saveWorkflow({ file, text, base }) {
      const mine = text.replace(/\r\n?/g, '\n');
      const result = await rewrite(file, async (theirs) =>
        theirs === base ? mine : workflowHelper.call('merge', { mine, base, theirs }),
      );
      return 'places' in result ? { conflict: result } : { saved: result };
    },

    async createWorkflow({ name: given, copyOf, text }) {
      const name = nameIn(given);
      const file = files.fileFor(name, copyOf);
      const original =
        copyOf === undefined
          ? undefined
          : { text: text ?? files.open(copyOf).text, folder: path.dirname(copyOf) };
      files.create(
        file,
        await workflowHelper.call('newText', {
          place: library.place,
          name,
          folder: path.dirname(file),
          original,
        }),
      );
      return { file };
    },

    async renameWorkflow({ file, name }) {
      await requireUnused(file, 'renamed');
      const renamed = files.rename(file, nameIn(name));
      workflows.followRename(file, renamed);
      return { file: renamed };
    },

    async deleteWorkflow({ file }) {
      await requireUnused(file, 'deleted');
      return files.delete(file);
    },
    listDeletedWorkflows: () => files.deleted().slice(0, MAX_LISTED_DELETED),
    restoreWorkflow: ({ key }) => ({ file: files.restore(key) }),

    async tryDraft({ file, text: draft, ...trial }) {
      const whole = await workflowHelper.call('load', {
        input: { file, draft },
        options: { ...options(), params: trial.params },
      });
      const { loaded, item } = trialOf(whole, trial);
      const cwd = makePrivateFolder(library.folder);
      const from = { client: CONSOLE_CLIENT };
      return {
        runId: (await workflows.start({ loaded, items: [item], from, cwd, mayEndInDialog: true })).id,
      };
    },
  };
}

/** People type the ending too. */
const nameIn = (typed: string) => typed.trim().replace(/\.ya?ml$/i, '');
