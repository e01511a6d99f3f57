import { type Channel, linearColors } from '../mesh/raw-mesh.js';
import { Type } from './header.js';
import type { Table } from './table.js';

const NAMES = [
  ...['red green blue alpha', 'red green blue', 'r g b a', 'r g b'],
  ...['diffuse_red diffuse_green diffuse_blue', 'f_dc_0 f_dc_1 f_dc_2'],
];
/** Gaussian splats store colour as the weight of the constant spherical harmonic, which has this value. */
const HARMONIC = 0.28209479177387814;

export interface Colors extends Channel {
  readonly isUniform: boolean;
  readonly isTransparent: boolean;
}

/** Asks for a table's colours, and returns what finishes them once the body is read. */
export function askForColors(table: Table | undefined): () => Colors | undefined {
  const found = table?.scalars(NAMES);
  return () => {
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
