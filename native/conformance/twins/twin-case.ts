import type { ControlKind } from '../../faithful/control-kinds.ts';
import type { Button, ErrorCode, Modifier, PlainAction, Point } from '../../port/index.ts';

/** What a fixture knows apart from its widgets: for each way of listening, what that has heard last. */
export type Model = Record<string, unknown>;

/** An application that shows one scene at a time: one control, a field "Other" that has the focus, and "Save". */
export interface TwinFixture {
  /** Builds the scene afresh with an empty model, and resolves once it is drawn in the window that is in front. */
  show(scene: string): Promise<void>;
  model(): Promise<Model>;
  /** Where a named part is on the screen, by the application's own account. Nothing, while it does not show. */
  place(part: string): Promise<Point | undefined>;
}

/** A person at the fixture, who aims at its named parts. */
export interface Person {
  click(part: string, how?: { button?: Button; count?: number; holding?: Modifier }): Promise<void>;
  drag(from: string, to: string): Promise<void>;
  /** Chords such as "ctrl+a", one after the other. */
  press(...chords: string[]): Promise<void>;
  type(text: string): Promise<void>;
  /** Waits for a part to show, as one waits for a list to open. */
  see(part: string): Promise<void>;
}

/** A call of the default tool set, without its `window`. */
export type ToolCall = [tool: string, args: Record<string, unknown>];

export interface Reply {
  confirmed: boolean;
  route?: string;
  error?: ErrorCode;
  text: string;
}

/** Makes a call on the fixture's window. */
export type Caller = (...call: ToolCall) => Promise<Reply>;

/** One job, as a person does it and as plain calls do. */
export interface TwinCase {
  name: string;
  scene: string;
  /** The cell of the table that the first call draws on. A job that no driver's action can do has none. */
  cell?: [ControlKind, PlainAction];
  person(person: Person): Promise<void>;
  /** The last of them is the one that must be `confirmed`. */
  calls: ToolCall[];
  /** After the job, both twins click "Save", which makes a field commit and sets the model's `saved`. */
  saves?: boolean;
  /** A part of the model that the person leaves. It shows that the job was done, and says when to stop waiting. */
  leaves: Model;
  /** Nothing that a person could see changes, so the call need not be `confirmed`. */
  invisible?: boolean;
}
