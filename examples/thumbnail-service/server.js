// A thumbnail service. Start it with `node examples/thumbnail-service/server.js [PORT]`, then:
//   curl --data-binary @model.glb 'http://127.0.0.1:8080/thumbnail?size=256' -o thumbnail.png
import { createServer } from 'node:http';
import { NinuaError, renderModel } from 'ninua';

/** Uploads are held in memory, and clients choose the size. What a file may ask for is bounded by default. */
const [LARGEST_UPLOAD, LARGEST_SIZE] = [50_000_000, 2048];
const TIMEOUT_SECONDS = 30;
/** Each holds its upload in memory while it waits its turn. */
const MOST_REQUESTS = 32;
/** Any other `NinuaError` is the upload's fault. */
const STATUSES = { INVALID_ARGUMENT: 400, LIMIT_EXCEEDED: 413, OUT_OF_MEMORY: 503, TIMEOUT: 503, WORKER_FAILED: 503 };

let requests = 0;

async function thumbnail(request, signal) {
  const [path, query] = request.url.split('?');
  if (path !== '/thumbnail') return [404, 'POST a model to /thumbnail'];
  if (request.method !== 'POST') return [405, 'POST a model to /thumbnail'];
  if (requests > MOST_REQUESTS) return [503, 'too many requests at once; try again'];
  // Node reads no further than the stated length, so checking that is enough.
  const length = request.headers['content-length'];
  if (length === undefined) return [411, 'the upload needs a Content-Length'];
  if (Number(length) > LARGEST_UPLOAD) return [413, `the upload is over ${LARGEST_UPLOAD} bytes`];

  const size = Number(new URLSearchParams(query).get('size') ?? 256);
  if (!(size <= LARGEST_SIZE)) return [400, `the size must be a number up to ${LARGEST_SIZE}`];

  // As bytes, a model can reach no file and no address. Of the options, the client chooses only the size.
  const upload = Buffer.concat(await request.toArray());
  try {
    const { bytes } = await renderModel(upload, { width: size, timeout: TIMEOUT_SECONDS }, { signal });
    return [200, bytes];
  } catch (error) {
    if (!(error instanceof NinuaError)) throw error;
    return [STATUSES[error.code] ?? 422, `${error.code}: ${error.message}`];
  }
}

const server = createServer(async (request, response) => {
  // A client that hangs up ends its job.
  const hangUp = new AbortController();
  response.on('close', () => hangUp.abort());
  requests++;
  const [status, body] = await thumbnail(request, hangUp.signal).catch((error) => {
    if (!request.socket.destroyed) console.error(error);
    return [500, 'internal error'];
  });
  requests--;
  // Messages quote names from the upload, so no browser may take one for a page.
  const type = status === 200 ? 'image/png' : 'text/plain; charset=utf-8';
  response.writeHead(status, { 'content-type': type, 'x-content-type-options': 'nosniff' }).end(body);
});

server.listen(Number(process.argv[2] ?? 8080), '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${server.address().port}/thumbnail`);
});
