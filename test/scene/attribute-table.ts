/**
 * The copying table of docs/scene-graph.md, cell by cell. A class lists only what it adds to its base class.
 *
 * Each cell is a value other than the default, or a function that makes one under the node that it is given.
 * `make` builds the class where `new Class(parent)` is not enough. Abstract classes are tested through their heirs.
 */
import {
  Camera,
  Clip,
  DataArray,
  Environment,
  Group,
  Image,
  Material,
  Mesh,
  Scene,
  Shaders,
  Surface,
  Texture,
} from 'ninua';

const texture = (parent) => new Texture(parent, { name: 'a texture' });
const group = (parent) => new Group(parent, { name: 'a group' });
const floats = (length) => (parent) => new DataArray(parent, new Array(length).fill(1));
const image = (parent) => new Image(parent, { width: 1, height: 1 });
const environment = (parent) => new Environment(parent, { width: 1, height: 1 });
const COLOR = [0.25, 0.5, 0.75];

export const TABLE = {
  Node: { abstract: true, superficial: { name: 'renamed' } },
  Identified: { abstract: true, superficial: { identifier: 'lid' } },
  Object3D: {
    abstract: true,
    superficial: {
      position: [1, 2, 3],
      rotation: [10, 20, 30],
      quaternion: [0, 1, 0, 0],
      scale: [2, 3, 4],
      matrix: [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 5, 6, 7, 1],
      pivot: [1, 0, 0],
      target: group,
      rotationOrder: 'ZXY',
      rotationSpace: 'world',
      visible: false,
    },
  },
  Scene: {
    make: () => new Scene(),
    superficial: { fog: { color: COLOR, density: 2 }, environmentIntensity: 2, environmentRotation: 30 },
    deep: { environment },
  },
  Group: {},
  Clip: {
    make: (parent) =>
      new Clip(parent, { tracks: [{ target: group(parent), property: 'scale', times: [0], values: [1, 2, 3] }] }),
    superficial: { start: 0.5, targets: (parent) => [group(parent), null] },
  },
  Model: {
    superficial: {
      warnings: ['a warning'],
      format: 'stl',
      placement: { up: 'z', metresPerUnit: 0.001, scale: 2, offset: [1, 2, 3] },
      scenes: ['a'],
      variants: ['b'],
      extensions: ['c'],
      cameras: (parent) => [new Camera(parent), null],
    },
  },
  Camera: {
    superficial: {
      projection: 'orthographic',
      fov: 20,
      height: 7,
      aspect: 2,
      fit: 'contain',
      intrinsics: { fx: 9, fy: 8, cx: 4, cy: 3, width: 8, height: 6 },
      near: 2,
      far: 90,
      aperture: 0.05,
      focusDistance: 3,
      meshes: (parent) => [new Mesh(parent)],
    },
  },
  Mesh: {
    superficial: {
      style: 'edges',
      castShadow: false,
      inPasses: false,
      joints: (parent) => [group(parent), null],
      morphWeights: [0.5],
    },
    deep: {
      mode: 'points',
      creaseAngle: 30,
      positions: floats(9),
      normals: floats(9),
      tangents: floats(12),
      uvs: floats(6),
      uvs1: floats(6),
      colors: floats(9),
      jointIndices: (parent) => new DataArray(parent, Uint32Array.of(0, 0, 0)),
      jointWeights: floats(3),
      inverseBindMatrices: floats(16),
      morphPositions: floats(9),
      morphNormals: floats(9),
      morphTangents: floats(9),
      morphUvs: floats(6),
      morphUvs1: floats(6),
      morphColors: floats(9),
      edges: (parent) => new DataArray(parent, Uint32Array.of(0, 1)),
      indices: (parent) => new DataArray(parent, Uint32Array.of(0, 1, 2)),
      material: (parent) => new Material(parent),
      surface: (parent) => new Surface(parent),
      shaders: (parent) => new Shaders(parent),
    },
  },
  Light: { abstract: true, superficial: { color: COLOR, intensity: 9, castShadow: true } },
  DirectionalLight: {},
  PointLight: { superficial: { range: 4 } },
  SpotLight: { superficial: { range: 4, innerAngle: 5, outerAngle: 25 } },
  BaseMaterial: {
    abstract: true,
    superficial: { alphaMode: 'mask', alphaCutoff: 0.1, doubleSided: true, unlit: true, normalScale: 2, bumpScale: 3 },
    deep: { alphaMap: texture, emissiveMap: texture, normalMap: texture, bumpMap: texture },
  },
  Material: {
    superficial: {
      baseColor: COLOR,
      metallic: 0.7,
      roughness: 0.1,
      occlusionStrength: 0.5,
      emissive: COLOR,
      emissiveStrength: 4,
      ior: 2,
      specular: 0.5,
      specularColor: COLOR,
      clearcoat: 0.5,
      clearcoatRoughness: 0.5,
      clearcoatNormalScale: 2,
      sheenColor: COLOR,
      sheenRoughness: 0.5,
      transmission: 0.5,
      thickness: 2,
      attenuationColor: COLOR,
      attenuationDistance: 3,
      dispersion: 1,
      iridescence: 0.5,
      iridescenceIor: 2,
      iridescenceThickness: [1, 2],
      anisotropy: 0.5,
      anisotropyRotation: 30,
    },
    deep: {
      baseColorMap: texture,
      metallicRoughnessMap: texture,
      metallicMap: texture,
      roughnessMap: texture,
      occlusionMap: texture,
      specularMap: texture,
      specularColorMap: texture,
      glossinessMap: texture,
      clearcoatMap: texture,
      clearcoatRoughnessMap: texture,
      clearcoatNormalMap: texture,
      sheenColorMap: texture,
      sheenRoughnessMap: texture,
      transmissionMap: texture,
      thicknessMap: texture,
      iridescenceMap: texture,
      iridescenceThicknessMap: texture,
      anisotropyMap: texture,
    },
  },
  PhongMaterial: {
    superficial: {
      alpha: 0.5,
      ambientColor: COLOR,
      diffuseColor: COLOR,
      emissiveColor: COLOR,
      specularColor: COLOR,
      shininess: 99,
      reflectiveLevel: 0.5,
      refraction: 2,
    },
    deep: {
      ambientMap: texture,
      diffuseMap: texture,
      specularMap: texture,
      shininessMap: texture,
      reflectiveMap: texture,
    },
  },
  Shaders: {
    deep: {
      vertex: 'void main() {}',
      fragment: 'void main() {}',
      variables: (parent) => ({ time: 2, tint: COLOR, map: texture(parent) }),
    },
  },
  Surface: { superficial: { start: 3, length: 6 } },
  Multi: { abstract: true },
  MaterialMulti: { deep: { items: (parent) => [new Material(parent)] } },
  ShadersMulti: { deep: { items: (parent) => [new Shaders(parent)] } },
  SurfaceMulti: { deep: { items: (parent) => [new Surface(parent)] } },
  Texture: {
    superficial: {
      path: 'wood.png',
      type: 'data',
      quality: 'nearest',
      repeat: 'mirror',
      optimize: true,
      magFilter: 'nearest',
      minFilter: 'nearest',
      mipmapFilter: 'none',
      wrapU: 'clamp',
      wrapV: 'clamp',
      uvSet: 1,
      offset: [0.5, 0.25],
      rotation: 30,
      scale: [2, 3],
    },
    deep: { image },
  },
  // `contents` is reached through `read` and `write`.
  DataArray: { make: floats(3), superficial: { components: 3 }, deep: { contents: [7, 8, 9] } },
  Image: { make: image, deep: { contents: [1, 2, 3, 4] } },
  Environment: { make: environment, superficial: { intensity: 2, rotation: 90 }, deep: { contents: [1, 2, 3] } },
};

/** Stored forms that users reach only through the cells above, or through a clip's `apply`. */
export const BEHIND_VIEWS = ['localTransform', 'keyframes'];

/** Fields that hold a node's place in the graph, which no copy inherits. */
export const BOOKKEEPING = [
  'link',
  'stamp',
  'ownStamp',
  'childrenStamp',
  'owners',
  'body',
  'dependents',
  'tables',
  'posed',
];
