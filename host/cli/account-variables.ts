/** The names of those that `adoptAccountVariables` has added. */
export const missingVariables: string[] = [];

/** On Windows, MCP clients give their servers a handful of variables. The rest say where the home and programs are. */
export async function adoptAccountVariables(): Promise<void> {
  if (process.platform !== 'win32') return;
  const { accountVariables } = await (await import('../../native/index.ts')).loadWindowsSystem();
  for (const [name, value] of accountVariables()) {
    if (process.env[name] || !value) continue;
    process.env[name] = value;
    missingVariables.push(name);
  }
}
