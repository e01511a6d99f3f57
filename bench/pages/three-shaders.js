// Runs in Chromium: draws what bench/support/shader-scenes.js describes with three.js's ShaderMaterial.
import * as THREE from 'three';

const ATTRIBUTES = {
  positions: 'position',
  normals: 'normal',
  tangents: 'tangent',
  uvs: 'uv',
  uvs1: 'uv1',
  colors: 'color',
};
const WRAPS = { repeat: THREE.RepeatWrapping, mirror: THREE.MirroredRepeatWrapping, clamp: THREE.ClampToEdgeWrapping };
const MIN_FILTERS = {
  nearest: THREE.NearestFilter,
  bilinear: THREE.LinearFilter,
  trilinear: THREE.LinearMipmapLinearFilter,
};

function textureOf({ image: { width, height, pixels }, quality = 'trilinear', repeat = 'repeat', type }) {
  return Object.assign(new THREE.DataTexture(Uint8Array.from(pixels), width, height), {
    magFilter: quality === 'nearest' ? THREE.NearestFilter : THREE.LinearFilter,
    minFilter: MIN_FILTERS[quality],
    generateMipmaps: quality === 'trilinear',
    wrapS: WRAPS[repeat],
    wrapT: WRAPS[repeat],
    colorSpace: type === 'color' ? THREE.SRGBColorSpace : THREE.NoColorSpace,
    needsUpdate: true,
  });
}

/** three.js takes `lights[0].color` as nested arrays and objects. */
function setUniform(uniforms, name, value) {
  const [first, ...rest] = name.match(/\w+/g);
  const path = [first, 'value', ...rest];
  const holder = path.slice(0, -1).reduce((outer, key, index) => {
    outer[key] ??= /^\d/.test(path[index + 1]) ? [] : {};
    return outer[key];
  }, uniforms);
  holder[path.at(-1)] = value;
}

function placed(object, matrix) {
  object.matrix.fromArray(matrix);
  return Object.assign(object, { matrixAutoUpdate: false, matrixWorldNeedsUpdate: true });
}

function objectOf(data) {
  const geometry = new THREE.BufferGeometry().setIndex(data.indices ?? null);
  const vertices = data.positions.length / 3;
  for (const [ours, theirs] of Object.entries(ATTRIBUTES)) {
    if (data[ours])
      geometry.setAttribute(theirs, new THREE.Float32BufferAttribute(data[ours], data[ours].length / vertices));
  }
  const uniforms = {};
  for (const [name, value] of Object.entries(data.variables ?? {})) {
    const Attribute = value.type === 'uint32' ? THREE.Uint32BufferAttribute : THREE.Float32BufferAttribute;
    if (value.components) geometry.setAttribute(name, new Attribute(value.values, value.components));
    else setUniform(uniforms, name, value.image ? textureOf(value) : value);
  }
  // A shader that states its version is given to WebGL as it is, apart from that line, which three.js writes.
  const version = /^#version (\d+).*/;
  const stated = version.exec(data.fragment)?.[1];
  const material = new (stated ? THREE.RawShaderMaterial : THREE.ShaderMaterial)({
    ...(data.vertex && { vertexShader: data.vertex.replace(version, '') }),
    fragmentShader: data.fragment.replace(version, ''),
    glslVersion: stated === '300' ? THREE.GLSL3 : null,
    uniforms,
    defines: { ...(data.uvs1 && { USE_UV1: '' }), ...(data.tangents && { USE_TANGENT: '' }) },
    vertexColors: Boolean(data.colors),
    side: data.material?.doubleSided ? THREE.DoubleSide : THREE.FrontSide,
  });
  const Kind = { triangles: THREE.Mesh, lines: THREE.LineSegments, points: THREE.Points }[data.mode];
  const object = Object.assign(new Kind(geometry, material), { frustumCulled: false });
  return placed(object, data.matrix);
}

function cameraOf({ projection, fov, height, near, far, matrix }, aspect) {
  const [x, y] = [(aspect * height) / 2, height / 2];
  const camera =
    projection === 'perspective'
      ? new THREE.PerspectiveCamera(fov, aspect, near, far)
      : new THREE.OrthographicCamera(-x, x, y, -y, near, far);
  return placed(camera, matrix);
}

const renderer = new THREE.WebGLRenderer({ antialias: false });
const gl = renderer.getContext();
renderer.debug.onShaderError = (_, program, ...shaders) => {
  throw new Error([gl.getProgramInfoLog(program), ...shaders.map((shader) => gl.getShaderInfoLog(shader))].join('\n'));
};

/** Draws `frames` frames over black, reading each back, and returns their times and the last picture. */
export function drawShaders({ data, width, height, frames = 1, withPicture = true }) {
  if (gl.drawingBufferWidth !== width || gl.drawingBufferHeight !== height) renderer.setSize(width, height);
  const [scene, camera] = [new THREE.Scene().add(objectOf(data)), cameraOf(data.camera, width / height)];
  const pixels = new Uint8Array(width * height * 4);
  const times = Array.from({ length: frames }, () => {
    const start = performance.now();
    renderer.render(scene, camera);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return performance.now() - start;
  });
  const name = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
  return { times, name, picture: withPicture && renderer.domElement.toDataURL() };
}
