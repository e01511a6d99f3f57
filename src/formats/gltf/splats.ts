/** A primitive with `KHR_gaussian_splatting`. Its scales and opacities are stored as they are used, unlike a PLY file's. */
import type { Splats } from '../../scene/nodes/splats.js';
import { type LoadContext, quoted } from '../load-context.js';
import { colorOfCoefficient, SplatArrays } from '../splats/splat-arrays.js';
import type { Json } from './json.js';
import type { ArrayReader } from './primitive-data.js';

const REQUIRED = { ROTATION: 4, SCALE: 3, OPACITY: 1, SH_DEGREE_0_COEF_0: 3 };

/** Undefined, with a warning, for splats that can be shown only as the points that the extension falls back to. */
export async function readSplats(
  primitive: Json,
  extensionName: string,
  reader: ArrayReader,
  context: LoadContext,
): Promise<Splats | undefined> {
  const [extension, attributes] = [primitive.extension(extensionName), primitive.get('attributes')];
  const attribute = (name: string): Json => attributes.get(`${extensionName}:${name}`);
  const [kernel, absent] = [
    extension.get('kernel').text('ellipse'),
    Object.keys(REQUIRED).find((name) => !attribute(name).exists),
  ];
  if (absent || kernel !== 'ellipse') {
    const cause = absent ? `no ${extensionName}:${absent}` : `the unknown kernel ${quoted(kernel)}`;
    context.warn(`the splats of ${primitive.path} have ${cause}, and are drawn as points`);
    return undefined;
  }

  const places = await reader.values(attributes.get('POSITION'), ['VEC3']);
  const count = places.length / 3;
  const read = async (name: string, size: number): Promise<Float32Array> => {
    const values = await reader.values(attribute(name), [size === 1 ? 'SCALAR' : `VEC${size}`]);
    if (values.length === size * count) return values;
    throw attribute(name).error(`has ${values.length / size} elements, but POSITION has ${count}`);
  };
  const lists: Float32Array[] = [];
  for (const [name, size] of Object.entries(REQUIRED)) lists.push(await read(name, size));
  let degree = 0;
  while (degree < 3 && attribute(`SH_DEGREE_${degree + 1}_COEF_0`).exists) {
    degree++;
    for (let order = 0; order <= 2 * degree; order++) lists.push(await read(`SH_DEGREE_${degree}_COEF_${order}`, 3));
  }
  const [turns, extents, opacities, constant, ...rest] = lists;

  const arrays = await SplatArrays.create(context.staging, count, degree, context);
  const views = arrays.views();
  views.positions.set(places);
  views.rotations.set(turns);
  views.scales.set(extents);
  await arrays.fill(({ colors, harmonics }, splat) => {
    for (let channel = 0; channel < 3; channel++) {
      colors[4 * splat + channel] = colorOfCoefficient(constant[3 * splat + channel]);
      for (let order = 0; order < rest.length; order++)
        harmonics[3 * (splat * rest.length + order) + channel] = rest[order][3 * splat + channel];
    }
    colors[4 * splat + 3] = opacities[splat];
  });
  const space = extension.get('colorSpace').text('srgb_rec709_display');
  if (!/^(?:srgb|lin)_rec709_display$/.test(space))
    context.warn(`the colour space ${quoted(space)} of ${primitive.path} is not known`);
  arrays.splats.colorSpace = space.startsWith('lin') ? 'linear' : 'srgb';
  return arrays.splats;
}
