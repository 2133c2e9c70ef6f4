// The rules of supervision, written a second time. It shares no code with the host.

export const DENIAL_MINUTES = 5;
export const GRANT_MINUTES = 15;

export class Reference {
  minute = 0;
  stopped = false;
  /** By `client app`, the abilities that standing rules give. */
  rules = new Map();
  paused = new Set();
  /** By client, the applications that the person holds. */
  takenOver = new Map();
  denials = [];

  isFree = (client) => !this.stopped && !this.takenOver.has(client) && !this.paused.has(client);
  isHeld = (app) => [...this.takenOver.values()].some((apps) => apps.includes(app));

  denialsOf = ({ client }, app) =>
    this.denials.filter((one) => one.client === client && one.app === app && one.until > this.minute);

  /** An access denial has `can`. Asking for less than it is a new question. */
  mayAsk = (connection, app, can) =>
    this.denialsOf(connection, app).every(
      (one) => !one.can || (can.length < one.can.length && can.every((ability) => one.can.includes(ability))),
    );

  byRule = ({ client, revoked }, app) => (revoked.has(app) ? [] : (this.rules.get(`${client} ${app}`) ?? []));

  grantOf({ grants }, app) {
    const grant = grants.get(app);
    return grant?.until > this.minute ? grant : undefined;
  }

  /** `needs` has groups of abilities, of each of which one must be given. */
  gives(connection, app, needs) {
    const grant = this.grantOf(connection, app);
    const can = [...this.byRule(connection, app), ...(grant?.left > 0 ? grant.can : [])];
    return needs.every((anyOf) => anyOf.some((ability) => can.includes(ability)));
  }

  mustCharge = (connection, app, needs) =>
    !needs.every((anyOf) => anyOf.some((ability) => this.byRule(connection, app).includes(ability)));

  /** Whether a call may get as far as the application at all. */
  admits = (connection, app) => this.isFree(connection.client) && !this.isHeld(app);

  allows(connection, app, { needs, acts, submits }) {
    if (!this.admits(connection, app) || !this.gives(connection, app, needs)) return false;
    if (acts && connection.mustLook.has(app)) return false;
    return !submits || this.denialsOf(connection, app).every((denial) => denial.can);
  }
}
