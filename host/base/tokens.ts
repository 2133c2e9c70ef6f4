import { randomBytes, timingSafeEqual } from 'node:crypto';
import { sha256 } from './home.ts';

export function newToken(): string {
  return randomBytes(32).toString('base64url');
}

export function sameToken(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(expected)));
}
