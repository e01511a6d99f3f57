import { defaultMaterial } from '../formats/materials.js';
import type { Color } from '../math/color.js';
import { MaterialMulti } from '../scene/nodes/lists/material-multi.js';
import { Mesh } from '../scene/nodes/mesh.js';
import type { Object3D } from '../scene/nodes/object-3d.js';

/** Gives every mesh of a model the default material in one colour, in place of its own materials and vertex colours. */
export function paint(model: Object3D, baseColor: Color): void {
  const [oneSided, twoSided] = [true, false].map((culled) =>
    defaultMaterial(model, { identifier: '', colored: false, culled }, { baseColor }),
  );
  for (const mesh of model.findAll((node) => node instanceof Mesh) as Mesh[]) {
    const { material } = mesh;
    const own = material instanceof MaterialMulti ? material.items : [material];
    mesh.material = own.some((each) => each?.doubleSided) ? twoSided : oneSided;
    // Points without normals are unlit, so their colours are all the shading that they have.
    if (mesh.mode !== 'points' || mesh.normals) mesh.colors = null;
  }
}
