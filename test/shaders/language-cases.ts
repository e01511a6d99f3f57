/** Shaders over the whole screen, each for one part of the language. In their bodies `p` runs from 0 to 1. */
import { OVER_THE_SCREEN } from '../../bench/support/shader-scenes.js';

export function screen(declarations, body, variables = {}) {
  const fragment = `varying vec2 vUv;\n${declarations}\nvoid main() {\nvec2 p = vUv; vec3 c = vec3(0.0);\n${body}\ngl_FragColor = vec4(c, 1.0);\n}`;
  return { vertex: OVER_THE_SCREEN, fragment, variables };
}

export const LANGUAGE_CASES = {
  'macros with arguments': screen(
    `#define SQUARE(x) ((x) * (x))
     #define APPLY(f, x) f(x)
     #define LONG 0.25 + \\
        0.25 /* a comment */
     #define NOTHING()
     float gain = 0.5;
     #define gain (gain * 2.0)`,
    'c = vec3(APPLY(SQUARE, SQUARE(p.x)), LONG * p.y, gain * p.y NOTHING());',
  ),
  'conditional compilation': screen(
    `#define LEVEL 3
     #if LEVEL * 2 > 5 && !defined(MISSING) && (LEVEL << 2 | 1) % 5 == 3
       #ifdef MISSING
         #error never
       #elif defined LEVEL
         const float red = 0.9;
       #else
         const float red = 0.1;
       #endif
     #else
       not even GLSL
     #endif
     #undef LEVEL
     #ifndef LEVEL
       const float blue = float(__VERSION__) / 400.0;
     #endif`,
    'c = vec3(red * p.x, p.y, blue);',
  ),
  'integer arithmetic': screen(
    '',
    `ivec2 i = ivec2(gl_FragCoord.xy); int n = i.x * 7 - i.y * 3 + 800;
     c = vec3(n / (i.y % 5 + 1) % 256, abs(-n / 8) + sign(i.x - 40) * 20, clamp(max(i.x, i.y) * 3 - min(i.x, 010), 0x10, 200)) / 255.0;`,
  ),
  'unsigned hashing and shifts': screen(
    `uint mixBits(uint x) { x ^= x >> 16; x *= 0x7feb352du; x ^= x >> (x & 7u) + 9u; x *= 0x846ca68bU; return ~x; }`,
    `uvec2 u = uvec2(gl_FragCoord.xy) / 3u; uint h = mixBits(u.x << 16 | u.y);
     c = vec3(float(h) / 4294967296.0, float(h % 251u) / 255.0, h > 0x80000000u ? float(int(h) >> 25) / -64.0 : float(min(h, 7u << u.x % 32u)) * 1e-9);`,
  ),
  'booleans and their vectors': screen(
    '',
    `bvec3 b = lessThan(vec3(p, p.x + p.y), vec3(0.3, 0.6, 1.01)); bool odd = b.x ^^ b.y;
     c = mix(vec3(0.2), vec3(0.9, 0.7, 0.5), not(b)) * (any(b) ? 1.0 : 0.5) + float(all(equal(b, bvec3(1, 0.0, true)))) * 0.2 - float(odd) * 0.1;
     if (greaterThanEqual(ivec2(p * 5.0), ivec2(3)) == notEqual(uvec2(p * 3.0), uvec2(1u))) c.b = 1.0;`,
  ),
  'swizzles on both sides': screen(
    '',
    `vec4 v = vec4(p, 0.25, 0.75); v.wx = v.xw; v.zyx.xy += v.ss * p.ts; v.gb.g *= 0.5; (v.rgb).b -= 0.1; c.bgr = v.qpt.zxy;`,
  ),
  'constructors and conversions': screen(
    '',
    `mat3 m = mat3(mat2(p, p.yx * 0.5)); mat2 n = mat2(vec4(mat2(m))); vec4 v = vec4(ivec2(p * 4.0 - 2.0), bvec2(floor(p * 2.0)));
     c = vec3(m[2] * 0.2 + vec3(n[1], 0)) + vec3(v) * 0.15 + float(v.wz) * 0.1 + float(uint(p.x * 3.0)) * 0.05;`,
  ),
  'matrix products of every shape': screen(
    '',
    `mat2x3 a = mat2x3(p.x, 0.2, 0.1, 0.3, p.y, 0.4); mat4x2 b = mat4x2(0.5, p.y, 0.1, 0.2, p.x, 0.3, 0.4, 0.1);
     mat4x3 m = a * b; m *= mat4(0.9); m += 0.05; vec2 row = vec3(0.3, p) * a; row *= mat2(0.5, 0.2, -0.3, 0.8);
     c = m * vec4(row, 0.5, 1.0) + a * b * vec4(0.1) - (-a / 4.0)[1];`,
  ),
  'matrix functions': screen(
    '',
    `mat4 m = mat4(2.0) + outerProduct(vec4(p, 0.3, 0.5), vec4(0.2, p.yx, 1.0)); mat3 n = mat3(m); n[0].y = -p.x;
     c = (inverse(m) * vec4(1.0, p, 1.5)).xyz + inverse(n)[0] * 0.3 + transpose(mat2x3(n))[1].xyx * 0.1;
     c.b += determinant(m) / 90.0 + determinant(matrixCompMult(mat2(n), inverse(mat2(m)))) * 0.1 - determinant(n) / 60.0;`,
  ),
  'structs, nested and compared': screen(
    `struct Dot { vec2 centre; float radius; }; struct Pair { Dot dots[2]; bool on; } pair;
     Dot nearer(Pair both, vec2 p) {
       if (distance(p, both.dots[0].centre) < distance(p, both.dots[1].centre)) return both.dots[0];
       return both.dots[1];
     }`,
    `pair = Pair(Dot[](Dot(vec2(0.3), 0.2), Dot(vec2(0.7, 0.6), 0.3)), true); pair.dots[int(p.y * 2.0)].radius += 0.05;
     Dot d = nearer(pair, p); c = vec3(length(p - d.centre) / d.radius * 0.4, d == pair.dots[0], d.radius);`,
  ),
  'arrays with varying indices': screen(
    'const int N = 2 * int(3.5) + 1;',
    `float a[N]; for (int i = 0; i < a.length(); i++) a[i] = float(i) / 7.0;
     int x = int(p.x * 7.0), y = int(p.y * 7.0); a[x] = 1.0 - a[y]; if (x > y) a[(x + y) % N] += 0.2; float[N] b = a; b[3] = 0.0;
     c = vec3(a[y], b[x], a[6 - x]);`,
  ),
  'a bubble sort in each pixel': screen(
    '',
    `float v[12]; for (int i = 0; i < 12; ++i) v[i] = 0.5 + 0.5 * sin(float(i) * (1.0 + p.x * 2.0) + p.y * 3.0);
     for (bool swapped = true; swapped;) { swapped = false;
       for (int i = 1; i < 12; i++) if (v[i - 1] > v[i]) { float t = v[i]; v[i] = v[i - 1]; v[i - 1] = t; swapped = true; } }
     c = vec3(v[2], v[6], v[9]);`,
  ),
  'constant tables and indexed vectors': screen(
    `const vec3 PALETTE[4] = vec3[4](vec3(1, 0, 0), vec3(0.9, 0.7, 0.1), vec3(0.1, 0.6, 0.3), vec3(0.2, 0.3, 0.9));
     float[3] ramp(float x) { return float[3](x, x * 0.5, 1.0 - x); }`,
    `int i = int(p.x * 3.0), j = int(p.y * 3.0); c = PALETTE[int(p.x * 4.0)]; c[j] *= 0.5; c.zxy[i] += 0.1;
     mat3 m = mat3(0.1); m[i][j] = 0.3; m[j].yz += 0.05; c += m[2 - j] + ramp(p.y)[i] * 0.2;`,
  ),
  'out and inout parameters': screen(
    `void split(float x, out float whole, inout vec2 rest) { whole = floor(x); if (whole > 2.0) return; rest += fract(x); whole++; }
     float bump(inout float x) { return x += 0.1; }`,
    `float w[2]; vec3 r = vec3(0.1); split(p.x * 5.0, w[1], r.zx); if (p.y > 0.5) split(p.y * 4.0, w[0], r.xy); else w[0] = 0.0;
     c = r * 0.5 + vec3(w[0], w[1], 0.0) * 0.1; float given = bump(c.b); c.r += given * 0.2;`,
  ),
  'overloads, prototypes and globals': screen(
    `float total = 0.05; float shape(const float); float shape(vec2 v) { return shape(v.x) * shape(v.y); } float shape(int n) { return float(n) * 0.1; }
     void add(void) { if (total > 0.5) return; total += 0.2; } float shape(const in float x) { add(); return sin(x * 3.0); }`,
    `c.r = shape(p); if (p.x > 0.5) c.g = shape(p.y); if (p.y > 0.7) add(); c.b = total + shape(1); { float p = p.x * 0.1; c.g += p; }`,
  ),
  'the Mandelbrot set': screen(
    '',
    `vec2 z = vec2(0), k = p * 2.6 - vec2(2.0, 1.3); int n;
     for (n = 0; n < 24; n++) { z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + k; if (dot(z, z) > 4.0) break; }
     c = vec3(float(n) / 24.0, n < 24 ? length(z) / 6.0 : 0.0, n & 1);`,
  ),
  'continue and break in nested loops': screen(
    '',
    `ivec2 q = ivec2(p * 8.0);
     for (int i = 0; i < 5; i++) {
       if ((i + q.x) % 3 == 0) continue;
       for (int k = 0; k < 8; k++) { if (k == q.y) break; if (k % 2 == i % 2) { c.g += 0.05; continue; } c.r += 0.04; }
       if (c.r > 0.3) break;
       c.b += 0.2;
     }`,
  ),
  'while and do-while': screen(
    '',
    `int n = int(gl_FragCoord.x) + 1, steps = 0; while (n != 1) { n = n % 2 == 0 ? n / 2 : 3 * n + 1; steps++; }
     float x = p.y; do { x += 0.13; if (x > 0.9) continue; c.g += 0.12; } while (x < 1.2);
     int left = 5; while (bool more = left-- > int(p.y * 5.0)) c.b += 0.2;
     c.r = float(steps) / 120.0;`,
  ),
  'early returns from loops': screen(
    `vec3 search(vec2 p) {
       for (float y = 0.1; y < 1.0; y += 0.2) for (float x = 0.1; x < 1.0; x += 0.2) {
         if (distance(p, vec2(x, y)) < 0.08) return vec3(x, y, 1.0);
         if (x + y > 1.5) return vec3(0.2);
       }
       return vec3(1.0, 0.0, 0.0);
     }`,
    `if (p.x < 0.05) { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); return; } c = search(p);
     for (int i = 0; i < 4; i++) if (p.y > 0.95 - float(i) * 0.02) { gl_FragColor = vec4(vec3(i) / 4.0, 1.0); return; }`,
  ),
  'switch with fall-through': screen(
    '',
    `for (int i = 0; i < 3; i++) {
       switch (int(p.x * 6.0) + i) {
         case 0: c.r += 0.3;
         case 1: float extra = p.y * 0.3; c.g += extra; break;
         default: c.b += 0.2; if (p.y > 0.5) break;
         case 4: extra = 0.1; c.r += extra; continue;
         case 2 + 3: { switch (uint(p.y * 3.0)) { case 1u: c += 0.2; } }
       }
       c *= 0.9;
     }`,
  ),
  'short circuits and side effects': screen(
    'int calls = 0; bool note(bool answer) { calls++; return answer; }',
    `bool a = note(p.x > 0.3) && note(p.y > 0.3) || note(p.x + p.y > 0.8); int i = 1; float x = p.y > 0.6 ? float(i++) : float(--i);
     int before = i++; int after = (i += 2, ++i); c = vec3(a, float(calls) / 4.0, (x + float(before + after)) / 10.0);`,
  ),
  'operator precedence': screen(
    '',
    `ivec2 i = ivec2(p * 16.0); float x, y; x = y = i.x < 8 == i.y < 5 ? 0.2 : i.x > 11 || i.y > 9 && i.x > 3 ? 0.5 : 0.9;
     c = vec3(x, float(i.x & 12 ^ i.y | 1 << i.x % 2 + 1) / 16.0, 1.0 - p.x - p.y / 2.0 / 2.0 * -y);`,
  ),
  trigonometry: screen(
    '',
    `vec2 s = p * 2.0 - 1.0;
     c = vec3(sin(s.x * 9.0) * cos(radians(s.y * 400.0)), tan(s.x) * 0.3 + asin(s.y) * 0.3, atan(s.y, s.x) / 5.0 + degrees(atan(s.x * 4.0) - acos(s.y)) / 900.0) * 0.5 + 0.5;`,
  ),
  'hyperbolic functions': screen(
    '',
    `vec2 s = p * 4.0 - 2.0; c = vec3(sinh(s.x) / 8.0 + asinh(s.y) / 4.0, cosh(s.y) / 4.0 - acosh(1.0 + p.x * 3.0) / 3.0, tanh(s.x * s.y) + atanh(s.y / 2.1) / 3.0) * 0.5 + 0.5;`,
  ),
  'powers and logarithms': screen(
    '',
    `c = vec3(pow(p.x, p.y * 3.0) * 0.6 + pow(p.y, 5.0) * 0.3, exp(-p.x * 3.0) * exp2(p.y - 1.0) + log(1.0 + p.x) * 0.3, log2(p.x + 0.5) * 0.3 + sqrt(p.y) * inversesqrt(p.x + 2.0) + 0.2);`,
  ),
  'rounding and ranges': screen(
    '',
    `vec2 s = (gl_FragCoord.xy - 40.0) / 7.3; vec2 whole; vec2 part = modf(s, whole);
     c = vec3(floor(s.x) + ceil(s.y) + trunc(s.x) + roundEven(s.y) + round(s.x) + whole.y, fract(s.x) + mod(s.y, 2.5) + part.x, sign(s.x) * step(0.5, abs(s.y))) * vec3(0.012, 0.12, 0.2) + 0.4;
     c += smoothstep(vec2(0.2, 0.9), vec2(0.6, 0.1), p).xyx * 0.1 + clamp(min(s, 0.1).x, -0.1, max(p.y, 0.3));`,
  ),
  'geometric functions': screen(
    '',
    `vec3 n = normalize(vec3(p - 0.5, 0.4)), i = normalize(vec3(0.3, -0.2, -1.0));
     c = 0.5 + 0.25 * reflect(i, n) + 0.25 * refract(i, n, 1.4) + 0.2 * faceforward(cross(n, i), i, vec3(p.x - 0.41, 0, 0));`,
  ),
  'packing and bit casts': screen(
    '',
    `vec2 q = gl_FragCoord.xy / 64.0 - 0.7; vec2 small = unpackHalf2x16(packHalf2x16(q * vec2(1.0, 1e-2)) & 0xff00ff00u);
     c.r = abs(small.x) + abs(small.y) * 30.0; c.g = dot(unpackSnorm2x16(packSnorm2x16(q) ^ 0x4000u), unpackUnorm2x16(packUnorm2x16(p) >> 1)) * 0.5 + 0.5;
     c.b = float(floatBitsToInt(q.x) >> 20 & 15) / 32.0 + uintBitsToFloat(floatBitsToUint(abs(q.y)) & 0xffc00000u) * 0.5;
     if (isinf(intBitsToFloat(0x7f800000 + int(p.x * 8.0))) || isnan(q.x)) c = 1.0 - c;`,
  ),
  'uniforms of every type': screen(
    `uniform float f; uniform int i; uniform uint u; uniform bool yes, no; uniform ivec2 iv; uniform bvec2 bv; uniform vec4 v;
     uniform mat2 m2; uniform mat3 m3; uniform float weights[5]; uniform vec3 colors[3]; uniform float unset;`,
    `c = m3 * vec3(m2 * p, f) + v.xyz * weights[int(p.x * 5.0)] + colors[i] * float(u >> 29) / 20.0 + unset;
     if (yes && !no) c.r += 0.01 * float(iv.x - iv.y); for (int k = 0; k < i; k++) c += bv.y ? colors[k] * sin(f) * 0.2 : vec3(0);`,
    {
      ...{ f: 0.4, i: 2, u: 0xe0000000, yes: true, no: false, iv: [3, -4], bv: [0, 1], v: [0.3, 0.2, 0.1, 0] },
      ...{ m2: [0.5, 0.1, -0.2, 0.6], m3: [0.5, 0, 0.1, 0.1, 0.5, 0, 0, 0.2, 0.3], weights: [0.1, 0.9, 0.3, 0.7, 0.5] },
      colors: [1, 0, 0, 0, 1, 0, 0.2, 0.3, 1],
    },
  ),
  'an array of struct uniforms': screen(
    'struct Lamp { vec2 place; vec3 color; int power; }; uniform Lamp lamps[2]; uniform Lamp sun;',
    `for (int i = 0; i < 2; i++) c += lamps[i].color / (1.0 + float(lamps[i].power) * distance(p, lamps[i].place));
     Lamp last = sun; c += last.color * dot(last.place, p);`,
    {
      ...{ 'lamps[0].place': [0.2, 0.3], 'lamps[0].color': [0.9, 0.2, 0], 'lamps[0].power': 9 },
      ...{ 'lamps[1].place': [0.8, 0.6], 'lamps[1].color': [0, 0.4, 0.9], 'lamps[1].power': 20 },
      ...{ 'sun.place': [0.5, 0.5], 'sun.color': [0.1, 0.3, 0.1], 'sun.power': 1 },
    },
  ),
  derivatives: screen(
    'float height(vec2 p) { return sin(p.x * 9.0) * p.y + p.y * p.y; }',
    'float h = height(p); c = vec3(dFdx(h) * 6.0 + 0.5, dFdy(vec2(h, 1.0)).x * 12.0 + 0.3, fwidth(h) * 8.0 + dFdy(gl_FragCoord.y) * 0.1);',
  ),
  'discard in functions and loops': screen(
    'void cut(vec2 p, float radius) { if (length(p) < radius) discard; }',
    `for (int i = 0; i < 3; i++) { cut(p - vec2(0.25 * float(i + 1), 0.4), 0.1); c.b += 0.3; }
     float x = p.x; while (true) { if (p.y > 0.9) discard; if (x > 1.0) break; x += 0.3; } c.rg = vec2(x - 0.5, p.y);`,
  ),
  "three.js's output chunks": {
    vertex: OVER_THE_SCREEN,
    fragment: `varying vec2 vUv;
      void main() {
        gl_FragColor = vec4(vUv * vUv, 0.2, 1.0);
        #include <tonemapping_fragment>
        #include <colorspace_fragment>
      }`,
  },
  'GLSL ES 1.00 as it stands': {
    vertex: `#version 100
      attribute vec4 position; varying mediump vec2 smooth; invariant gl_Position;
      void main(void) { smooth = position.xy; gl_Position = position; }`,
    fragment: `#version 100
      precision highp float; varying vec2 smooth;
      float round(float x) { return floor(x + 0.5); } mat2 transpose(mat2 m) { return mat2(m[0].x, m[1].x, m[0].y, m[1].y); }
      void main() { float layout = round(smooth.x * 3.0) / 6.0, texture = 0.5; gl_FragData[0] = vec4(layout + texture, transpose(mat2(1, 1, 0, 1)) * smooth, 1); }`,
  },
  'GLSL ES 3.00 as it stands': {
    vertex: `#version 300 es
      layout(location = 0) in vec3 position; smooth out vec2 place; flat out ivec2 corner;
      void main() { place = position.xy; corner = ivec2(gl_VertexID, -7); gl_Position = vec4(position, 1.0); }`,
    fragment: `#version 300 es
      precision highp float; smooth in vec2 place; flat in ivec2 corner; layout(location = 0) out vec4 result;
      void main() { result = vec4(place * .5f + 5e-1, float(corner.x - corner.y) / 10., 1); result.r *= result.g; }`,
  },
};
