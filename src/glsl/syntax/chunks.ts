/** What `#include` gives for the names of three.js's shader chunks: GLSL that declares the same things. */

const COMMON = `
#define PI ${Math.PI}
#define PI2 ${2 * Math.PI}
#define PI_HALF ${Math.PI / 2}
#define RECIPROCAL_PI ${1 / Math.PI}
#define RECIPROCAL_PI2 ${0.5 / Math.PI}
#define EPSILON 0.000001
#ifndef saturate
#define saturate(x) clamp(x, 0.0, 1.0)
#endif
#define whiteComplement(x) (1.0 - saturate(x))
float pow2(float base) { return pow(base, 2.0); }
vec3 pow2(vec3 base) { return pow(base, vec3(2)); }
float pow3(float base) { return pow(base, 3.0); }
float pow4(float base) { return pow(base, 4.0); }
float max3(vec3 parts) { return max(parts.r, max(parts.g, parts.b)); }
float average(vec3 parts) { return (parts.r + parts.g + parts.b) / 3.0; }
float rand(vec2 seed) { return fract(43758.5453 * sin(mod(12.9898 * seed.x + 78.233 * seed.y, PI))); }
vec3 transformDirection(vec3 along, mat4 by) { return normalize(mat3(by) * along); }
vec3 inverseTransformDirection(vec3 along, mat4 by) { return normalize(along * mat3(by)); }
bool isPerspectiveMatrix(mat4 projection) { return projection[2].w == -1.0; }
vec2 equirectUv(vec3 unit) { return 0.5 + vec2(atan(unit.z, unit.x) / PI2, asin(unit.y) / PI); }`;

/**
 * Skins and morph targets are in `position` and `normal` already. The others serve settings that are off by default
 * in three.js, and that have no counterpart for a shader here.
 */
const EMPTY = `skinning_pars_vertex skinbase_vertex skinnormal_vertex skinning_vertex
  morphtarget_pars_vertex morphinstance_vertex morphnormal_vertex morphtarget_vertex batching_pars_vertex batching_vertex
  logdepthbuf_pars_vertex logdepthbuf_vertex logdepthbuf_pars_fragment logdepthbuf_fragment
  clipping_planes_pars_vertex clipping_planes_vertex clipping_planes_pars_fragment clipping_planes_fragment
  dithering_pars_fragment dithering_fragment premultiplied_alpha_fragment tonemapping_fragment`;

export const CHUNKS: ReadonlyMap<string, string> = new Map([
  ['common', COMMON],
  ['begin_vertex', 'vec3 transformed = position;'],
  ['beginnormal_vertex', 'vec3 objectNormal = normal;'],
  ['defaultnormal_vertex', 'vec3 transformedNormal = normalMatrix * objectNormal;'],
  [
    'project_vertex',
    'vec4 mvPosition = modelViewMatrix * vec4(transformed, 1); gl_Position = projectionMatrix * mvPosition;',
  ],
  ['colorspace_fragment', 'gl_FragColor = linearToOutputTexel(gl_FragColor);'],
  ...EMPTY.split(/\s+/).map((name) => [name, ''] as const),
]);
