// node parse-once.js ninua|three FILE: parses bytes that are already in memory, in a process that has done nothing else.
import { readFileSync } from 'node:fs';
import { extname } from 'node:path';

const [reader, path] = process.argv.slice(2);

/** What a program must still do before it can light the mesh. */
let addNormals = () => {};

async function ninua() {
  const { loadModel, Mesh, Scene } = await import('ninua');
  return async (bytes) => {
    const model = await loadModel(new Scene(), bytes);
    const meshes = model.findAll((node) => node instanceof Mesh);
    addNormals = () => meshes.map((mesh) => mesh.drawnGeometry());
    return meshes.reduce((sum, mesh) => sum + (mesh.indices?.length ?? mesh.positions.length / 3) / 3, 0);
  };
}

async function three() {
  const name = `${extname(path).slice(1).toUpperCase().replace('USDC', 'USD')}Loader`;
  const loader = new (await import(`three/addons/loaders/${name}.js`))[name]();
  return (bytes) => {
    const parsed = loader.parse(name === 'OBJLoader' ? new TextDecoder().decode(bytes) : bytes.buffer);
    const geometry = parsed.isBufferGeometry ? parsed : parsed.getObjectByProperty('isMesh', true).geometry;
    addNormals = () => geometry.attributes.normal?.array.some(Boolean) || geometry.computeVertexNormals();
    return (geometry.index ?? geometry.attributes.position).count / 3;
  };
}

const parse = await { ninua, three }[reader]();
const bytes = readFileSync(path);
const start = performance.now();
const triangles = await parse(bytes);
const soFar = () => ({ milliseconds: performance.now() - start, megabytes: process.resourceUsage().maxRSS / 1024 });
const parsed = soFar();
addNormals();
console.log(JSON.stringify({ triangles, parsed, lit: soFar() }));
