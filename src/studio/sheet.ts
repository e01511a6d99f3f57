/** Several pictures in one: the views of a sheet, or the frames of a sprite sheet. */
import type { Framebuffer } from '../image/framebuffer.js';
import { checkPictureSize, type Size } from '../image/size.js';
import type { Color } from '../math/color.js';
import type { Camera } from '../scene/nodes/camera.js';
import { cellSize } from './cameras/views.js';
import type { Draw } from './drawing.js';
import { blankPicture, type Picture, paste } from './picture.js';

/** Draws each camera's view into `cell`, and lays them out in a picture of `size`. A short last row is centred. */
export async function renderSheet(
  draw: Draw,
  cameras: readonly Camera[],
  cell: Framebuffer,
  size: Size,
  background?: Color,
): Promise<Picture> {
  if (cameras.length === 1) return draw(cameras[0], cell);
  const { width, height, columns } = cellSize(size, cameras.length);
  const sheet = blankPicture(size, background);
  for (const [index, camera] of cameras.entries()) {
    const row = Math.floor(index / columns);
    const indent = Math.floor((Math.max((row + 1) * columns - cameras.length, 0) * width) / 2);
    paste(await draw(camera, cell), sheet, indent + (index % columns) * width, row * height);
  }
  return sheet;
}

/** Frames of one size in rows from the top left, with as many columns as keep the grid nearly square. */
export class SpriteSheet {
  readonly picture: Picture;
  private readonly columns: number;
  private added = 0;

  constructor({ width, height }: Size, frames: number, background?: Color) {
    this.columns = Math.ceil(Math.sqrt(frames));
    const size = { width: width * this.columns, height: height * Math.ceil(frames / this.columns) };
    checkPictureSize(size.width, size.height);
    this.picture = blankPicture(size, background);
  }

  add(sprite: Picture): void {
    const [column, row] = [this.added % this.columns, Math.floor(this.added / this.columns)];
    paste(sprite, this.picture, column * sprite.frame.width, row * sprite.frame.height);
    this.added++;
  }
}
