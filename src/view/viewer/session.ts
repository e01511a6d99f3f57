/** What the server of `ninua view` tells its page. */
import type { ErrorCode } from '../../errors.js';
import type { ModelOptions } from '../../formats/model-options.js';
import type { limits } from '../../limits.js';

export interface ServedFile {
  /** As it was given on the command line. */
  readonly path: string;
  readonly name: string;
}

export interface Session {
  readonly model: ServedFile;
  readonly environment?: ServedFile | undefined;
  readonly options: ModelOptions;
  readonly limits: typeof limits;
  readonly shell: 'posix' | 'powershell';
}

/** One file that the model refers to. It is served under its place in the list, unless it has a problem. */
export interface SideFile {
  /** Left out of a last entry, whose problem kept the server from finding the rest. */
  readonly reference?: string;
  readonly problem?: { readonly code: ErrorCode; readonly message: string };
}
