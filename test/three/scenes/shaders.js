import * as THREE from 'three';
import { Sky } from 'three/addons/objects/Sky.js';
import { at, ball, checks, cubeTexture, floor, knot, random, row, stage } from './stage.js';

const PROJECT = 'gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);';

export function shaderWithDefinesAndUniforms({ renderer }) {
  renderer.toneMapping = THREE.ReinhardToneMapping;
  const material = new THREE.ShaderMaterial({
    defines: { STRIPES: '9.0', TINTED: true, UNUSED: false },
    uniforms: {
      map: { value: checks() },
      tints: { value: [new THREE.Color('red'), new THREE.Color('cyan')] },
      lamp: { value: { direction: new THREE.Vector3(1, 1, 1), power: 2 } },
      time: { value: 0 },
    },
    vertexShader: `varying vec2 vUv; varying vec3 vNormal; uniform float time;
      void main() { vUv = uv; vNormal = normalMatrix * normal;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position + normal * 0.1 * sin(time + position.y * 6.0), 1.0); }`,
    fragmentShader: `struct Lamp { vec3 direction; float power; };
      uniform Lamp lamp; uniform sampler2D map; uniform vec3 tints[2]; varying vec2 vUv; varying vec3 vNormal;
      void main() {
        vec3 color = texture2D(map, vUv).rgb * max(dot(normalize(vNormal), normalize(lamp.direction)), 0.1) * lamp.power;
        #if defined(TINTED) && !defined(UNUSED)
        color += 0.3 * mix(tints[0], tints[1], step(0.5, fract(vUv.y * STRIPES)));
        #endif
        gl_FragColor = vec4(color, 1.0);
        #include <tonemapping_fragment>
        #include <colorspace_fragment>
      }`,
  });
  const { draw } = stage(renderer);
  draw(new THREE.Mesh(ball(1.5), material));
  material.uniforms.time.value = 2;
  draw();
}

export function rawShader({ renderer }) {
  const material = new THREE.RawShaderMaterial({
    glslVersion: THREE.GLSL3,
    transparent: true,
    side: THREE.DoubleSide,
    vertexShader: `uniform mat4 projectionMatrix, modelViewMatrix; in vec3 position; in vec4 color; out vec4 vColor;
      void main() { vColor = color; ${PROJECT} }`,
    fragmentShader: 'precision highp float; in vec4 vColor; out vec4 result; void main() { result = vColor; }',
  });
  const next = random(7);
  const geometry = new THREE.BufferGeometry()
    .setAttribute(
      'position',
      new THREE.Float32BufferAttribute(
        Array.from({ length: 180 }, () => next() * 3 - 1.5),
        3,
      ),
    )
    .setAttribute(
      'color',
      new THREE.Uint8BufferAttribute(
        Array.from({ length: 240 }, () => next() * 255),
        4,
        true,
      ),
    );
  stage(renderer).draw(new THREE.Mesh(geometry, material));
}

export function particlesWithCustomAttributes({ renderer }) {
  const next = random(11);
  const geometry = new THREE.BufferGeometry()
    .setAttribute(
      'position',
      new THREE.Float32BufferAttribute(
        Array.from({ length: 900 }, () => next() * 3 - 1.5),
        3,
      ),
    )
    .setAttribute('tint', new THREE.Float32BufferAttribute(Array.from({ length: 900 }, next), 3))
    .setAttribute(
      'size',
      new THREE.Float32BufferAttribute(
        Array.from({ length: 300 }, () => 40 + next() * 120),
        1,
      ),
    );
  const material = new THREE.ShaderMaterial({
    blending: THREE.AdditiveBlending,
    depthTest: false,
    transparent: true,
    vertexShader: `attribute float size; attribute vec3 tint; varying vec3 vTint;
      void main() { vTint = tint; ${PROJECT} gl_PointSize = size / gl_Position.w; }`,
    fragmentShader:
      'varying vec3 vTint; void main() { gl_FragColor = vec4(vTint, max(0.0, 1.0 - 2.0 * length(gl_PointCoord - 0.5))); }',
  });
  stage(renderer, { background: 0 }).draw(new THREE.Points(geometry, material));
}

export function instancedAttributes({ renderer }) {
  const geometry = new THREE.InstancedBufferGeometry().copy(new THREE.BoxGeometry(0.3, 0.3, 0.3));
  geometry.instanceCount = 12;
  geometry.setAttribute(
    'offset',
    new THREE.InstancedBufferAttribute(
      Float32Array.from({ length: 24 }, (_, index) => (index % 2 ? Math.sin(index) * 0.4 + 0.8 : index * 0.2 - 2.2)),
      2,
    ),
  );
  const fragmentShader = 'varying vec3 vTint; void main() { gl_FragColor = vec4(vTint, 1.0); }';
  const placed = new THREE.ShaderMaterial({
    fragmentShader,
    vertexShader: `attribute vec2 offset; varying vec3 vTint;
      void main() { vTint = vec3(float(gl_InstanceID) / 12.0, uv);
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position + vec3(offset, 0.0), 1.0); }`,
  });
  const byMatrix = new THREE.ShaderMaterial({
    fragmentShader,
    vertexShader: `varying vec3 vTint;
      void main() { vTint = instanceColor * (normal.y * 0.4 + 0.6);
        gl_Position = projectionMatrix * modelViewMatrix * instanceMatrix * vec4(position, 1.0); }`,
  });
  const balls = at(new THREE.InstancedMesh(ball(0.3), byMatrix, 6), 0, -0.7);
  for (let index = 0; index < 6; index++) {
    balls.setMatrixAt(index, new THREE.Matrix4().makeTranslation(index * 0.8 - 2, 0, 0));
    balls.setColorAt(index, new THREE.Color().setHSL(index / 6, 1, 0.6));
  }
  stage(renderer).draw(new THREE.Mesh(geometry, placed), balls);
}

export function cubeSampler({ renderer }) {
  const material = new THREE.ShaderMaterial({
    uniforms: { sky: { value: cubeTexture() } },
    vertexShader: `varying vec3 vAlong; void main() { vAlong = reflect(normalize(position - cameraPosition), normal); ${PROJECT} }`,
    fragmentShader:
      'uniform samplerCube sky; varying vec3 vAlong; void main() { gl_FragColor = textureCube(sky, vAlong); }',
  });
  stage(renderer).draw(new THREE.Mesh(ball(1.7), material));
}

export function shaderWithLightsAndFog({ renderer }) {
  const { scene, draw } = stage(renderer);
  scene.fog = new THREE.Fog(0x30343c, 3, 8);
  const { vertexShader, fragmentShader, uniforms } = THREE.ShaderLib.lambert;
  const material = new THREE.ShaderMaterial({
    vertexShader,
    fragmentShader,
    uniforms: THREE.UniformsUtils.clone(uniforms),
    lights: true,
    fog: true,
  });
  material.uniforms.diffuse.value.set('hotpink');
  draw(new THREE.Mesh(knot(), material), floor(material), at(new THREE.PointLight('lime', 5), -1, 0, 1));
}

export function fullScreenShader({ renderer }) {
  const material = new THREE.ShaderMaterial({
    vertexShader: 'void main() { gl_Position = vec4(position, 1.0); }',
    fragmentShader:
      'void main() { vec2 p = gl_FragCoord.xy / 300.0; gl_FragColor = vec4(0.5 + 0.5 * cos(p.xyx * 7.0 + vec3(0, 2, 4)), 1.0); }',
  });
  renderer.setViewport(60, 30, 300, 240);
  renderer.render(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), new THREE.Camera());
}

export function skyAddon({ renderer }) {
  Object.assign(renderer, { toneMapping: THREE.ACESFilmicToneMapping, toneMappingExposure: 0.5 });
  const sky = new Sky();
  sky.scale.setScalar(90);
  sky.material.uniforms.sunPosition.value.set(0.3, 0.08, -1);
  if (sky.material.uniforms.cloudCoverage) sky.material.uniforms.cloudCoverage.value = 0;
  stage(renderer, { eye: [0, -1, 5] }).draw(sky, new THREE.Mesh(knot(), new THREE.MeshStandardMaterial()));
}

export function floatDataTextures({ renderer }) {
  const next = random();
  const values = Float32Array.from({ length: 5 * 3 * 4 }, (_, at) => next() * [1000, -0.001, 1, 1][at % 4]);
  const samplers = [
    { magFilter: THREE.NearestFilter, wrapS: THREE.RepeatWrapping },
    { magFilter: THREE.LinearFilter, wrapS: THREE.RepeatWrapping, wrapT: THREE.MirroredRepeatWrapping },
    { magFilter: THREE.LinearFilter, flipY: true },
  ];
  const materials = samplers.map((sampler) => {
    const value = new THREE.DataTexture(values, 5, 3, THREE.RGBAFormat, THREE.FloatType);
    return new THREE.ShaderMaterial({
      uniforms: { data: { value: Object.assign(value, sampler, { needsUpdate: true }) } },
      vertexShader: `varying vec2 place;
        void main() { place = uv * 2.0 - 0.5; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1); }`,
      fragmentShader: `uniform sampler2D data; varying vec2 place;
        void main() {
          gl_FragColor = vec4(texture2D(data, place).rg * vec2(0.001, -1000), texelFetch(data, ivec2(place.x > 0.5, 2), 0).b, 1);
        }`,
    });
  });
  stage(renderer).draw(row(new THREE.PlaneGeometry(1.6, 3), materials));
}
