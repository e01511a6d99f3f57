import { gather } from '../../math/gather.js';
import type { Coordinates } from '../../math/weld.js';
import { type Channel, linearColors } from '../mesh/raw-mesh.js';
import { type Property, Type } from './header.js';
import type { Scalars, Table } from './table.js';

const NAMES = [
  ...['red green blue alpha', 'red green blue', 'r g b a', 'r g b'],
  ...['diffuse_red diffuse_green diffuse_blue', 'ambient_red ambient_green ambient_blue', 'f_dc_0 f_dc_1 f_dc_2'],
];
/** Gaussian splats store colour as the weight of the constant spherical harmonic, which has this value. */
const HARMONIC = 0.28209479177387814;

export interface Colors extends Channel {
  readonly isUniform: boolean;
  readonly isTransparent: boolean;
}

/** The Point Cloud Library packs a colour into one word, as 0xAARRGGBB, and may call that word a float. */
function unpacked(words: Coordinates, { name, type }: Property): Scalars {
  const bits = type === Type.float32 ? new Uint32Array(Float32Array.from(words).buffer) : words;
  const shifts = name === 'rgba' ? [16, 8, 0, 24] : [16, 8, 0];
  const size = shifts.length;
  const values = new Float32Array(words.length * size);
  for (let at = 0; at < values.length; at++) values[at] = (bits[Math.floor(at / size)] >>> shifts[at % size]) & 255;
  return { values, size, first: { name, type: Type.uint8, countType: -1 } };
}

/** Asks for a table's colours, or else its rows' materials. Returns what finishes them once the body is read. */
export function askForColors(table: Table | undefined): (palette?: Colors) => Colors | undefined {
  const plain = table?.scalars(NAMES);
  const packed = plain ? undefined : table?.words(['rgba', 'rgb']);
  const numbers = plain || packed ? undefined : table?.scalars(['material_index']);
  return (palette) => {
    if (numbers && palette) {
      const values = gather(palette.values, palette.size, Uint32Array.from(numbers.values), Float32Array, 1);
      return { ...palette, values };
    }
    const found = packed ? unpacked(packed.values, packed.first) : plain;
    if (!found) return undefined;
    const { size, first } = found;
    const isSplat = first.name === 'f_dc_0';
    const values = isSplat ? found.values.map((weight) => 0.5 + weight * HARMONIC) : found.values;
    const isWide = first.type === Type.uint16 && values.some((value) => value > 255);
    const isFloat = first.type === Type.float32 || first.type === Type.float64;
    linearColors(values, size, isSplat ? 1 : isWide ? 65535 : isFloat ? undefined : 255);
    // An alpha of next to nothing throughout was never filled in.
    const showsSome = size === 4 && values.some((value, at) => at % 4 === 3 && value > 0.005);
    return {
      values,
      size,
      isUniform: values.every((value, at) => value === values[at % size]),
      isTransparent: showsSome && values.some((value, at) => at % 4 === 3 && value < 0.99),
    };
  };
}
