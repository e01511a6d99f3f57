// Rain on a pond: instances, tweens and picking. Run `npx vite examples/rain` and open the address that it prints.
import {
  Camera,
  createBox,
  createCylinder,
  createSphere,
  createTorus,
  Environment,
  Group,
  Material,
  PointLight,
  Scene,
  tween,
  View,
} from 'ninua';

const [DROPS, LANTERNS, POND_RADIUS, CLOUD_HEIGHT] = [700, 6, 4, 6];
const COLORS = ['#ffb454', '#ff6b6b', '#5ee6c8'];

const around = (turns, radius, y) => [
  radius * Math.sin(2 * Math.PI * turns),
  y,
  radius * Math.cos(2 * Math.PI * turns),
];
const onPond = (y) => around(Math.random(), 0.9 * POND_RADIUS * Math.sqrt(Math.random()), y);

const scene = new Scene();
// Two rows of linear light: a dusky sky over dark ground.
scene.environment = new Environment(scene, { width: 1, height: 2, pixels: [0.3, 0.42, 0.65, 0.03, 0.04, 0.06] });
// However the window is shaped or turned, all of this view stays in it.
const camera = new Camera(scene, { fov: 36, aspect: 1.2, fit: 'contain', position: [4, 5, 10.5] });

function painted(mesh, look) {
  mesh.material = new Material(mesh, look);
  return mesh;
}

const pond = createCylinder(scene, { name: 'pond', radius: POND_RADIUS, height: 0.2, position: [0, -0.1, 0] });
painted(pond, { baseColor: '#17405c', roughness: 0.3 });
painted(createTorus(scene, { radius: POND_RADIUS, tubeRadius: 0.18 }), { baseColor: '#7b8089', roughness: 0.8 });

// Every drop is an instance: they share one mesh and one material, and each has only a place of its own.
const library = new Scene();
const drop = painted(createBox(library, { size: [0.012, 0.22, 0.012] }), { baseColor: '#7f9dbf', unlit: true });
const rain = new Group(scene);
for (let count = 0; count < DROPS; count++) {
  const instance = drop.copyInstance(rain);
  const duration = 0.9 + 0.5 * Math.random();
  instance.position = onPond(CLOUD_HEIGHT);
  tween(instance, {
    to: { 'position.y': 0 },
    duration,
    delay: duration * Math.random(),
    ease: 'linear',
    repeat: Infinity,
  });
}

// A ripple is a full copy, because each fades by itself.
const ring = painted(createTorus(library, { radius: 1, tubeRadius: 0.03, segments: 32 }), {
  baseColor: '#9cc4e8',
  unlit: true,
});
async function ripple(position, size) {
  const copy = Object.assign(ring.copy(scene), { position });
  tween(copy.material, { to: { 'baseColor.a': 0 }, ease: 'quad-out' });
  await tween(copy, { from: { scale: 0.02 }, to: { scale: [size, 0.1, size] }, ease: 'cubic-out' }).finished;
  copy.destroy();
}

/** What a click on each lantern does. */
const switches = new Map();
for (let index = 0; index < LANTERNS; index++) {
  const color = COLORS[index % COLORS.length];
  const lantern = createSphere(scene, { name: 'lantern', radius: 0.42, position: around(index / LANTERNS, 2.3, 0.5) });
  painted(lantern, { baseColor: '#c9ced6', roughness: 0.4 });
  const light = new PointLight(lantern, { color, intensity: 0, range: 4 });
  tween(lantern, {
    by: { 'position.y': 0.12 },
    duration: 1.2 + index / 7,
    ease: 'sine-in-out',
    repeat: Infinity,
    mirror: true,
  });
  let isLit = false;
  // A quick second click needs no care: the newer tweens take over from the older.
  switches.set(lantern, () => {
    isLit = !isLit;
    tween(lantern, { from: { scale: 1.5 }, to: { scale: 1 }, ease: 'elastic-out' });
    tween(lantern.material, {
      to: { emissive: isLit ? color : 'black', baseColor: isLit ? color : '#c9ced6' },
      duration: 0.4,
    });
    tween(light, { to: { intensity: isLit ? 9 : 0 }, duration: 0.4 });
  });
  if (index < COLORS.length) switches.get(lantern)();
}

const view = new View(document.querySelector('canvas'), scene, camera, {
  background: '#101722',
  statistics: true,
  // Clicks go through the rain and the ripples.
  pickable: [pond, ...switches.keys()],
});
Object.assign(view.controls, { target: [0, 0.7, 0], minDistance: 4, maxDistance: 30 });
view.on('frame', ({ delta }) => {
  if (Math.random() < 12 * delta) ripple(onPond(0), 0.35);
});
view.on('click', ({ mesh, hit }) => {
  if (mesh === pond) ripple(hit.point, 1.2);
  else switches.get(mesh)?.();
});
view.on('pointermove', ({ mesh }) => {
  view.canvas.style.cursor = switches.has(mesh) ? 'pointer' : '';
});
