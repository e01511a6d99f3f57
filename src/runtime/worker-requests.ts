/** How a browser's worker gets a library from the page. */

export interface Request {
  readonly kind: 'wasm' | 'script';
  readonly specifier: string;
  /** Takes the answer: a compiled module or a script's text as `value`, or else an `error`. */
  readonly port: MessagePort;
}

export function moduleUrl(source: string): string {
  return URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
}

export function askPage<T>(kind: Request['kind'], specifier: string): Promise<T> {
  const { port1, port2: port } = new MessageChannel();
  postMessage({ kind, specifier, port } satisfies Request, { transfer: [port] });
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      if ('error' in data) reject(data.error);
      else resolve(data.value);
    };
  });
}
