/** Gives the mock's window two tabs whose actions go to the form's log, and lets risky steps through. */
export function addMockTabs({ desktop, form, engine }) {
  const logged = (type) => async () => {
    form.log.push({ type });
    return type === 'upload' ? [] : 'second';
  };
  const tabs = {
    actions: new Proxy({}, { get: (_actions, type) => logged(type) }),
    list: async () =>
      ['first', 'second'].map((id) => ({
        id,
        url: 'http://localhost/',
        title: id,
        withheld: false,
        showing: id === 'first',
      })),
    guard: async () => undefined,
    untilAnswered: async () => undefined,
    activity: async () => ({ loading: false, asking: false, quietMs: Infinity }),
  };
  const driverFor = desktop.driverFor.bind(desktop);
  desktop.driverFor = async (...args) => Object.assign(await driverFor(...args), { tabs });
  engine.sessions.all().forEach(({ approvals }) => (approvals.require = async () => undefined));
}
