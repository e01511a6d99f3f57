/** Reads the cameras of a `transforms.json`, in the forms of NeRF, Instant NGP and nerfstudio. */
import { finite, numbers, positive, positiveCount, reject } from '../../checks.js';
import { located, messageOf, NinuaError } from '../../errors.js';
import type { Access } from '../../formats/files/location.js';
import { readSource } from '../../formats/files/source.js';
import type { Size } from '../../image/size.js';
import { degreesOf, tan } from '../../math/elementary.js';
import { column, determinant, fromRows, type Matrix4, multiply } from '../../math/matrix.js';
import { pointingZ } from '../../math/rotation.js';
import type { CameraOptions } from '../../scene/nodes/camera.js';
import { TRANSFORMS_VERSION } from './transforms.js';

type Json = Record<string, unknown>;

const DISTORTION = ['k1', 'k2', 'k3', 'k4', 'p1', 'p2'];
const PINHOLE_MODELS = ['OPENCV', 'PINHOLE', 'SIMPLE_PINHOLE', 'SIMPLE_RADIAL', 'RADIAL', 'ORTHOPHOTO'];
const Z_UP_TO_Y_UP: Matrix4 = [1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1];

function cameraToWorld(rows: unknown, name: string): Matrix4 {
  if (!Array.isArray(rows) || rows.length < 3 || rows.length > 4) reject(name, '3 or 4 rows', rows);
  const [x, y, z, last = [0, 0, 0, 1]] = rows.map((row) => numbers<number[]>(4)(row, `each row of ${name}`));
  if (last.join() !== '0,0,0,1') reject(`the last row of ${name}`, '[0, 0, 0, 1]', last);
  const matrix = fromRows([x, y, z, last]);
  return determinant(matrix) > 0 ? matrix : reject(`the determinant of ${name}`, 'above 0', determinant(matrix));
}

function intrinsicsOf(lens: Json, size: Size): NonNullable<CameraOptions['intrinsics']> {
  const [width, height] = [positiveCount(lens.w ?? size.width, 'w'), positiveCount(lens.h ?? size.height, 'h')];
  const focal = (axis: 'x' | 'y', side: number): number | undefined => {
    const [length, angle] = [lens[`fl_${axis}`], lens[`camera_angle_${axis}`]];
    if (length !== undefined) return positive(length, `fl_${axis}`);
    if (angle === undefined) return undefined;
    const radians = positive(angle, `camera_angle_${axis}`);
    return radians < Math.PI
      ? side / 2 / tan(degreesOf(radians) / 2)
      : reject(`camera_angle_${axis}`, 'in radians', angle);
  };
  const [across, down] = [focal('x', width), focal('y', height)];
  const fx = across ?? down ?? reject('fl_x or camera_angle_x', 'given', undefined);
  const [cx, cy] = [finite(lens.cx ?? width / 2, 'cx'), finite(lens.cy ?? height / 2, 'cy')];
  return { fx, fy: down ?? fx, cx: cx - 0.5, cy: cy - 0.5, width, height };
}

function camerasOf(json: Json, size: Size, up: 'y' | 'z', warnings: string[]): CameraOptions[] {
  const { frames, ninua, ...shared } = json ?? {};
  if (!Array.isArray(frames) || frames.length === 0) reject('frames', 'a list of cameras', frames);
  const version = (ninua as Json | undefined)?.version ?? TRANSFORMS_VERSION;
  if (version !== TRANSFORMS_VERSION)
    reject('ninua.version', `${TRANSFORMS_VERSION}; a later ninua wrote this`, version);
  const lenses = frames.map((frame): Json => ({ ...shared, ...frame }));
  if (lenses.some((lens) => DISTORTION.some((name) => lens[name])))
    warnings.push("the poses' lens distortion is not drawn");
  return lenses.map((lens, index) => {
    try {
      const model = lens.is_fisheye ? 'OPENCV_FISHEYE' : String(lens.camera_model ?? 'OPENCV');
      if (!PINHOLE_MODELS.includes(model.toUpperCase())) reject('camera_model', 'a pinhole camera', model);
      const given = cameraToWorld(lens.transform_matrix, 'transform_matrix');
      const matrix = up === 'z' ? multiply(Z_UP_TO_Y_UP, given) : given;
      return {
        projection: model.toUpperCase() === 'ORTHOPHOTO' ? 'orthographic' : 'perspective',
        intrinsics: intrinsicsOf(lens, size),
        position: column(matrix, 3),
        quaternion: pointingZ(column(matrix, 2), column(matrix, 1)),
      };
    } catch (error) {
      throw located(error, `frame ${index}`);
    }
  });
}

/** `size` is that of cameras that state none. `up` is the axis that points up in the file's world. */
export async function readTransforms(
  poses: string | object,
  { size, up, access, warnings }: { size: Size; up: 'y' | 'z'; access: Access; warnings: string[] },
): Promise<CameraOptions[]> {
  if (typeof poses !== 'string') return camerasOf(poses as Json, size, up, warnings);
  const bytes = await readSource(poses, access).catch((error) => Promise.reject(located(error, poses)));
  try {
    return camerasOf(JSON.parse(new TextDecoder().decode(bytes)), size, up, warnings);
  } catch (cause) {
    throw new NinuaError('INVALID_FILE', `${poses}: ${messageOf(cause)}`, { cause });
  }
}
