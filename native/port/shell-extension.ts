export interface ExtensionStatus {
  /** Of the desktop's shell. */
  version: string;
  state: 'unsupported' | 'absent' | 'outdated' | 'off' | 'needs_login' | 'failed' | 'running';
  detail: string;
  fix?: string;
  /** What the person must be told before it is installed on this version. */
  caution?: string;
}

/** Code that must run inside the desktop's shell before the desktop can be worked. */
export interface ShellExtension {
  status(signal: AbortSignal): Promise<ExtensionStatus>;
  /** Only with the person's consent. */
  install(): Promise<void>;
  remove(): Promise<void>;
}
