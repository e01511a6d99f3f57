import { declareAttributes } from '../../graph/schema.js';
import { Shaders } from '../shaders.js';
import { itemsOf, Multi } from './multi.js';

/** Gives each of a mesh's surfaces the shaders with its identifier, or else none. */
export class ShadersMulti extends Multi<Shaders> {}

declareAttributes(ShadersMulti, 'ShadersMulti', { items: itemsOf('a Shaders', Shaders) });
