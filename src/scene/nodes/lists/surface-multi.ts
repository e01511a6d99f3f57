import { declareAttributes } from '../../graph/schema.js';
import { Surface } from '../surface.js';
import { itemsOf, Multi } from './multi.js';

/** The ranges of a mesh that are drawn. */
export class SurfaceMulti extends Multi<Surface> {}

declareAttributes(SurfaceMulti, 'SurfaceMulti', { items: itemsOf('a Surface', Surface) });
