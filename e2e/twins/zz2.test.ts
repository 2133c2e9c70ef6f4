import { test } from 'vitest';
import { appendFileSync } from 'node:fs';
import { startNativeTwin, nativeTwins } from './native-fixtures.ts';
import { patiently } from '../../native/conformance/form-under-test.ts';
import { personAt } from '../../native/conformance/twins/person.ts';
import { expect } from '../../native/conformance/expect.ts';
import { runTwins, faultsOf, cellsNotListed } from '../../native/conformance/twins/run-twins.ts';
patiently.timeout = 2500;
const log = (s) => appendFileSync('/tmp/desk/tw', s + '\n');
for (const name of process.env.FX.split(','))
  test.concurrent(
    name,
    async () => {
      const t0 = Date.now();
      const toolkit = name.startsWith('Qt') ? 'qt' : name === 'GTK 3' ? 'gtk3' : 'gtk4';
      const b = await startNativeTwin(name);
      let out = `#### ${name}\n`;
      try {
        const jobs = [];
        for (const job of nativeTwins([name])[name].jobs.filter((j) =>
          new RegExp(process.env.J ?? '').test(j.name),
        )) {
          if (process.env.P)
            try {
              await b.fixture.show(job.scene);
              const p = personAt(b.fixture, b.hands);
              await job.person(p);
              if (job.saves) await p.click('Save');
              await expect.poll(() => b.fixture.model(), patiently).toMatchObject(job.leaves);
            } catch (e) {
              out += `PERSON ${job.name}: ${e.message.replace(/\s+/g, ' ').slice(-300)}\n`;
              await personAt(b.fixture, b.hands).press('escape');
              continue;
            }
          jobs.push(job);
        }
        const rs = process.env.P === 'only' ? [] : await runTwins({ toolkit, ...b }, jobs);
        for (const r of rs) {
          const f = faultsOf(toolkit, r);
          if (!r.withInput.reply.confirmed && r.withInput.same) f.push('WEAK ' + r.withInput.reply.text);
          if (f.length)
            out +=
              `-- ${r.job.name}: ` +
              f
                .join('\n')
                .replace(/observation.*\n?/g, '')
                .replace(/\n\s+/g, ' ')
                .slice(0, 900) +
              '\n';
        }
        out +=
          'unlisted: ' +
          cellsNotListed(toolkit, rs).join('; ') +
          ` (${rs.length} jobs, ${Date.now() - t0} ms)`;
      } catch (e) {
        out += e.message;
      } finally {
        log(out);
        await b.close();
      }
    },
    280000,
  );
