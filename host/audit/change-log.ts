import path from 'node:path';
import { z } from 'zod';
import { writePrivateFile } from '../base/atomic-file.ts';
import { readPlainFile } from '../base/plain-file.ts';
import { SettingsFields, StandingRule, type PolicyView, type Settings } from '../contract/index.ts';
import type { AuditLog } from './audit-log.ts';
import { entriesOfPolicyChange } from './policy-entries.ts';

const MAX_FILE_MB = 16;

const Audited = z.object({
  version: z.literal(1),
  rules: z.array(StandingRule),
  settings: SettingsFields.partial(),
});

export interface InForce {
  policy: () => PolicyView;
  settings: () => Settings;
}

/**
 * Gives each change of the rules or settings its audit rows. What the log last knew is kept in `audited.json`, so that
 * the next host can tell what was edited in between.
 */
export class ChangeLog {
  readonly #file: string;
  readonly #audit: AuditLog;
  readonly #inForce: InForce;
  #policy: PolicyView;
  #settings: Partial<Settings>;

  constructor(home: string, audit: AuditLog, inForce: InForce) {
    this.#file = path.join(home, 'audited.json');
    this.#audit = audit;
    this.#inForce = inForce;
    const now = inForce.policy();
    const earlier = this.#read();
    this.#policy = earlier ? { ...now, rules: earlier.rules, problem: undefined } : now;
    this.#settings = earlier?.settings ?? {};
    this.notePolicy(`an edit of ${now.file} while no host ran`);
    this.noteSettings();
  }

  /** Says whether anything had changed. */
  notePolicy(by?: string): boolean {
    const before = this.#policy;
    this.#policy = this.#inForce.policy();
    const entries = entriesOfPolicyChange(before, this.#policy, by);
    for (const entry of entries) this.#audit.write(entry);
    if (entries.length) this.#save();
    return entries.length > 0;
  }

  noteSettings(by = `an edit of ${path.join(path.dirname(this.#file), 'settings.json')}`): void {
    const [before, after] = [this.#settings, this.#inForce.settings()];
    for (const name of Object.keys(before) as (keyof Settings)[]) {
      const [was, is] = [String(before[name]), String(after[name])];
      if (name !== 'own_desktop' && was !== is)
        this.#audit.note('settings_changed', `${name}: from ${was} to ${is}`, { by });
    }
    const { own_desktop: had = after.own_desktop } = before;
    for (const client of new Set([...had, ...after.own_desktop])) {
      const has = after.own_desktop.includes(client);
      const detail = has ? 'It has a desktop of its own' : 'It no longer has a desktop of its own';
      if (has !== had.includes(client)) this.#audit.note('settings_changed', detail, { client, by });
    }
    this.#settings = after;
    this.#save();
  }

  #read(): z.infer<typeof Audited> | undefined {
    try {
      const bytes = readPlainFile(this.#file, MAX_FILE_MB);
      return bytes ? Audited.parse(JSON.parse(String(bytes))) : undefined;
    } catch {
      const detail = 'audited.json is damaged, so edits that were made while no host ran are not known';
      this.#audit.note('audit_gap', detail);
      return undefined;
    }
  }

  #save(): void {
    try {
      const audited = { version: 1, rules: this.#policy.rules, settings: this.#settings };
      writePrivateFile(this.#file, JSON.stringify(audited));
    } catch {
      // The next host then tells of these changes again, which loses nothing.
    }
  }
}
