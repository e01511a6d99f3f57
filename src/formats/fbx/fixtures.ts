/** A file's cameras, which look along +X, and its lights, which shine along -Y. */
import { atan2, tan } from '../../math/elementary.js';
import { Camera } from '../../scene/nodes/camera.js';
import type { Group } from '../../scene/nodes/group.js';
import { within } from '../materials.js';
import type { UnitlessLight } from '../unitless-lights.js';
import { AT_REST, type FbxObject, type Moment } from './document.js';
import { ONE } from './transforms.js';

enum GateFit {
  none,
  vertical,
  horizontal,
  fill,
  overscan,
}

enum ApertureMode {
  both,
  horizontal,
  vertical,
  focalLength,
}

const MILLIMETRES_PER_INCH = 25.4;
/** The width that an orthographic camera sees at a zoom of 1, in Autodesk's programs. Blender writes the width itself. */
const ORTHOGRAPHIC_WIDTH = 30;

export const LENS_PROPERTIES = ['FocalLength', 'FieldOfView', 'FieldOfViewY'];

/** The picture's width over its height, and whether the film is fitted to it by its width. */
function framingOf(lens: FbxObject): { aspect: number; fitsWidth: boolean } {
  const film = lens.number('FilmWidth', 0.816) / lens.number('FilmHeight', 0.612);
  const aspect =
    lens.number('AspectWidth', lens.number('AspectW', 0)) / lens.number('AspectHeight', lens.number('AspectH', 0)) ||
    film;
  const fit = lens.number('GateFit', GateFit.none);
  return { aspect, fitsWidth: fit === GateFit.horizontal || fit === (aspect > film ? GateFit.fill : GateFit.overscan) };
}

/** In degrees, from bottom to top. */
export function fieldOfView(lens: FbxObject, moment: Moment): number {
  const { aspect, fitsWidth } = framingOf(lens);
  const [focalLength, angle, upright] = LENS_PROPERTIES.map((name) => moment(lens, name, [35])[0]);
  const mode = lens.number('ApertureMode', ApertureMode.vertical);
  const inches = fitsWidth ? lens.number('FilmWidth', 0.816) / aspect : lens.number('FilmHeight', 0.612);
  let degrees = mode === ApertureMode.both ? upright : angle;
  if (mode === ApertureMode.horizontal) degrees = 2 * atan2(tan(angle / 2), aspect);
  if (mode === ApertureMode.focalLength) degrees = 2 * atan2((inches * MILLIMETRES_PER_INCH) / 2, focalLength);
  return within(degrees, 0.001, 179);
}

export function createCamera(
  parent: Group,
  name: string,
  lens: FbxObject,
  metres: number,
  isFromBlender: boolean,
): Camera {
  const near = within(lens.number('NearPlane', 0) * metres, 1e-9, 1e30);
  const far = lens.number('FarPlane', Infinity) * metres;
  const { aspect, fitsWidth } = framingOf(lens);
  const shared = {
    name,
    rotation: [0, -90, 0],
    near,
    far: far > near ? far : Infinity,
    aspect: within(aspect, 1e-3, 1e3),
    fit: 'contain',
  } as const;
  if (lens.number('CameraProjectionType', 0) !== 1)
    return new Camera(parent, { ...shared, fov: fieldOfView(lens, AT_REST) });
  const extent = lens.number('OrthoZoom', 1) * (isFromBlender ? 1 : ORTHOGRAPHIC_WIDTH * metres);
  return new Camera(parent, {
    ...shared,
    projection: 'orthographic',
    height: within(fitsWidth ? extent / aspect : extent, 1e-9, 1e30),
  });
}

/** Area and volume lights shine as points. Undefined for a light that is switched off. */
export function lightOf(parent: Group, name: string, light: FbxObject): UnitlessLight | undefined {
  if (light.number('CastLightOnObject', 1) === 0) return undefined;
  const strength = light.number('Intensity', 100) / 100;
  const outerAngle = within(light.number('OuterAngle', light.number('Cone angle', 45)) / 2, 0, 90);
  return {
    parent,
    kind: (['point', 'directional', 'spot'] as const)[light.number('LightType', 0)] ?? 'point',
    position: parent.worldPosition(),
    color: light.numbers('Color', ONE).map((part) => part * strength),
    options: { name, rotation: [-90, 0, 0] },
    cone: { innerAngle: within(light.number('InnerAngle', light.number('HotSpot', 0)) / 2, 0, outerAngle), outerAngle },
  };
}
