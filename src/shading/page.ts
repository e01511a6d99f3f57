/**
 * Lays a picture over its background, the page, in the way that a browser lays a PNG over one: in sRGB. So a picture
 * with a transparent background looks the same on a page as one that was drawn with that page's colour.
 *
 * What lets the page through is described by how it looks on black and on white, as in triangulation matting (Smith and
 * Blinn, "Blue Screen Matting", 1996). On any other colour, each channel lies between those two.
 */
import { type F32x4, type I32x4, Vec3, type Vec4 } from '../kernel/index.js';
import type { Color } from '../math/color.js';
import { encodeSrgb, packBytes } from './srgb.js';

/** One alpha cannot tint a page that is not known yet. A tint is then added as colour, as if the page were mid grey. */
const MID_GREY = { encoded: 0.5, linear: 0.214 };

/** Display light as sRGB values from 0 to 1. */
export function encoded(light: Vec3): Vec3 {
  return light.saturate().map(encodeSrgb);
}

/** The linear colour that a tint is taken to fall on, where only one alpha can be kept. */
export function tintedPageOf(background: Color): number[] {
  const alpha = Math.min(background[3] ?? 1, 1);
  return background.slice(0, 3).map((channel) => channel * alpha + MID_GREY.linear * (1 - alpha));
}

/** Packed pixels with straight alpha. All colours are sRGB from 0 to 1, and `page` has straight alpha too. */
export function overPage(onBlack: Vec3, onWhite: Vec3, page: Vec4): I32x4 {
  const through = onWhite.sub(onBlack).max(0);
  // Colour can be added to make up for too little of the page, but not taken away, so this leans to the least channel.
  const clear = through.dot(new Vec3(1 / 6)).add(through.smallest().mul(0.5));
  const tint = through.sub(clear).mul(MID_GREY.encoded);
  const alpha = clear.mul(page.w.oneMinus()).oneMinus();
  const color = onBlack.add(tint.mix(through.mul(page.xyz), page.w)).div(alpha.max(1e-6));
  return packBytes([...color.saturate().parts, alpha.saturate()]);
}

/** `overPage` for a colour that covers some of the page, and tints none of it. */
export function coverPage(color: Vec3, coverage: F32x4, page: Vec4): I32x4 {
  const onBlack = color.mul(coverage);
  return overPage(onBlack, onBlack.add(coverage.oneMinus()), page);
}
