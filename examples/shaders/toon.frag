// Toon shading: three bands of light, a crisp highlight and a dark rim. It needs no vertex shader.
uniform vec3 paint;
uniform vec3 towardsLight;

// Like step(), with an edge one pixel wide.
float crisp(float edge, float value) {
  float width = 0.5 * fwidth(value) + 1e-5;
  return smoothstep(edge - width, edge + width, value);
}

void main() {
  vec3 light = normalize(towardsLight);
  vec3 view = normalize(cameraPosition - surfacePosition);
  float facing = dot(surfaceNormal, light);
  vec3 color = paint * (0.45 + 0.3 * crisp(0.0, facing) + 0.25 * crisp(0.55, facing));
  color = mix(color, vec3(1.0), crisp(0.985, dot(surfaceNormal, normalize(light + view))));
  gl_FragColor = vec4(color * mix(0.15, 1.0, crisp(0.25, dot(surfaceNormal, view))), 1.0);
}
