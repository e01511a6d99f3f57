/** The `transforms.json` of NeRF, Instant NGP and nerfstudio, as a job writes it. */
import type { Placement } from '../../formats/model.js';
import type { Viewpoint } from '../../frame/projection.js';
import { scale } from '../../math/vector.js';

/** Of the `ninua` entry. */
export const TRANSFORMS_VERSION = 1;

/** In pixels, with the middle of the first at 0.5, 0.5. */
export interface TransformsLens {
  fl_x: number;
  fl_y: number;
  cx: number;
  cy: number;
  w: number;
  h: number;
}

export interface TransformsFrame extends Partial<TransformsLens> {
  /** Relative to the folder of the job's output. */
  file_path: string;
  /** The rows of the camera-to-world matrix. The camera looks along its own -Z, with +Y up. */
  transform_matrix: number[][];
  depth_file_path?: string;
  mask_path?: string;
}

/** A job's cameras, as nerfstudio reads them. A part of the lens that differs between frames stands in each frame. */
export interface Transforms extends Partial<TransformsLens> {
  /** For `ORTHOPHOTO`, the focal lengths are pixels to a metre. */
  camera_model: 'OPENCV' | 'ORTHOPHOTO';
  /** The horizontal field of view in radians, for the original NeRF. */
  camera_angle_x?: number;
  /** Metres to a step of the 16-bit depth pictures. */
  integer_depth_scale?: number;
  /** How the file's coordinates became the world's: turned so that `up` is +Y, then scaled, then moved. */
  ninua: { version: number } & Placement;
  frames: TransformsFrame[];
}

export function transformsFrame(view: Viewpoint, paths: Omit<TransformsFrame, 'transform_matrix'>): TransformsFrame {
  const { right, up, forward, eye, focal, principalPoint, width: w, height: h } = view;
  const rows = [0, 1, 2].map((axis) => [right, up, scale(forward, -1), eye].map((column) => column[axis] + 0));
  const lens = { fl_x: focal[0], fl_y: focal[1], cx: principalPoint[0], cy: principalPoint[1], w, h };
  return { ...paths, ...lens, transform_matrix: [...rows, [0, 0, 0, 1]] };
}

/** Moves what all frames agree on to the top. Readers let a value there win over those in the frames. */
export function withSharedLens(transforms: Transforms): Transforms {
  const { frames, ...header } = transforms;
  const names = ['fl_x', 'fl_y', 'cx', 'cy', 'w', 'h'] as const;
  const shared = names.filter((name) => frames.every((frame) => frame[name] === frames[0][name]));
  const lens = Object.fromEntries(shared.map((name) => [name, frames[0][name]]));
  const own = frames.map((frame) => Object.fromEntries(Object.entries(frame).filter(([name]) => !(name in lens))));
  return { ...header, ...lens, frames: own as unknown as TransformsFrame[] };
}
