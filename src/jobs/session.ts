/** What the jobs of a batch share on one thread: an environment, which takes longer to prepare than a small model. */
import type { Source } from '../formats/files/source.js';
import { readEnvironment } from '../formats/load-pictures.js';
import type { FileIdentity } from '../runtime/file-system.js';
import type { Environment } from '../scene/nodes/environment.js';
import { Scene } from '../scene/nodes/scene.js';

export interface Session {
  readonly library: Scene;
  readonly environment: Environment | null;
  readonly filesRead: ReadonlySet<FileIdentity>;
}

/** Tells a batch's jobs from others. */
export type SessionKey = string | symbol;

const sessions = new Map<SessionKey, Session>();

/** The session under `key`, which is loaded if it is not open, and stays open until it is closed. */
export async function openSession(key: SessionKey, env: Source | undefined, signal?: AbortSignal): Promise<Session> {
  const open = sessions.get(key);
  if (open) return open;
  const [library, filesRead] = [new Scene(), new Set<FileIdentity>()];
  try {
    const environment = env === undefined ? null : await readEnvironment(library, env, { signal, filesRead });
    const session = { library, environment, filesRead };
    sessions.set(key, session);
    return session;
  } catch (error) {
    library.destroy();
    throw error;
  }
}

export function closeSession(key: SessionKey): void {
  sessions.get(key)?.library.destroy();
  sessions.delete(key);
}
