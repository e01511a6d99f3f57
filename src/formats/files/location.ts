import type { FileIdentity } from '../../runtime/file-system.js';
import type { Resolver, SideFiles } from './side-files.js';

/** What a load may read, and how. */
export interface Access {
  readonly root?: string | undefined;
  /** No side file comes from outside this folder, whatever else allows it. Its links must be resolved. */
  readonly boundary?: string | undefined;
  readonly resolve?: Resolver | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Takes the place of every other way to side files. */
  readonly sideFiles?: SideFiles | undefined;
  /** Gathers the local files that are read, or looked for in vain. */
  readonly filesRead: Set<FileIdentity>;
}

/** Where a source's bytes are. */
export interface Location {
  /** For messages. */
  readonly name: string;
  /** True if `name` only describes it. */
  readonly unnamed?: boolean;
  read(access: Access): Promise<Uint8Array>;
  /** Left out if it has no folder. */
  sideFiles?(access: Access): Promise<SideFiles>;
}
