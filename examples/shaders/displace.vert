// Pushes a sphere's vertices in and out with noise, and tells the material which way the new surface faces.
uniform float time;
uniform float amount;
varying float height;

float random(ivec3 cell) {
  uvec3 spread = uvec3(cell) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
  uint bits = spread.x ^ spread.y ^ spread.z;
  bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
  return float((bits ^ (bits >> 13)) & 0xffffu) / 65535.0;
}

float noise(vec3 p) {
  vec3 blend = smoothstep(0.0, 1.0, fract(p));
  float sum = 0.0;
  for (int corner = 0; corner < 8; corner++) {
    ivec3 side = ivec3(corner, corner >> 1, corner >> 2) & 1;
    vec3 share = mix(1.0 - blend, blend, vec3(side));
    sum += share.x * share.y * share.z * random(ivec3(floor(p)) + side);
  }
  return sum;
}

vec3 displaced(vec3 direction, out float level) {
  level = 0.7 * noise(direction * 2.0 + time) + 0.3 * noise(direction * 5.0 - time);
  return direction * length(position) * (1.0 + amount * (level - 0.5));
}

void main() {
  vec3 across = normalize(cross(normal, abs(normal.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
  float unused;
  vec3 here = displaced(normal, height);
  vec3 first = displaced(normalize(normal + 0.02 * across), unused);
  vec3 second = displaced(normalize(normal + 0.02 * cross(normal, across)), unused);
  materialNormal = cross(first - here, second - here);
  gl_Position = projectionMatrix * modelViewMatrix * vec4(here, 1.0);
}
