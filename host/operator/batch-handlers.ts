import path from 'node:path';
import { Readable } from 'node:stream';
import type { batchCommands } from '../contract/batches.ts';
import { DeskhandError, isTable, type SheetRequest } from '../contract/index.ts';
import { makePrivateFolder } from '../base/home.ts';
import { quote } from '../base/text.ts';
import { ChoiceNeeded } from '../workflow/batch/choice-needed.ts';
import { defaultResultsFile, requireResultsPlace } from '../workflow/batch/results-place.ts';
import { startOrder } from '../workflow/command-line-run.ts';
import { mistake } from '../workflow/language/mistake.ts';
import { workflowHelper } from '../workflow/workflow-helper.ts';
import type { Handlers } from './operator.ts';
import type { OperatorServices } from './services.ts';
import type { Transfers } from './transfers.ts';
import { CONSOLE_CLIENT, hostVariables } from './workflow-handlers.ts';

export function batchHandlers(
  { workflows, fleet }: OperatorServices,
  transfers: Transfers,
): Handlers<keyof typeof batchCommands> {
  const { library } = workflows;
  /** An upload has no folder for its results, and a sheet's folder may not take them. They are then only downloaded. */
  async function placesOf(
    source: SheetRequest['source'],
  ): Promise<{ file: string; results?: string; uploadedAs?: string }> {
    if ('upload' in source) return { file: transfers.fileOf(source.upload), uploadedAs: source.name };
    const file = path.resolve(source.file);
    const results = defaultResultsFile(file);
    return requireResultsPlace(results).then(
      () => ({ file, results }),
      () => ({ file }),
    );
  }

  async function endBetweenRows(runId: string): Promise<void> {
    const run = workflows.active(runId);
    if (!run) return;
    const { status, counts } = run.summary;
    if (status !== 'paused' || counts.running)
      throw mistake('That run is in the middle of a row.', 'Pause it after the row, and try again.');
    run.cancel();
    await run.done;
  }

  return {
    async previewBatch({ workflow, source, ...choices }) {
      const { file, results } = await placesOf(source);
      const options = { libraries: library.folders, env: hostVariables() };
      const preview = await workflowHelper.call('preview', {
        input: { file: workflow },
        options,
        reading: { ...choices, file },
      });
      return { ...preview, resultsFile: results };
    },

    async startBatch({ workflow, source, params, firstRowAlone, inFleet, ...choices }) {
      const earlier = choices.run === undefined ? undefined : await workflows.detail(choices.run);
      const places = await placesOf(source);
      const keepsResults = earlier?.resultsFile && (places.uploadedAs || earlier.rows?.file === places.file);
      const results = keepsResults ? earlier.resultsFile : places.results;
      const order = {
        file: workflow,
        params,
        env: hostVariables(),
        cwd:
          earlier?.cwd ?? ('file' in source ? path.dirname(places.file) : makePrivateFolder(library.folder)),
        client: CONSOLE_CLIENT,
        fleet: inFleet ? fleet.console.place : undefined,
        each: { ...choices, ...places, results, pauseAfter: firstRowAlone && !inFleet ? 1 : undefined },
      };
      if (earlier) await endBetweenRows(earlier.id);
      try {
        const { id } = await startOrder({ workflows }, order, () => undefined);
        // The ledger has its values, and it may hold secrets.
        if ('upload' in source) await transfers.consume(source.upload, () => Promise.resolve());
        return { runId: id };
      } catch (error) {
        const choice = error instanceof ChoiceNeeded ? error.choice : undefined;
        return { problem: { ...DeskhandError.from(error).toJSON(), choice } };
      }
    },

    async downloadTable({ runId, key, name, format }) {
      const table = (await workflows.detail(runId)).items.find((item) => item.key === key)?.outputs[name];
      if (!isTable(table)) throw mistake(`That run gave no table ${quote(name)}.`);
      const content = await workflowHelper.call('formatTable', { format, table });
      const stem = [name, key]
        .filter(Boolean)
        .join('-')
        .replace(/[^\p{L}\p{N}-]+/gu, '_')
        .slice(0, 100);
      return transfers.offer(`${stem}.${format}`, Readable.from([Buffer.from(content)]));
    },

    async downloadResults({ runId, format }) {
      const { rows, items, dryRun } = await workflows.detail(runId);
      if (!rows || dryRun) throw mistake('Only a real run of a sheet has results.');
      const content = await workflowHelper.call('formatResults', { format, keyColumn: rows.key, items });
      const name = path.basename(defaultResultsFile(rows.uploadedAs ?? rows.file), '.csv');
      return transfers.offer(`${name}.${format}`, Readable.from([Buffer.from(content)]));
    },
  };
}
