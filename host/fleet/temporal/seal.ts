import { createCipheriv, createDecipheriv, createHmac, randomBytes, scryptSync } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { DeskhandError } from '../../contract/index.ts';
import type { Sealed } from './protocol.ts';

const [NONCE_BYTES, TAG_BYTES] = [12, 16];

export const wrongKey = (what: string): DeskhandError =>
  new DeskhandError('permission_denied', `${what} another DESKHAND_FLEET_KEY.`, {
    hint: 'Give every worker and submitter of a pool the same key.',
  });

/** Encrypts what goes to the server. A text is sealed for one place, and opens in no other. */
export class Seal {
  readonly #key: Buffer;
  readonly #namingKey: Buffer;

  constructor(passphrase: string) {
    const keys = scryptSync(passphrase, 'deskhand fleet', 64);
    [this.#key, this.#namingKey] = [keys.subarray(0, 32), keys.subarray(32)];
  }

  close(place: string, value: unknown): Sealed {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.#key, nonce).setAAD(Buffer.from(place));
    const body = [cipher.update(deflateRawSync(JSON.stringify(value))), cipher.final()];
    return Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString('base64');
  }

  /** Nothing if it was sealed with another key or for another place, or has been changed. */
  tryOpen(place: string, sealed: Sealed): unknown {
    try {
      const bytes = Buffer.from(sealed, 'base64');
      const decipher = createDecipheriv('aes-256-gcm', this.#key, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      })
        .setAAD(Buffer.from(place))
        .setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      const body = [decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()];
      return JSON.parse(inflateRawSync(Buffer.concat(body)).toString());
    } catch {
      return undefined;
    }
  }

  open(place: string, sealed: Sealed): unknown {
    const value = this.tryOpen(place, sealed);
    if (value === undefined) throw wrongKey('What the server holds has been changed, or was sealed with');
    return value;
  }

  /** A name for a text that tells the server nothing of it. */
  nameOf(text: string): string {
    return createHmac('sha256', this.#namingKey).update(text).digest('hex').slice(0, 12);
  }
}
