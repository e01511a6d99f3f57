import { declareAttributes } from '../../graph/schema.js';
import { BaseMaterial } from '../materials/base-material.js';
import type { Material } from '../materials/material.js';
import type { PhongMaterial } from '../materials/phong-material.js';
import { itemsOf, Multi } from './multi.js';

/**
 * Gives each of a mesh's surfaces the material with its identifier, or else the default one.
 *
 * @example
 * mesh.material = new MaterialMulti(mesh);
 * new Material(mesh.material, { identifier: 'lid', baseColor: 'red' });
 */
export class MaterialMulti extends Multi<Material | PhongMaterial> {}

declareAttributes(MaterialMulti, 'MaterialMulti', { items: itemsOf('a material', BaseMaterial) });
