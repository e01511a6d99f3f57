// A ray-marched scene: blended shapes on a chequered floor, with soft shadows, ambient occlusion and haze.
uniform float time;
uniform vec2 resolution;

#define MAX_STEPS 96
#define FAR 30.0

struct Hit {
  float distance;
  float material;
};

const vec3 SUN = normalize(vec3(0.6, 0.7, 0.4));

float sphere(vec3 p, float radius) {
  return length(p) - radius;
}

float roundedBox(vec3 p, vec3 size, float radius) {
  vec3 q = abs(p) - size;
  return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0) - radius;
}

float torus(vec3 p, float major, float minor) {
  return length(vec2(length(p.xz) - major, p.y)) - minor;
}

float blend(float a, float b, float reach) {
  float h = max(reach - abs(a - b), 0.0) / reach;
  return min(a, b) - h * h * reach * 0.25;
}

Hit nearer(Hit a, Hit b) {
  if (a.distance < b.distance) return a;
  return b;
}

Hit scene(vec3 p) {
  float ball = sphere(p - vec3(0.0, 1.0 + 0.2 * sin(time), 0.0), 0.6);
  float ring = torus(p - vec3(0.0, 0.35, 0.0), 0.8, 0.22);
  vec3 q = p - vec3(1.9, 0.5, -0.4);
  q.xz = mat2(cos(time), sin(time), -sin(time), cos(time)) * q.xz;
  Hit hit = Hit(p.y, 0.0);
  hit = nearer(hit, Hit(blend(ball, ring, 0.5), 1.0));
  hit = nearer(hit, Hit(roundedBox(q, vec3(0.4), 0.1), 2.0));
  return nearer(hit, Hit(sphere(p - vec3(-1.8, 0.5, 0.3), 0.5), 3.0));
}

Hit march(vec3 origin, vec3 direction) {
  float travelled = 0.0;
  for (int i = 0; i < MAX_STEPS; i++) {
    Hit hit = scene(origin + direction * travelled);
    if (hit.distance < 0.0005 * travelled) return Hit(travelled, hit.material);
    travelled += hit.distance;
    if (travelled > FAR) break;
  }
  return Hit(FAR, -1.0);
}

vec3 normalAt(vec3 p) {
  const vec2 e = vec2(0.002, -0.002);
  return normalize(
    e.xyy * scene(p + e.xyy).distance + e.yyx * scene(p + e.yyx).distance +
    e.yxy * scene(p + e.yxy).distance + e.xxx * scene(p + e.xxx).distance);
}

float shadow(vec3 p) {
  float light = 1.0;
  float travelled = 0.03;
  for (int i = 0; i < 32 && travelled < 6.0; i++) {
    float gap = scene(p + SUN * travelled).distance;
    light = min(light, 10.0 * gap / travelled);
    if (light < 0.005) break;
    travelled += clamp(gap, 0.02, 0.4);
  }
  return smoothstep(0.0, 1.0, light);
}

float occlusion(vec3 p, vec3 n) {
  float hidden = 0.0;
  for (int i = 1; i <= 4; i++) {
    float reach = 0.08 * float(i);
    hidden += (reach - scene(p + n * reach).distance) / float(i);
  }
  return clamp(1.0 - 2.0 * hidden, 0.0, 1.0);
}

vec3 albedo(vec3 p, float material) {
  if (material > 0.5) return 0.5 + 0.4 * cos(material * 1.9 + vec3(4.2, 0.3, 1.2));
  vec2 wave = sin(p.xz * 3.14159);
  return vec3(0.42 + 0.14 * clamp(wave.x * wave.y * 12.0, -1.0, 1.0));
}

void main() {
  vec2 screen = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
  vec3 eye = vec3(0.8, 2.2, 4.6);
  vec3 forward = normalize(vec3(0.0, 0.6, 0.0) - eye);
  vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
  vec3 direction = normalize(mat3(right, cross(right, forward), forward) * vec3(screen, 2.2));

  vec3 sky = mix(vec3(0.75, 0.82, 0.9), vec3(0.25, 0.45, 0.85), clamp(direction.y * 3.0, 0.0, 1.0));
  vec3 color = sky;
  Hit hit = march(eye, direction);
  if (hit.material >= 0.0) {
    vec3 p = eye + direction * hit.distance;
    vec3 n = normalAt(p);
    float sun = max(dot(n, SUN), 0.0) * shadow(p + n * 0.01);
    float gloss = pow(max(dot(n, normalize(SUN - direction)), 0.0), 48.0);
    vec3 light = vec3(1.2, 1.05, 0.85) * sun + vec3(0.25, 0.32, 0.45) * (0.6 + 0.4 * n.y) * occlusion(p, n);
    color = mix(albedo(p, hit.material) * light + gloss * sun * 0.6, sky, smoothstep(4.0, 16.0, hit.distance));
  }
  gl_FragColor = vec4(pow(color, vec3(1.0 / 2.2)), 1.0);
}
