import { PASS_NAMES } from '../frame/data-passes.js';
import { Framebuffer } from '../image/framebuffer.js';
import { type Color, toBytes } from '../math/color.js';
import type { Camera } from '../scene/nodes/camera.js';
import type { Draw, Drawn } from './drawing.js';
import { cellSize } from './views.js';

type Values = Uint8ClampedArray | Float32Array | Uint32Array;

/** Renders each camera into its own cell of `frame`, and joins the data passes and linear light in the same way. A short last row is centred. */
export async function renderSheet(
  draw: Draw,
  cameras: readonly Camera[],
  frame: Framebuffer,
  background: Color = [0, 0, 0, 0],
): Promise<Drawn> {
  if (cameras.length === 1) return draw(cameras[0], frame);
  const { width, height, columns } = cellSize(frame, cameras.length);
  const cell = new Framebuffer(width, height);
  frame.reset(toBytes(background));
  const sheet: Drawn = { visible: false };
  for (const [index, camera] of cameras.entries()) {
    const paste = (from: Values, to: Values): void => {
      const perPixel = from.length / (width * height);
      const row = Math.floor(index / columns);
      const indent = Math.floor((Math.max((row + 1) * columns - cameras.length, 0) * width) / 2);
      const corner = row * height * frame.width + indent + (index % columns) * width;
      for (let y = 0; y < height; y++)
        to.set(from.subarray(y * width * perPixel, (y + 1) * width * perPixel), (corner + y * frame.width) * perPixel);
    };
    const result = await draw(camera, cell);
    paste(cell.pixels, frame.pixels);
    sheet.visible ||= result.visible;
    if (result.ids) sheet.ids = new Map([...(sheet.ids ?? []), ...result.ids]);
    for (const name of [...PASS_NAMES, 'radiance'] as const) {
      const values = result[name];
      if (!values) continue;
      const length = (values.length / (width * height)) * frame.width * frame.height;
      const joined =
        sheet[name] ?? (values instanceof Uint32Array ? new Uint32Array(length) : new Float32Array(length));
      paste(values, joined);
      Object.assign(sheet, { [name]: joined });
    }
  }
  return sheet;
}
