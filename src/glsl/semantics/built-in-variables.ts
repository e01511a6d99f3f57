/** The names that a shader can use without declaring them. One that it declares for itself hides the built-in one. */
import type { StageName } from '../syntax/tokens.js';
import type { Storage, Variable } from './tree.js';
import { arrayType, FLOAT, NAMED_TYPES, type Type } from './types.js';

function declared(storage: Storage, types: Record<string, string>): Variable[] {
  return Object.entries(types).map(([name, type]) => ({ name, storage, type: NAMED_TYPES.get(type) as Type }));
}

/** As in three.js's `ShaderMaterial`. These differ from one instance of a mesh to the next. */
export const INSTANCE_UNIFORMS = declared('uniform', {
  modelMatrix: 'mat4',
  modelViewMatrix: 'mat4',
  normalMatrix: 'mat3',
});

const CAMERA_UNIFORMS = declared('uniform', {
  projectionMatrix: 'mat4',
  viewMatrix: 'mat4',
  cameraPosition: 'vec3',
  isOrthographic: 'bool',
});

export const LIGHTS_WITH_VISIBILITY = 8;

const STAGE_VARIABLES: Record<StageName, Variable[]> = {
  vertex: [
    ...declared('input', { position: 'vec3', normal: 'vec3', tangent: 'vec4', uv: 'vec2', uv1: 'vec2', color: 'vec3' }),
    ...declared('input', { gl_VertexID: 'int', instanceColor: 'vec3' }),
    ...declared('output', { gl_Position: 'vec4', gl_PointSize: 'float', materialNormal: 'vec3' }),
  ],
  fragment: [
    ...declared('input', { gl_FragCoord: 'vec4', gl_FrontFacing: 'bool', gl_PointCoord: 'vec2' }),
    ...declared('input', { materialColor: 'vec4', surfacePosition: 'vec3', surfaceNormal: 'vec3', surfaceUv: 'vec2' }),
    { name: 'lightVisibility', storage: 'input', type: arrayType(FLOAT, LIGHTS_WITH_VISIBILITY) },
    ...declared('output', { gl_FragColor: 'vec4' }),
    { name: 'gl_FragData', storage: 'output', type: arrayType(NAMED_TYPES.get('vec4') as Type, 1) },
  ],
};

/** Fresh for each shader, as the checker marks variables. */
export function builtInVariables(stage: StageName): Variable[] {
  return [...INSTANCE_UNIFORMS, ...CAMERA_UNIFORMS, ...STAGE_VARIABLES[stage]].map((variable) => ({ ...variable }));
}

/** The parts of GLSL ES, its desktop kin and three.js that a shader might name and that are not here. */
export const MISSING_NAMES = new RegExp(
  `^(?:${[
    /gl_\w+|[iu]?sampler(?:[123]D|Cube)\w*|texture(?:Cube|3D|Gather)\w*|double|dvec[234]|dmat[234]\w*/,
    /instanceMatrix|skin(?:Index|Weight)|uv[23]|pc_fragColor|toneMapping|sRGBTransferEOTF|LinearTransferOETF/,
    /UNROLLED_LOOP_INDEX|NUM_[A-Z_]+_LIGHT(?:S|_SHADOWS)|NUM_CLIPPING_PLANES/,
    /(?:Incident|Reflected)Light|BRDF_Lambert|F_Schlick|precisionSafeLength|transform\w+ByInverseViewMatrix/,
  ]
    .map(({ source }) => source)
    .join('|')})$`,
);

export const SHADERTOY_INPUTS = /^i(?:Resolution|Time\w*|Frame\w*|Mouse|Date|Channel\w+)$/;
