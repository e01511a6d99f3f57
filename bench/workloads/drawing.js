import { writeFileSync } from 'node:fs';
import { Framebuffer } from 'ninua';
import { median, ms, printTable, ratio, timeEach } from '../support/measure.js';
import { output } from '../support/places.js';

const [WIDTH, HEIGHT, ROUNDS] = [1920, 1080, 15];
const INKS = ['#c0392b', '#2980b9', '#27ae60', '#f1c40f', '#8e44ad'];

/** Stars with their corners alternately on two circles, spread evenly over the picture. */
function stars(count, corners, radius) {
  return Array.from({ length: count }, (_, star) => {
    const [x, y] = [((star * 0.7549 + 0.5) % 1) * WIDTH, ((star * 0.5698 + 0.5) % 1) * HEIGHT];
    return Array.from({ length: corners }, (_, corner) => {
      const [angle, reach] = [star + (2 * Math.PI * corner) / corners, radius * (corner % 2 ? 0.6 : 1)];
      return [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
    });
  });
}

const CASES = [
  { name: '50 large stars', polygons: stars(50, 10, 600) },
  { name: '50 large stars, translucent', polygons: stars(50, 10, 600), alpha: '80' },
  { name: '5 stars of 2,000 corners', polygons: stars(5, 2000, 600) },
  { name: '20,000 small triangles', polygons: stars(20_000, 3, 10) },
  { name: '20,000 small stars', polygons: stars(20_000, 10, 10) },
];

function trace(pen, polygon) {
  pen.moveTo(polygon[0][0], polygon[0][1]);
  for (let corner = 1; corner < polygon.length; corner++) pen.lineTo(polygon[corner][0], polygon[corner][1]);
  pen.fill();
}

export default async function drawing({ peers }) {
  const frame = new Framebuffer(WIDTH, HEIGHT);
  const canvas = peers && (await import('@napi-rs/canvas')).createCanvas(WIDTH, HEIGHT);
  const time = async (work, rounds = ROUNDS) => median(await timeEach(rounds, work));
  const rows = [];
  for (const [number, { name, polygons, alpha = '' }] of CASES.entries()) {
    const inks = INKS.map((ink) => ink + alpha);
    frame.reset();
    const ours = await time(() => {
      polygons.forEach((polygon, index) => {
        frame.color = inks[index % inks.length];
        trace(frame.clearPath(), polygon);
      });
    });
    writeFileSync(output('drawing', `${number}-ninua.png`), await frame.encode());
    rows.push({ Polygons: name, ninua: ms(ours) });
    if (!canvas) continue;
    const context = canvas.getContext('2d');
    context.clearRect(0, 0, WIDTH, HEIGHT);
    const theirs = await time(() => {
      polygons.forEach((polygon, index) => {
        context.fillStyle = inks[index % inks.length];
        context.beginPath();
        trace(context, polygon);
      });
      // The canvas only records calls until a pixel is read.
      context.getImageData(0, 0, 1, 1);
    }, 5);
    writeFileSync(output('drawing', `${number}-canvas.png`), canvas.toBuffer('image/png'));
    Object.assign(rows.at(-1), { '@napi-rs/canvas': ms(theirs), Lead: ratio(theirs, ours) });
  }
  printTable('fill at 1920x1080; the canvas also anti-aliases (pictures in out/drawing)', rows);

  const words = new Uint32Array(WIDTH * HEIGHT);
  const [reset, bare] = [await time(() => frame.reset('teal'), 201), await time(() => words.fill(0xff808000), 201)];
  console.log(`\nreset: ${ms(reset)}, ${ratio(reset, bare)} the time of a bare typed-array fill`);
}
