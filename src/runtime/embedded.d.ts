/** Made by scripts/browser-build.mjs. */
declare module 'ninua:embedded' {
  type Lazy = Record<string, () => Promise<{ default: string }>>;
  export const workerSource: string;
  /** The text of each library that a worker may import. */
  export const librarySources: Lazy;
  /** Gzipped, then in base64. */
  export const wasmFiles: Lazy;
}
