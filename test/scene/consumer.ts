// A strict project's use of the package. It is only type-checked.
import {
  Camera,
  createBox,
  createGroundShadow,
  DataArray,
  DirectionalLight,
  Framebuffer,
  loadModel,
  Material,
  MaterialMulti,
  Mesh,
  memoryUsage,
  PhongMaterial,
  type RenderOptions,
  render,
  renderModel,
  Scene,
  Shaders,
  Surface,
  SurfaceMulti,
  Texture,
} from 'ninua';

using scene = new Scene({ fog: { color: 'white', density: 0.1 } });
const rock = new Mesh(scene, { positions: new Float32Array(9), indices: [0, 1, 2] });
rock.material = new Material(rock, { baseColor: [0.8, 0.1, 0.1], name: 'x', doubleSided: true, emissive: 'red' });
rock.material.baseColor = 'tomato';
const twin: Mesh = rock.copyInstance(scene);
twin.position = [2, 0, 0];
twin.scale = 2;
const phong = new PhongMaterial(scene, { preset: 'gold', diffuseColor: 'red', shininess: 3 });
phong.diffuseMap = new Texture(phong, { image: new Framebuffer(2, 2), quality: 'nearest' });
const list = new MaterialMulti(rock, { items: [phong] });
for (const item of list) console.log(item.identifier);
rock.surface = new SurfaceMulti(rock);
new Surface(rock.surface, { length: 3 });
rock.positions = new DataArray(scene, [1, 2, 3]);
rock.positions?.write([1]);
new Shaders(rock, { variables: { a: 1 } });
new DirectionalLight(scene, { color: 'red' }).lookAt([0, 0, 0]);
const camera = new Camera(scene, { fov: 45, position: [1.2, 0.6, 3], meshes: [createBox(scene)] });
const frame = new Framebuffer(10, 10);
frame.color = 'red';
const { depth, ids, normal } = await render(scene, camera, frame, { passes: ['depth', 'id'], style: 'edges' });
console.log(depth[0], ids.get(1)?.mesh.name);
// @ts-expect-error It was not asked for.
console.log(normal[0]);
const chosen: RenderOptions = { passes: ['mask'] };
// @ts-expect-error This list could hold any passes.
console.log((await render(scene, camera, frame, chosen)).depth[0]);
const model = await loadModel(scene, 'a.glb');
await createGroundShadow(scene, model);
const door = model.find('door');
if (door instanceof Mesh) door.visible = false;
model.find('lid', Mesh)?.positions?.write([1]);
scene.copy().destroy();
console.log(memoryUsage().bytes);
const { bytes, outputs } = await renderModel('a.glb', { turntable: 3, size: 256, format: 'jpg', color: 0x2194ce });
const files: Uint8Array<ArrayBuffer>[] = [bytes, outputs[0].bytes, await frame.encode('jpg')];
console.log(files);
// @ts-expect-error It is an option of PhongMaterial.
new Material(rock, { shininess: 3 });
// @ts-expect-error A position has three numbers.
rock.position = [1, 2];
// @ts-expect-error Internals are stripped.
console.log(rock.stamp);
