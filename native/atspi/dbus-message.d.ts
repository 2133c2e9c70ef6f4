declare module 'dbus-native/lib/message.js' {
  /** One whole message, little-endian. */
  export function marshall(message: object): Buffer;
}
