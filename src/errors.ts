/** Why a call failed. Codes are stable; messages may be reworded. */
export type ErrorCode =
  | 'FILE_NOT_FOUND'
  | 'FILE_UNREADABLE'
  | 'FILE_FORBIDDEN'
  | 'FILE_UNWRITABLE'
  | 'UNKNOWN_FORMAT'
  | 'INVALID_FILE'
  | 'UNSUPPORTED'
  | 'INVALID_ARGUMENT'
  | 'INVALID_MESH'
  | 'INVALID_SHADER'
  | 'NODE_DESTROYED'
  | 'CYCLE'
  | 'LIMIT_EXCEEDED'
  | 'OUT_OF_MEMORY'
  | 'NOTHING_VISIBLE'
  | 'STRICT_WARNING'
  | 'TIMEOUT'
  | 'WORKER_FAILED'
  | 'QUEUE_FAILED'
  | 'BROKEN_INSTALLATION';

/** Takes the credentials and queries out of any addresses in a text. Messages end up in logs, and in answers to clients. */
export function withoutSecrets(text: string): string {
  return text.replace(/:\/\/[^\s/"]*@/g, '://').replace(/(:\/\/[^\s?"]{0,2048})\?[^\s"]*?(?=:?(?:[\s"]|$))/g, '$1');
}

/**
 * Every error that ninua raises on purpose.
 *
 * @example
 * try {
 *   await renderModel('upload.glb');
 * } catch (error) {
 *   if (error instanceof NinuaError && error.code === 'INVALID_FILE') console.log(error.message);
 * }
 */
export class NinuaError extends Error {
  override readonly name = 'NinuaError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(withoutSecrets(message), options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Puts a file name or other place before a `NinuaError`'s message. Other errors pass unchanged. */
export function located(error: unknown, place: string): unknown {
  return error instanceof NinuaError
    ? new NinuaError(error.code, `${place}: ${error.message}`, { cause: error })
    : error;
}
