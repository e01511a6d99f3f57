/** Shaders that read textures, and shaders on meshes. `inThree` replaces what three.js has no name for. */
import { readFileSync } from 'node:fs';
import { createBox, createPlane, createSphere, createTorus, Mesh } from 'ninua';
import { project } from '../../bench/support/places.js';
import { OVER_THE_SCREEN } from '../../bench/support/shader-scenes.js';
import { PROJECT } from '../support/shaders.js';
import { screen } from './language-cases.js';

const example = (name) => readFileSync(project('examples/shaders', name), 'utf8');

const numbers = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();

function picture(width, height, waves) {
  const wave = (turns) => Math.round(127.5 + 120 * Math.sin(2 * Math.PI * turns * waves));
  const pixels = numbers(width * height, (at) => {
    const [u, v] = [(at % width) / width, Math.floor(at / width) / height];
    return [wave(u), wave(v), wave(u + v), wave(u - v)];
  });
  return { width, height, pixels };
}

const [small, large] = [picture(8, 4, 1), picture(64, 64, 2)];
const sphere = (scene) => createSphere(scene, { segments: 32, radius: 0.65 });
const torus = (scene) =>
  Object.assign(createTorus(scene), { rotation: [30, 10, 20], scale: [1.3, 0.9, 1.1], position: [0.1, 0, 0] });
const floor = (scene) => createPlane(scene, { size: 30, position: [0, -0.2, 0] });

const SURFACE_NAMES = 'varying vec3 surfacePosition, vNormal; varying vec2 surfaceUv;\n';
function withSurfaceNames(description, fragment = description.fragment) {
  const vertex = `${SURFACE_NAMES} void main() { ${PROJECT}
    surfacePosition = (modelMatrix * vec4(position, 1.0)).xyz; surfaceUv = uv;
    vNormal = normalize(transpose(inverse(mat3(modelMatrix))) * normal); }`;
  return {
    ...description,
    inThree: { vertex, fragment: `${SURFACE_NAMES}#define surfaceNormal normalize(vNormal)\n${fragment}` },
  };
}

const HEIGHT_COLORS =
  'varying float height; void main() { gl_FragColor = vec4(height, height * height, 1.0 - height, 1.0); }';

/**
 * SwiftShader moves vertices to sixteenths of a pixel before it interpolates, the coarsest that WebGL allows. Across the
 * slivers of an outline that changes derivatives visibly, unless the vertices are there already.
 */
const SNAP = `vec2 grid = vec2(128, 96) * 16.0 / gl_Position.w; gl_Position.xy = round(gl_Position.xy * grid) / grid;`;

function terrain(image) {
  return {
    shape: (scene) => createPlane(scene, { size: 1.5, segments: 40 }),
    material: { doubleSided: true },
    vertex: `uniform sampler2D map; varying float height; void main() { height = texture2D(map, uv).b * 0.5 + textureLod(map, uv, 3.0).r * 0.5;
      gl_Position = projectionMatrix * modelViewMatrix * vec4(position + normal * height * 0.2, 1.0); }`,
    fragment: HEIGHT_COLORS,
    variables: { map: { image } },
  };
}

function toonTorus() {
  const { inThree, ...toon } = withSurfaceNames({
    shape: torus,
    fragment: example('toon.frag'),
    variables: { paint: [1, 0.5, 0.2], towardsLight: [1, 2, 1] },
  });
  return {
    ...toon,
    vertex: `void main() { materialNormal = normal; ${PROJECT} ${SNAP} }`,
    inThree: { ...inThree, vertex: inThree.vertex.replace(PROJECT, PROJECT + SNAP) },
  };
}

export const SCENE_CASES = {
  'texture wrapping and filters': screen(
    'uniform sampler2D a, b, d;',
    'vec2 t = p * 2.7 - 0.9; c = vec3(texture2D(a, t).r, texture2D(b, t).b, texture(d, t).a);',
    {
      a: { image: small, quality: 'bilinear' },
      b: { image: small, repeat: 'mirror' },
      d: { image: small, quality: 'nearest', repeat: 'clamp' },
    },
  ),
  'a colour texture beside a data texture': screen(
    'uniform sampler2D maps[2]; vec3 read(sampler2D map, vec2 p) { return texture(map, p).rgb; }',
    'c = p.x < 0.5 ? read(maps[0], p) : read(maps[1], p);',
    { 'maps[0]': { image: large, type: 'color' }, 'maps[1]': { image: large } },
  ),
  'explicit levels and gradients': screen(
    'uniform sampler2D map;',
    `c = vec3(textureLod(map, p, p.x * 6.0).r, textureGrad(map, p, vec2(exp2(floor(p.y * 5.0)) / 64.0, 0.0), vec2(0.0)).g, texture2DLodEXT(map, p, 2.5).b);`,
    { map: { image: large } },
  ),
  'bias, projection and offsets': screen(
    'uniform sampler2D map, sharp;',
    `c.r = texture(map, gl_FragCoord.xy / 64.0, 3.0).r; c.g = textureProj(sharp, vec3(p, 1.0 + p.x)).g * 0.5 + textureProjLod(map, vec4(p, 9.0, 2.0), 1.0).b * 0.5;
     c.b = textureOffset(sharp, p, ivec2(2, -1)).b * 0.5 + textureLodOffset(map, p, 2.0, ivec2(-3, 1)).r * 0.5;`,
    { map: { image: large }, sharp: { image: small, quality: 'bilinear' } },
  ),
  'texel fetches and sizes': screen(
    'uniform sampler2D map;',
    `ivec2 size = textureSize(map, 2), at = ivec2(p * vec2(size));
     c = vec3(texelFetch(map, at, 2).r, texelFetchOffset(map, at * 3, 0, ivec2(5, 2)).g, float(size.x + textureSize(map, 0).y) / 100.0);`,
    { map: { image: large } },
  ),
  'mipmaps on a floor that the near plane cuts': {
    shape: floor,
    vertex: `varying vec2 vUv; void main() { vUv = uv * 4.0; ${PROJECT} }`,
    fragment:
      'uniform sampler2D map; varying vec2 vUv; void main() { gl_FragColor = vec4(texture2D(map, vUv).rgb, 1.0); }',
    variables: { map: { image: picture(256, 256, 1) } },
    lens: { position: [0.2, 1.2, 1.6] },
  },
  'every built-in matrix': {
    shape: torus,
    vertex: `varying vec3 vNormal, vWorld; varying float vDepth;
      void main() { vNormal = normalMatrix * normal; vWorld = (modelMatrix * vec4(position, 1.0)).xyz; vDepth = -(modelViewMatrix * vec4(position, 1.0)).z;
        gl_Position = projectionMatrix * viewMatrix * vec4(vWorld, 1.0); }`,
    fragment: `varying vec3 vNormal, vWorld; varying float vDepth; uniform mat4 modelMatrix;
      void main() { gl_FragColor = vec4(vNormal.xy * 0.4 + 0.5, fract(vDepth * 0.3) * distance(cameraPosition, vWorld) * 0.4 + modelMatrix[3].x + float(isOrthographic), 1.0); }`,
  },
  'gl_FragCoord without a vertex shader': {
    shape: torus,
    fragment:
      'void main() { gl_FragColor = vec4(gl_FragCoord.x / gl_FragCoord.y * 0.3, (gl_FragCoord.z - 0.92) * 15.0, gl_FragCoord.w, 1.0); }',
  },
  'an orthographic camera': {
    shape: torus,
    lens: { projection: 'orthographic', height: 1.6, near: 1, far: 4 },
    vertex: `varying vec3 v; void main() { v = position; ${PROJECT} }`,
    fragment:
      'varying vec3 v; void main() { gl_FragColor = vec4(v.x + 0.5, gl_FragCoord.z, isOrthographic ? v.z + 0.5 : 0.0, 1.0); }',
  },
  'both faces of a mirrored mesh with holes': {
    shape: (scene) => Object.assign(sphere(scene), { scale: [-1, 1, 1] }),
    material: { doubleSided: true },
    vertex: `varying vec2 vUv; void main() { vUv = uv; ${PROJECT} }`,
    fragment: `varying vec2 vUv; void main() { if (fract(vUv.x * 5.0 + vUv.y * 2.0) < 0.4) discard;
      gl_FragColor = gl_FrontFacing ? vec4(vUv, 1.0, 1.0) : vec4(1.0, vUv, 1.0); }`,
  },
  "the mesh's own arrays": {
    shape(scene) {
      const box = createBox(scene, { size: 0.9 });
      const wave = (step) => (at) => 0.5 + 0.5 * Math.sin(at * step);
      return Object.assign(box, {
        colors: numbers(96, wave(1)),
        uvs1: numbers(48, wave(2)),
        tangents: numbers(96, wave(3.3)),
      });
    },
    vertex: `varying vec3 v; void main() { v = color.rgb * 0.5 + vec3(uv1, tangent.w) * 0.3 + tangent.xyz * 0.2; ${PROJECT} }`,
    fragment: 'varying vec3 v; void main() { gl_FragColor = vec4(v, 1.0); }',
  },
  'attributes from variables': {
    shape: (scene) => createPlane(scene, { size: 1.3, segments: 4 }),
    vertex: `attribute float lift; attribute vec4 tint; attribute uint code; attribute vec2 unset; varying vec4 v; flat varying uint vCode;
      void main() { v = tint + unset.xyxy; vCode = code; gl_Position = projectionMatrix * modelViewMatrix * vec4(position + normal * lift, 1.0); }`,
    fragment:
      'varying vec4 v; flat varying uint vCode; void main() { gl_FragColor = vec4(v.rg * v.a, float(vCode >> 27) / 32.0 + v.b, 1.0); }',
    variables: {
      lift: { components: 1, values: numbers(25, (at) => 0.1 * Math.sin(at)) },
      tint: { components: 2, values: numbers(50, (at) => (at % 7) / 7) },
      code: { components: 1, type: 'uint32', values: numbers(25, (at) => at * 2 ** 27 + 1) },
    },
  },
  'matrices and arrays as varyings': {
    shape: sphere,
    vertex: `varying mat3 frame; varying float bands[5]; centroid varying vec2 vUv;
      void main() { frame = mat3(normal, position, normal.zxy); for (int i = 0; i < 5; i++) bands[i] = uv.y * float(i) / 4.0; vUv = uv; ${PROJECT} }`,
    fragment: `varying mat3 frame; varying float bands[5]; centroid varying vec2 vUv;
      void main() { gl_FragColor = vec4(0.4 + frame * vec3(0.2, 0.3, 0.1) + bands[int(vUv.x * 19.0) % 5] * 0.4, 1.0); }`,
  },
  'terrain from a texture in the vertex shader': terrain(picture(64, 64, 1)),
  // WebGL leaves the rounding of mipmaps open, and one level moves a steep ridge. Multiples of 64 need no rounding.
  'rough terrain': terrain({ ...large, pixels: large.pixels.map((byte) => byte & 192) }),
  'facets from derivatives': {
    shape: (scene) => createSphere(scene, { segments: 12, radius: 0.65 }),
    vertex: `varying vec3 v; void main() { v = position; ${PROJECT} }`,
    fragment:
      'varying vec3 v; void main() { gl_FragColor = vec4(normalize(cross(dFdx(v), dFdy(v))) * 0.5 + 0.5, 1.0); }',
  },
  'a weight that the shader chooses': {
    vertex:
      'varying vec2 vUv; void main() { vUv = uv; gl_Position = vec4(position.xy * 0.9, position.x * 1.3, 1.0) * (1.0 + uv.x + uv.y * 2.0); }',
    fragment: 'varying vec2 vUv; void main() { gl_FragColor = vec4(vUv, gl_FragCoord.z * gl_FragCoord.w, 1.0); }',
  },
  'a sky box on the far plane': {
    shape: (scene) => createBox(scene),
    material: { doubleSided: true },
    vertex:
      'varying vec3 v; void main() { v = position; gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww; }',
    fragment: 'varying vec3 v; void main() { gl_FragColor = vec4(normalize(v) * 0.5 + 0.5, 1.0); }',
  },
  'round points of many sizes': {
    shape: (scene) =>
      new Mesh(scene, {
        mode: 'points',
        positions: numbers(14, (at) => [Math.sin(at * 2.4) * 0.5, Math.cos(at * 2.4) * 0.4, at / 30]),
      }),
    vertex: `varying float height; void main() { height = position.z * 2.0; gl_PointSize = 10.0 + position.z * 30.0; ${PROJECT} }`,
    fragment: `varying float height; void main() { if (length(gl_PointCoord - 0.5) > 0.5) discard; gl_FragColor = vec4(gl_PointCoord, height, 1.0); }`,
  },
  lines: {
    shape: (scene) =>
      new Mesh(scene, {
        mode: 'lines',
        positions: numbers(12, (at) => [[-2, 2][at % 2], (at >> 1) / 6 - 0.4, at % 2]),
      }),
    vertex:
      'varying float height; void main() { height = position.z; gl_Position = vec4(position.x, (floor(position.y * 96.0) + 0.5) / 96.0, 0.0, 1.0); }',
    fragment: HEIGHT_COLORS,
  },
  'a texture at the surface UV': withSurfaceNames({
    shape: torus,
    fragment:
      'uniform sampler2D map; void main() { gl_FragColor = vec4(texture(map, surfaceUv).rgb * 0.6 + surfacePosition * 0.2 + surfaceNormal * 0.2, 1.0); }',
    variables: { map: { image: small } },
  }),
  'adding to the material': withSurfaceNames(
    {
      shape: sphere,
      material: { unlit: true, baseColor: '#c06030' },
      fragment: 'void main() { gl_FragColor = materialColor + vec4(0.0, 0.3, 0.6, 0.0) * surfaceNormal.y; }',
    },
    'void main() { gl_FragColor = vec4(192, 96, 48, 255) / 255.0 + vec4(0.0, 0.3, 0.6, 0.0) * surfaceNormal.y; }',
  ),
  'toon shading': withSurfaceNames({
    shape: sphere,
    fragment: example('toon.frag'),
    variables: { paint: [1, 0.5, 0.2], towardsLight: [1, 2, 1] },
  }),
  'toon shading on a torus': toonTorus(),
  'noise displacement': {
    shape: sphere,
    vertex: example('displace.vert'),
    fragment: HEIGHT_COLORS,
    variables: { time: 1.5, amount: 0.8 },
    inThree: { vertex: `vec3 materialNormal;\n${example('displace.vert')}` },
  },
  'a ray-marched scene': {
    vertex: OVER_THE_SCREEN,
    fragment: example('ray-march.frag'),
    variables: { time: 0.6, resolution: [256, 192] },
  },
};
