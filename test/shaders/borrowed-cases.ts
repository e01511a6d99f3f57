/** Shaders in the styles that people bring from three.js and Shadertoy. */
import { createSphere } from 'ninua';
import { OVER_THE_SCREEN } from '../../bench/support/shader-scenes.js';
import { screen } from './language-cases.js';

const includes = (names) =>
  names
    .split(' ')
    .map((name) => `\n#include <${name}>\n`)
    .join('');

/** The frame that docs/shaders.md gives for a Shadertoy shader. */
function shadertoy(source) {
  return {
    vertex: OVER_THE_SCREEN,
    fragment: `uniform vec3 iResolution; uniform float iTime; uniform int iFrame;\n${source}
      void main() { mainImage(gl_FragColor, gl_FragCoord.xy); }`,
    variables: { iResolution: [256, 192, 1], iTime: 2.5, iFrame: 150 },
  };
}

export const BORROWED_CASES = {
  'a ShaderMaterial made of chunks': {
    shape: (scene) => createSphere(scene, { segments: 32, radius: 0.6 }),
    vertex: `${includes('common batching_pars_vertex morphtarget_pars_vertex skinning_pars_vertex logdepthbuf_pars_vertex clipping_planes_pars_vertex')}
      varying vec3 vNormal, vWorld, vView;
      void main() {
        ${includes('batching_vertex beginnormal_vertex morphinstance_vertex morphnormal_vertex skinbase_vertex skinnormal_vertex defaultnormal_vertex begin_vertex')}
        transformed += objectNormal * 0.05 * sin(position.y * PI2);
        ${includes('morphtarget_vertex skinning_vertex project_vertex logdepthbuf_vertex clipping_planes_vertex')}
        vNormal = transformedNormal;
        vWorld = transformDirection(normal, modelMatrix);
        vView = isPerspectiveMatrix(projectionMatrix) ? -mvPosition.xyz : vec3(0, 0, 1);
      }`,
    fragment: `${includes('common dithering_pars_fragment logdepthbuf_pars_fragment clipping_planes_pars_fragment')}
      varying vec3 vNormal, vWorld, vView;
      void main() {
        ${includes('clipping_planes_fragment logdepthbuf_fragment')}
        float rim = pow2(whiteComplement(dot(normalize(vNormal), normalize(vView))));
        gl_FragColor = vec4(rim, 0.5 + 0.4 * inverseTransformDirection(vNormal, viewMatrix).y, equirectUv(normalize(vWorld)).x, 1.0);
        ${includes('tonemapping_fragment colorspace_fragment premultiplied_alpha_fragment dithering_fragment')}
      }`,
  },
  "three.js's common names": screen(
    includes('common'),
    `c = pow2(vec3(pow3(p.x), pow4(p.y), saturate(p.x * PI_HALF))) * 0.5 + rand(vec2(0)) + EPSILON;
     c += vec3(max3(c) * RECIPROCAL_PI, average(c) * RECIPROCAL_PI2, luminance(c) * 0.4) + equirectUv(vec3(0.6, p.y - 0.5, 0.6)).y * 0.2;
     #ifdef HIGH_PRECISION
       c = sRGBTransferOETF(vec4(c, 1.0)).rgb;
     #endif`,
  ),
  'a file with precisions, pragmas, other line ends and accents': screen(
    ['#ifdef GL_ES', 'precision mediump int; // très précis', '#endif', '#pragma optimize(off)', '#', '#line 100', '']
      .concat(
        'const highp int line = __LINE__;',
        'precision lowp sampler2D;',
        '#line 7 1',
        'const int later = __LINE__;',
      )
      .join('\r\n'),
    'precision highp float; c = vec3(p.x, float(line - 100) * 0.3 * p.y, float(later) / 10.0);',
  ),
  'a golfed Shadertoy shader': shadertoy(
    `#define R(a) mat2(cos(a+vec4(0,33,11,0)))
     void mainImage(out vec4 O,vec2 F){vec2 r=iResolution.xy,p=(F+F-r)/r.y*R(iTime);O=vec4(0);
     for(float i=0.,z=1.;i++<9.;O+=(cos(i+vec4(0,1,2,0))+1.)/z*.2)z+=length(p+=sin(p.yx*i+iTime)/i*.3);O=tanh(O);O.a=1.;}`,
  ),
  'a Shadertoy shader with hashes, tables and overloads': shadertoy(
    `#define ZERO (min(iFrame, 0))
     #define repeat(i, n) for (int i = ZERO; i < n; i++)
     const struct Look { float gain; } LOOK = Look(.8);
     const vec3[] INKS = vec3[3](vec3(1, .2, 0), vec3(0, 1, .3), vec3(.2, 0, 1));
     float hash(vec2);
     float hash(uint n) { n = n * 747796405U + 2891336453U; n ^= n >> 15u; return float(n * 0x9E3779B9u) / float(0xffffffffU); }
     float hash(in vec2 cell) { return hash(uint(cell.x) + 64u * uint(cell.y)); }
     void mainImage(out vec4 fragColor, in vec2 fragCoord) {
       vec2 uv = fragCoord / iResolution.xy;
       float step = hash(floor(fragCoord / 16.)), distance = length(uv - .5), a, b = (a = distance, a * 2.);
       vec3 color = vec3(0);
       repeat(k, INKS.length()) color += INKS[k] * smoothstep(.9, .1, b * float(k));
       switch (int(step * 4.)) { default: color *= .5; case 0: { color.g *= .5; break; } case 1 + 1: color = color.bgr; }
       fragColor = vec4(color * LOOK.gain, 1);
     }`,
  ),
};
