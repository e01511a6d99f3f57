// A turning cube, as a wireframe and filled, drawn with the framebuffer's path calls alone.
import { mkdir, writeFile } from 'node:fs/promises';
import { Framebuffer } from 'ninua';

const [WIDTH, HEIGHT, FRAMES] = [960, 480, 48];
const EYE_DISTANCE = 7;
const LIGHT = [-0.36, 0.64, 0.68];

// Bit 0 of a corner's number is its x, bit 1 its y and bit 2 its z.
const CORNERS = Array.from({ length: 8 }, (_, corner) => [1, 2, 4].map((bit) => (corner & bit ? 1 : -1)));
const FACES = [
  { corners: [1, 3, 7, 5], color: [255, 107, 107] },
  { corners: [0, 4, 6, 2], color: [255, 159, 67] },
  { corners: [2, 6, 7, 3], color: [254, 215, 102] },
  { corners: [0, 1, 5, 4], color: [162, 134, 255] },
  { corners: [4, 5, 7, 6], color: [72, 219, 200] },
  { corners: [0, 2, 3, 1], color: [84, 160, 255] },
];

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const mix = (a, b, share) => a.map((value, index) => value + (b[index] - value) * share);

function turned([x, y, z], angle) {
  const spin = (a, b, by) => [a * Math.cos(by) - b * Math.sin(by), a * Math.sin(by) + b * Math.cos(by)];
  [z, x] = spin(z, x, angle);
  [y, z] = spin(y, z, 0.5 + 0.25 * Math.sin(angle - 0.6));
  return [x, y, z];
}

/** Adds a closed contour of points in space to the path, for a cube that stands at `centre` pixels from the left. */
function addContour(frame, points, centre) {
  for (const [index, [x, y, z]] of points.entries()) {
    const zoom = (1.55 * HEIGHT) / (EYE_DISTANCE - z);
    frame[index === 0 ? 'moveTo' : 'lineTo'](centre + x * zoom, 0.53 * HEIGHT + y * zoom);
  }
  return frame.closePath();
}

function drawBackdrop(frame) {
  for (let y = 0; y < HEIGHT; y++) {
    frame.color = mix([34, 40, 72], [12, 14, 28], y / HEIGHT);
    frame.clearPath().moveTo(0, y).lineTo(WIDTH, y).stroke();
  }
}

function drawCubes(frame, angle) {
  const faces = FACES.map(({ corners, color }) => {
    const points = corners.map((corner) => turned(CORNERS[corner], angle));
    // On this cube, a face's middle is also its normal.
    const normal = mix(points[0], points[2], 0.5);
    const inset = points.map((point) => mix(point, normal, 0.3));
    return { points, inset, normal, color, inFront: normal[2] * EYE_DISTANCE > 1 };
  }).sort((a, b) => a.inFront - b.inFront);

  for (const { points, inset, normal, color, inFront } of faces) {
    frame.color = inFront ? '#bff3ff' : '#44588a';
    addContour(frame.clearPath(), points, 0.27 * WIDTH).stroke();
    if (!inFront) continue;

    const lit = mix([20, 22, 50], color, 0.6 + 0.4 * dot(normal, LIGHT));
    frame.color = lit;
    addContour(frame.clearPath(), points, 0.73 * WIDTH).fill();
    // With a second contour, the even-odd rule leaves a hole, so this lightens only the rim.
    frame.color = [255, 255, 255, 46];
    addContour(frame, inset, 0.73 * WIDTH).fill('evenodd');
  }
}

const frame = new Framebuffer(WIDTH, HEIGHT);
frame.flipped = true;
await mkdir('out/cube', { recursive: true });
for (let index = 0; index < FRAMES; index++) {
  drawBackdrop(frame);
  drawCubes(frame, 0.6 + (2 * Math.PI * index) / FRAMES);
  await writeFile(`out/cube/${String(index).padStart(2, '0')}.png`, await frame.encode('png'));
}
console.log(`out/cube: ${FRAMES} frames`);
