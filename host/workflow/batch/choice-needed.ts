import { DeskhandError, type SheetChoice } from '../../contract/index.ts';

/** A sheet cannot be read until its user has chosen something. The console has a field for each such choice. */
export class ChoiceNeeded extends DeskhandError {
  readonly choice: SheetChoice;

  constructor(choice: SheetChoice, message: string, hint?: string) {
    super('invalid_request', message, { hint });
    this.choice = choice;
  }
}
